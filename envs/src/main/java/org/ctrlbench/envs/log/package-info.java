/// Recorded trajectories: CSV input and output, segmentation, and quadrature over windows.
@NullMarked
package org.ctrlbench.envs.log;

import org.jspecify.annotations.NullMarked;
