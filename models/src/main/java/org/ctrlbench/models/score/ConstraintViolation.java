package org.ctrlbench.models.score;

/// The largest violation of the task's constraints along one trajectory.
///
/// @param name the constraint's key in the task file
/// @param value its largest value, which is positive; infinite if the expression was undefined
/// @param time when it had that value, in seconds
public record ConstraintViolation(String name, double value, double time) {}
