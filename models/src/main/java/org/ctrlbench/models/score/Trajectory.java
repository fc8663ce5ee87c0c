package org.ctrlbench.models.score;

import java.util.List;

/// The physical states and the applied physical inputs of one episode at the requested times. The
/// lists are shorter than the times if the episode diverged.
public record Trajectory(List<double[]> states, List<double[]> inputs) {}
