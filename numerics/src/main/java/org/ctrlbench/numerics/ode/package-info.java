/// Initial value problems dy/dt = f(t, y). Every solver implements `OdeSolver` and passes
/// `OdeSolverContract`; no type of the underlying library appears in a signature.
@Internal
@NullMarked
package org.ctrlbench.numerics.ode;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
