package org.ctrlbench.experiments.study;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.ctrlbench.experiments.study.MeasurementSpec.SuccessCriterion;
import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.Nullable;

/// The protocol of a robustness analysis on one task.
///
/// @param levelCount the number of levels of a sweep whose range is derived from the task
/// @param sampleTime the sample time of every sweep in seconds; null for that of the scenario, or
///   the task's default where a sweep needs one
/// @param drawCount the noise draws from each initial state
/// @param initialStates physical states; empty for a subset of the scored ones
/// @param success replaces the evaluator's test of settling; null for that test
/// @param minSuccessRate the success rate at which a level passes
/// @param sweeps empty for the standard sweeps
@Internal
public record RobustnessSpec(
    @JsonProperty("count") int levelCount,
    @Nullable Double sampleTime,
    @JsonProperty("draws") int drawCount,
    @JsonProperty("starts") List<List<Double>> initialStates,
    @Nullable SuccessCriterion success,
    double minSuccessRate,
    List<SweepSpec> sweeps) {

  public static final RobustnessSpec DEFAULT =
      new RobustnessSpec(12, null, 2, List.of(), null, 0.9, List.of());

  /// One sweep.
  ///
  /// @param name the key of `perturbation`, or the name of the parameter
  /// @param levels empty to derive them from the task
  /// @param targets the states or inputs on which noise or pushes act, with `levels` in physical
  ///   units; empty for all, with `levels` as fractions of each half-range
  /// @param group the sweeps of one group count as one in the score
  /// @param pushes applies only to [Perturbation#PUSHES]
  public record SweepSpec(
      String name,
      Perturbation perturbation,
      List<Double> levels,
      @JsonProperty("of") List<String> targets,
      String group,
      PushSpec pushes) {
    /// Creates a sweep whose levels are derived from the task.
    public static SweepSpec of(String name, Perturbation perturbation) {
      return new SweepSpec(name, perturbation, List.of(), List.of(), name, PushSpec.DEFAULT);
    }
  }

  /// The pulses of one episode.
  ///
  /// @param pulseCount the pulses on each input
  /// @param durations one duration in seconds, or the bounds of a uniform distribution; empty to
  ///   derive it from the task
  /// @param isRandom whether each level draws the times and signs of its pulses
  public record PushSpec(
      @JsonProperty("pulses") int pulseCount,
      @JsonProperty("duration") List<Double> durations,
      @JsonProperty("random") boolean isRandom) {
    public static final PushSpec DEFAULT = new PushSpec(2, List.of(), false);
  }
}
