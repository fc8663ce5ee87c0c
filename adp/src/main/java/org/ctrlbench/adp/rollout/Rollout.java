package org.ctrlbench.adp.rollout;

import java.util.List;
import org.ctrlbench.adp.data.Observation;
import org.ctrlbench.models.score.EpisodeResult;

/// The outcome and the training data of one rollout.
///
/// @param result in design coordinates. Its cost includes LQR's value at the final state, and is
///   NaN unless that state is near the trim
public record Rollout(EpisodeResult result, List<Observation> observations) {}
