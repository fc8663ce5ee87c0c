/// The interface between the value iteration and the device that simulates rollouts and fits the
/// network. `FviBackendContract`, in the tests, specifies it.
@Internal
@NullMarked
package org.ctrlbench.fvi.backend;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
