/// Input errors and message formats. The subpackages hold tasks, plants and environments.
@NullMarked
package org.ctrlbench.envs;

import org.jspecify.annotations.NullMarked;
