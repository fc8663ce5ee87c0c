/// Parallel execution of indexed jobs, with cancellation.
@Internal
@NullMarked
package org.ctrlbench.numerics.concurrent;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
