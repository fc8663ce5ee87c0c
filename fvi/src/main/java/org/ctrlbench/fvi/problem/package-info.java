/// The closed loop in symbolic form: features, the greedy policy, adversaries and exploration
/// noise.
@Internal
@NullMarked
package org.ctrlbench.fvi.problem;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
