/// Output feedback: the state estimator, the delay predictor and the redesign of a law for a hold.
@Internal
@NullMarked
package org.ctrlbench.models.estimation;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
