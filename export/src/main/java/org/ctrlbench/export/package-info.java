/// Translates controllers and tasks to programs, and exports them as source files.
@Internal
@NullMarked
package org.ctrlbench.export;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
