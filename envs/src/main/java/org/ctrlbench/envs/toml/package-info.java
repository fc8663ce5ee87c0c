/// TOML values that carry their file position, for error messages.
@Internal
@NullMarked
package org.ctrlbench.envs.toml;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
