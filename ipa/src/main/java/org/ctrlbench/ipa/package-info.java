/// Integral Performance Approximation (Wallace and Si, ICLR 2025).
@Internal
@NullMarked
package org.ctrlbench.ipa;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
