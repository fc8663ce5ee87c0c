/// The best known cost, by optimization of trajectories or of a feedback law.
@Internal
@NullMarked
package org.ctrlbench.models.optimum;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
