/// The discrete-time parts of a scenario: the sample clock, the sensors, the command queue and
/// their random draws.
@Internal
@NullMarked
package org.ctrlbench.envs.sampling;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
