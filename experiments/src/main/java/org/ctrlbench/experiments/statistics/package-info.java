/// Statistics over seeds and initial states.
@Internal
@NullMarked
package org.ctrlbench.experiments.statistics;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
