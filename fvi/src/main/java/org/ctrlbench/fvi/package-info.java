/// Continuous and robust fitted value iteration, as implementations of `Method`.
@Internal
@NullMarked
package org.ctrlbench.fvi;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
