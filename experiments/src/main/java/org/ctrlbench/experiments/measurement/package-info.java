/// Measurements on trained controllers: evaluation, cost maps, Monte Carlo runs and step responses.
@Internal
@NullMarked
package org.ctrlbench.experiments.measurement;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
