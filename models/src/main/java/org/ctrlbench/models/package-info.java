/// The JSON mapper that all modules share.
@Internal
@NullMarked
package org.ctrlbench.models;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
