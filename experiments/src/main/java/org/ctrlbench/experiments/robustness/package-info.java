/// Sweeps of parameter error, noise, delay, lag, input gain and pushes for trained controllers.
@Internal
@NullMarked
package org.ctrlbench.experiments.robustness;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
