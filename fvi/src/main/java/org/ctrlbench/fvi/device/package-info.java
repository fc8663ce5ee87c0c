/// Selects the back end for `--device`, and continues on the CPU if a device fails.
@Internal
@NullMarked
package org.ctrlbench.fvi.device;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
