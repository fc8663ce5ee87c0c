/// Child processes, and controllers that are defined outside CtrlBench: expressions in a file, or a
/// program in any language.
@Internal
@NullMarked
package org.ctrlbench.experiments.remote;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
