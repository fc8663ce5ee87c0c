/// Evaluation of policies by rollouts on the plant, and selection of the best one.
@Internal
@NullMarked
package org.ctrlbench.adp.selection;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
