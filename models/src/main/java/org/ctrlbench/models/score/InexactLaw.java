package org.ctrlbench.models.score;

import org.ctrlbench.models.policy.Law;
import org.ctrlbench.numerics.Internal;

/// A law whose output may be rounded, or accurate only to the tolerance of an iterative solver.
/// Small central differences of such a law measure its error, so its gain is fitted at a larger
/// amplitude.
@Internal
public interface InexactLaw extends Law {}
