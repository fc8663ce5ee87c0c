/// Single-precision matrix products and element-wise functions, in vector and scalar versions.
@Internal
@NullMarked
package org.ctrlbench.fvi.backend.cpu.kernel;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
