/// The settings of cFVI and rFVI, and their default values for a task.
@Internal
@NullMarked
package org.ctrlbench.fvi.settings;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
