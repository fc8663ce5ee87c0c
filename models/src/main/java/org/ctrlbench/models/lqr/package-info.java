/// Linear-quadratic regulator design.
@NullMarked
package org.ctrlbench.models.lqr;

import org.jspecify.annotations.NullMarked;
