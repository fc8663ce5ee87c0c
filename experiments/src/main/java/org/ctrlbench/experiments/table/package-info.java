/// Tables and figures as data, and the output formats of a table.
@NullMarked
package org.ctrlbench.experiments.table;

import org.jspecify.annotations.NullMarked;
