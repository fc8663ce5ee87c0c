/// Design coordinates (y, v), in which costs, gains and value functions are expressed.
@NullMarked
package org.ctrlbench.envs.design;

import org.jspecify.annotations.NullMarked;
