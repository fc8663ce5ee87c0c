/// Generates logs by running a controller or a method on a simulated plant.
@Internal
@NullMarked
package org.ctrlbench.experiments.recording;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
