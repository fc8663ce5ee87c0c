/// Basis functions of the design state, in which critics and actors are linear.
@NullMarked
package org.ctrlbench.models.basis;

import org.jspecify.annotations.NullMarked;
