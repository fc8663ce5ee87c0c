/// The sources of training data: sampled initial states, restarts, a single episode, and logs.
@Internal
@NullMarked
package org.ctrlbench.adp.data;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
