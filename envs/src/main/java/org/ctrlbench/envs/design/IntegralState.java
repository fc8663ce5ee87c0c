package org.ctrlbench.envs.design;

/// A design state that integrates the tracking error of another; see [IntegralAction].
///
/// @param index its own index in the design state y
/// @param outputIndex the index of the state whose error it integrates
/// @param halfRange its expected magnitude; 0 if the task gives none
/// @param prefilterRate the rate a of dr/dt = a (command − r), in 1/s; 0 for no prefilter
public record IntegralState(int index, int outputIndex, double halfRange, double prefilterRate) {}
