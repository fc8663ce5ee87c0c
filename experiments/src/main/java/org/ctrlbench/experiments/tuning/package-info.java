/// The random search that gives every label of a study the same tuning effort.
@Internal
@NullMarked
package org.ctrlbench.experiments.tuning;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
