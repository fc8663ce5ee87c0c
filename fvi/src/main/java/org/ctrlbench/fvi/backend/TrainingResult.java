package org.ctrlbench.fvi.backend;

/// The statistics of one fit.
///
/// @param meanLoss the mean over the members and the minibatches of the last epoch, each evaluated
///   before its update
/// @param stepCount the number of optimizer steps per member
public record TrainingResult(double meanLoss, long stepCount) {}
