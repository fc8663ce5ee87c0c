/// The task as methods see it, and the scales from which their default settings are derived.
@NullMarked
package org.ctrlbench.models.problem;

import org.jspecify.annotations.NullMarked;
