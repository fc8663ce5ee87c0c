/// Plant equations and their trims, in physical units.
@NullMarked
package org.ctrlbench.envs.plant;

import org.jspecify.annotations.NullMarked;
