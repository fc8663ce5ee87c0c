/// Linear feedback loops with a hold, a delay, an actuator lag and a discrete-time controller.
@Internal
@NullMarked
package org.ctrlbench.models.linear;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
