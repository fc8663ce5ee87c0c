package org.ctrlbench.envs.step;

/// The result of one sample period. The array belongs to the caller.
///
/// @param observation see [StepPlant#getObservationNames]. If the episode has ended, it is the last
///   one that was measured
/// @param cost the integral of the cost rate over the period, for the true state and the applied
///   input
/// @param costRate that rate at the end of the period
/// @param terminated whether the state diverged, or reached a point where the dynamics are
///   undefined
/// @param truncated whether the ODE solver reached one of its limits
public record StepResult(
    double[] observation, double cost, double costRate, boolean terminated, boolean truncated) {}
