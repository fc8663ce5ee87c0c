package org.ctrlbench.envs.sim;

import java.util.List;
import java.util.function.ToDoubleFunction;

/// The record of one time interval of an episode.
///
/// @param end the last point reached, which is early unless `outcome` is [Outcome#COMPLETED]
/// @param nodes quadrature nodes: their weighted sum is the integral over the interval. Under
///   sampling there is one for each period, at the mean of its two measurements
/// @param stepCount the number of solver steps, of sample periods, or of log rows
/// @param differences for a window of a log, samples whose weighted sum replaces the difference
///   between the values at `end` and `start`; otherwise empty
/// @param measurements under sampling, the measurement at each sample instant from `start` to
///   `end`, both included; otherwise empty
public record Interval(
    Sample start,
    Sample end,
    List<Sample> nodes,
    int stepCount,
    Outcome outcome,
    List<Sample> differences,
    List<Measurement> measurements) {

  /// Creates an interval that has no sampled measurements.
  public Interval(
      Sample start,
      Sample end,
      List<Sample> nodes,
      int stepCount,
      Outcome outcome,
      List<Sample> differences) {
    this(start, end, nodes, stepCount, outcome, differences, List.of());
  }

  /// Creates an interval whose increments are the differences between its endpoints.
  public Interval(Sample start, Sample end, List<Sample> nodes, int stepCount, Outcome outcome) {
    this(start, end, nodes, stepCount, outcome, List.of());
  }

  public double getDurationSeconds() {
    return end.time() - start.time();
  }

  /// Returns whether the interval reached its requested duration.
  public boolean completed() {
    return outcome == Outcome.COMPLETED;
  }

  /// Returns ∫ `integrand` dt over the interval.
  public double integral(ToDoubleFunction<Sample> integrand) {
    double sum = 0;
    for (Sample node : nodes) {
      sum += node.weight() * integrand.applyAsDouble(node);
    }
    return sum;
  }
}
