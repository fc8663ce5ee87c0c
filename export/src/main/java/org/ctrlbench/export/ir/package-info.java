/// The language-neutral intermediate representation of an exported file.
@Internal
@NullMarked
package org.ctrlbench.export.ir;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
