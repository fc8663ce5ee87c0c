/// Numerical building blocks that know nothing of control tasks.
@NullMarked
package org.ctrlbench.numerics;

import org.jspecify.annotations.NullMarked;
