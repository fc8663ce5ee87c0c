/// The outputs of an identification from logs: a task file, a page, and the plant of a comparison.
@Internal
@NullMarked
package org.ctrlbench.experiments.identification;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
