/// The architecture and weights of the value network: an ensemble of multilayer perceptrons whose
/// outputs form a Cholesky factor.
@Internal
@NullMarked
package org.ctrlbench.fvi.network;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
