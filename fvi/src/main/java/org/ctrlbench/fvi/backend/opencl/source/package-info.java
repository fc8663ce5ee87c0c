/// The OpenCL C programs: their memory layout, their tilings, and the code generated from tapes.
@Internal
@NullMarked
package org.ctrlbench.fvi.backend.opencl.source;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
