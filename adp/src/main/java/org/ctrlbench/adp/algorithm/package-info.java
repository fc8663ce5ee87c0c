/// One iteration of each algorithm, and the regressions that they solve.
@Internal
@NullMarked
package org.ctrlbench.adp.algorithm;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
