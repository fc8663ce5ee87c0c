/// The cost rate of a task, in design coordinates.
@NullMarked
package org.ctrlbench.envs.cost;

import org.jspecify.annotations.NullMarked;
