/// The expression language: parsing, differentiation, printing and compilation.
@Internal
@NullMarked
package org.ctrlbench.envs.expr;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
