/// A study's output directory: its lock, its stored trials, and their grouping for analysis.
@Internal
@NullMarked
package org.ctrlbench.experiments.storage;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
