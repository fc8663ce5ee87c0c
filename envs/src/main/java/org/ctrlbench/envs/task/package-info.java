/// Control tasks and the reader of task files.
@NullMarked
package org.ctrlbench.envs.task;

import org.jspecify.annotations.NullMarked;
