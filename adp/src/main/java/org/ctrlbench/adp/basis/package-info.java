/// The basis schedule, sign symmetries, and the settings that are written as expressions.
@Internal
@NullMarked
package org.ctrlbench.adp.basis;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
