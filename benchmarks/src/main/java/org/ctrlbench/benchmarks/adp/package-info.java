/// Benchmarks of the ADP methods.
@NullMarked
package org.ctrlbench.benchmarks.adp;

import org.jspecify.annotations.NullMarked;
