package org.ctrlbench.envs.sim;

/// What the sensors report at one sample instant. It is in physical units in every environment,
/// because design coordinates may mix measured and unmeasured states.
///
/// @param state the measured physical state, with NaN for a state that has no sensor
/// @param command the command, after the input limits, that is held from `time` on. For the last
///   measurement of an interval the controller has not run yet, so it is the previous command
public record Measurement(double time, double[] state, double[] command) {}
