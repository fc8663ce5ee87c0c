/// The Deeplearning4j file format of an ensemble member. No other package uses DL4J or ND4J, and
/// only writing a file loads them.
@Internal
@NullMarked
package org.ctrlbench.fvi.dl4j;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
