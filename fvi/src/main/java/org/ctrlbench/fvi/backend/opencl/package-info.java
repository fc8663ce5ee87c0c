/// Runs rollouts and fits on an OpenCL device.
@Internal
@NullMarked
package org.ctrlbench.fvi.backend.opencl;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
