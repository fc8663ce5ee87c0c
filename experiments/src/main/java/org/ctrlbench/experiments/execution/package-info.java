/// The execution of a study's jobs: in this process, in worker processes, or on a cluster.
@Internal
@NullMarked
package org.ctrlbench.experiments.execution;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
