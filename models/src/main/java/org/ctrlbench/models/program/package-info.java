/// Array statements that Java compiles and the exporter prints, so that both run one definition.
@Internal
@NullMarked
package org.ctrlbench.models.program;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
