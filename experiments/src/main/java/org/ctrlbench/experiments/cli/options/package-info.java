/// Options that several commands share, and the default output paths.
@Internal
@NullMarked
package org.ctrlbench.experiments.cli.options;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
