/// Intervals, point sets and seeded random streams.
@NullMarked
package org.ctrlbench.envs.math;

import org.jspecify.annotations.NullMarked;
