package org.ctrlbench.models.identification;

/// Consecutive rows of one log beside the model's simulation of them. The simulation restarts from
/// the filtered state after each validation horizon. The arrays are not copied.
///
/// @param measured for each measured state, its reading at each of `times`
/// @param simulated likewise; NaN where the simulation is not finite or has not started
/// @param restartRows the rows at which a simulation starts
public record SimulatedSeries(
    int logIndex, double[] times, double[][] measured, double[][] simulated, int[] restartRows) {}
