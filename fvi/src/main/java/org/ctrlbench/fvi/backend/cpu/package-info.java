/// The CPU back end: fused network passes and compiled dynamics, on blocks of 64 states.
@Internal
@NullMarked
package org.ctrlbench.fvi.backend.cpu;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
