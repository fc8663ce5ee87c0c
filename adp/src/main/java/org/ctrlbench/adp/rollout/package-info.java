/// Long episodes on the plant, which both evaluate a policy and supply training data.
@Internal
@NullMarked
package org.ctrlbench.adp.rollout;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
