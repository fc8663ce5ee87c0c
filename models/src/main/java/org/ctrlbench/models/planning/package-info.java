/// The `-id` methods: excite the plant, identify it, plan on the identified model, and repeat.
@Internal
@NullMarked
package org.ctrlbench.models.planning;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
