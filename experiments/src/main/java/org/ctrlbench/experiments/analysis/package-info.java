/// Computes a study's results from its trial records: rankings, statistics and chart data.
@NullMarked
package org.ctrlbench.experiments.analysis;

import org.jspecify.annotations.NullMarked;
