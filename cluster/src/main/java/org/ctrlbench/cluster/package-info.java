/// Runs a study's trials on Apache Spark. No other module depends on this package.
@Internal
@NullMarked
package org.ctrlbench.cluster;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
