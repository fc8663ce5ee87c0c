package org.ctrlbench.envs.scenario;

import java.util.List;
import org.ctrlbench.numerics.Internal;

/// The quantities of a task's nominal loop that a scenario refers to.
///
/// @param sampleTime in seconds, for a scenario that needs one and gives none
/// @param horizon the scored duration in seconds, which bounds the number of steps
/// @param inputHalfRanges for each physical input, the unit of a fractional `input_noise`
/// @param starts the physical states from which a policy is scored
@Internal
public record ScenarioDefaults(
    double sampleTime, double horizon, double[] inputHalfRanges, List<double[]> starts) {}
