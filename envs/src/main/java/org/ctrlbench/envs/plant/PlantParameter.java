package org.ctrlbench.envs.plant;

import org.ctrlbench.envs.math.Range;

/// A constant of the equations, whose value may differ in the actual plant.
///
/// @param value the nominal value
/// @param range the uncertainty interval; unlimited if the task does not give one
public record PlantParameter(String name, double value, Range range) {}
