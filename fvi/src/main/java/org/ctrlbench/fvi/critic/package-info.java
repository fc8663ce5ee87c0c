/// A trained network as a critic, and its representation in a model file.
@Internal
@NullMarked
package org.ctrlbench.fvi.critic;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
