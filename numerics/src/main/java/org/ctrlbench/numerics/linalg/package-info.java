/// Dense linear algebra on top of EJML: least squares, and the Lyapunov and Riccati equations.
@Internal
@NullMarked
package org.ctrlbench.numerics.linalg;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
