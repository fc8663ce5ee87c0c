/// Writes a study's results as an HTML page, table files and SVG charts.
@Internal
@NullMarked
package org.ctrlbench.experiments.report;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
