/// Environments, through which a method reaches the actual plant, and the closed loop that
/// training, scoring, log generation and trajectory optimization all integrate.
@NullMarked
package org.ctrlbench.envs.sim;

import org.jspecify.annotations.NullMarked;
