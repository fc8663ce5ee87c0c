package org.ctrlbench.envs.sim;

/// The closed loop at one instant. The arrays belong to the caller of [Episode#advance]: the
/// environment retains none of them, so the accessors do not copy.
///
/// @param weight the quadrature weight in seconds; 0 for the endpoints of an interval
/// @param state under sampling, the measured state, with NaN for a state that has no sensor
/// @param input the command, after the input limits
/// @param rate the time derivative of `state`; empty in a log and under sampling
public record Sample(
    double time,
    double weight,
    double[] state,
    double[] controllerState,
    double[] input,
    double[] rate) {}
