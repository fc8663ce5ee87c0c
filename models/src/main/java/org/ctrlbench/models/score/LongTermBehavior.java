package org.ctrlbench.models.score;

import java.util.Optional;

/// What a trajectory does after the horizon.
///
/// @param tailCost the cost beyond a horizon that the task states, which is not charged; otherwise
///   0
/// @param residualCostRate the mean cost rate that remains after the transient, per second, which
///   is charged for the derived horizon; 0 if the cost integral converges or the task states a
///   horizon
/// @param atRest whether the plant's feedback states converge to a point, which may be off the trim
/// @param growingHiddenState the name of a hidden state that grows faster than linearly
/// @param peakDistance the largest distance from the trim at the end of the simulation without
///   noise, in half-ranges; 0 if the trajectory converged or diverged
/// @param noiseExcess present if the loop settles without noise, but not with it
public record LongTermBehavior(
    double tailCost,
    double residualCostRate,
    boolean atRest,
    Optional<String> growingHiddenState,
    double peakDistance,
    Optional<NoiseExcess> noiseExcess) {
  /// The behavior of a trajectory that was not simulated beyond its horizon, or that diverged.
  public static final LongTermBehavior UNKNOWN =
      new LongTermBehavior(0, 0, false, Optional.empty());

  /// A design state whose RMS error under noise exceeds its tolerance. Both are in half-ranges.
  public record NoiseExcess(String stateName, double rmsDistance, double tolerance) {}

  /// Creates the behavior of a trajectory without noise and without a persistent motion.
  public LongTermBehavior(
      double tailCost,
      double residualCostRate,
      boolean atRest,
      Optional<String> growingHiddenState) {
    this(tailCost, residualCostRate, atRest, growingHiddenState, 0, Optional.empty());
  }
}
