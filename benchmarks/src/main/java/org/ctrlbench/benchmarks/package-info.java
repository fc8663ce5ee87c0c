/// Benchmarks that span the methods.
@NullMarked
package org.ctrlbench.benchmarks;

import org.jspecify.annotations.NullMarked;
