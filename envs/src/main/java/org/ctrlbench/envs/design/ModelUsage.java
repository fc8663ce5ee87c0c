package org.ctrlbench.envs.design;

/// The use of a model. The component names are keys of the run record.
///
/// @param episodes simulated rollouts
/// @param samples simulated transitions
/// @param evaluations evaluations of f and g at one state
/// @param derivativeEvaluations evaluations of their Jacobians at one state
public record ModelUsage(
    long episodes, long samples, long evaluations, long derivativeEvaluations) {}
