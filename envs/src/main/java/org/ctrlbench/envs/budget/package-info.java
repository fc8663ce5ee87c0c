/// Limits on the use of a plant, and the meter that counts and enforces them.
@NullMarked
package org.ctrlbench.envs.budget;

import org.jspecify.annotations.NullMarked;
