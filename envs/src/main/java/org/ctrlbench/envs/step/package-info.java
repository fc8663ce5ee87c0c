/// The plant as a reinforcement-learning environment: one input, observation and cost per sample.
@NullMarked
package org.ctrlbench.envs.step;

import org.jspecify.annotations.NullMarked;
