/// The settings of the ADP methods, and their defaults for a task.
@Internal
@NullMarked
package org.ctrlbench.adp.settings;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
