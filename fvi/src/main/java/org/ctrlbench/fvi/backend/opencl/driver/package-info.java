/// A binding of the OpenCL 1.2 host API through `java.lang.foreign`.
@Internal
@NullMarked
package org.ctrlbench.fvi.backend.opencl.driver;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
