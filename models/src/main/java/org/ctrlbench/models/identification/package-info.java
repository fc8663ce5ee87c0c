/// Identification of a plant from logs and episodes. The entry point is `PlantIdentifier`.
@Internal
@NullMarked
package org.ctrlbench.models.identification;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
