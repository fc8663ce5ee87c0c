/// The iteration loops that lead from an initial policy to a controller, and their diagnostics.
@Internal
@NullMarked
package org.ctrlbench.adp.learn;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
