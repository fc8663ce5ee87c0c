/// Model files, checkpoints and atomic file output.
@NullMarked
package org.ctrlbench.models.store;

import org.jspecify.annotations.NullMarked;
