/// The conditions under which a closed loop runs, for training and for scoring alike.
@NullMarked
package org.ctrlbench.envs.scenario;

import org.jspecify.annotations.NullMarked;
