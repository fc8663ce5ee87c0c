/// The value iteration, written against `FviBackend`: initialization, state sampling, network
/// selection, counts and checkpoints.
@Internal
@NullMarked
package org.ctrlbench.fvi.training;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
