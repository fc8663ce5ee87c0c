/// Study files, and their expansion into trials, measurements, tables and figures as plain data.
@NullMarked
package org.ctrlbench.experiments.study;

import org.jspecify.annotations.NullMarked;
