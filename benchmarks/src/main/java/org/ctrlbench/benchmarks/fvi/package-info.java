/// Benchmarks of fitted value iteration.
@NullMarked
package org.ctrlbench.benchmarks.fvi;

import org.jspecify.annotations.NullMarked;
