/// Emits a program as C, Python or MATLAB source.
@Internal
@NullMarked
package org.ctrlbench.export.emit;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
