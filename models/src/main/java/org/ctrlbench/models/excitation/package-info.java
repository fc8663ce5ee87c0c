/// Design of the excitation signals that are added to a controller's input.
@Internal
@NullMarked
package org.ctrlbench.models.excitation;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
