/// The `lqr` baseline method. It is not in `models.lqr`, which the method interface depends on.
@Internal
@NullMarked
package org.ctrlbench.models.baseline;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
