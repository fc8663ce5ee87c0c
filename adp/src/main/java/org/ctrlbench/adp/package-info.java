/// IRL, SPI, RADP and CT-VI as plug-in methods.
@Internal
@NullMarked
package org.ctrlbench.adp;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
