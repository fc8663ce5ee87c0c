/// Trial keys, jobs and shards, and the running of one trial. Nothing here writes a result file.
@Internal
@NullMarked
package org.ctrlbench.experiments.trial;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
