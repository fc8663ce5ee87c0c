package org.ctrlbench.models.run;

/// The outcome of one call of a learner, with the data and the time that it used.
///
/// @param elapsedSeconds wall-clock time of data collection and learning; 0 if learning never began
public record MeteredOutcome(LearningOutcome outcome, Counts counts, double elapsedSeconds) {}
