/// The commands of `ctrl`. Only this package and its subpackages use picocli or name an option.
@Internal
@NullMarked
package org.ctrlbench.experiments.cli;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
