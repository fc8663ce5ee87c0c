/// Terminal output: task summaries, run records, evaluations and progress.
@Internal
@NullMarked
package org.ctrlbench.experiments.cli.format;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
