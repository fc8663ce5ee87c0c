/// Simulates one policy for the measurements of a report, and returns plain data.
@Internal
@NullMarked
package org.ctrlbench.experiments.simulation;

import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.NullMarked;
