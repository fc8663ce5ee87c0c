package org.ctrlbench.experiments.study;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.models.method.Require;
import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.Nullable;

/// What a study measures on one task in addition to the cost from its initial states. All states
/// are in physical units.
///
/// @param optimum whether to estimate the best known cost from each initial state
/// @param learningCurve whether to score the policy of every iteration, on the first actual plant
/// @param robustness null, and absent from JSON, unless the study asks for the sweeps
public record MeasurementSpec(
    boolean optimum,
    boolean learningCurve,
    @JsonProperty("quoted_curves") List<ReferenceCurve> referenceCurves,
    @JsonProperty("map") @Nullable CostMapSpec costMap,
    @JsonProperty("random_starts") @Nullable MonteCarloSpec monteCarlo,
    @JsonProperty("steps") List<StepResponseSpec> stepResponses,
    @Internal @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable RobustnessSpec robustness) {

  /// Only the best known cost.
  public static final MeasurementSpec STANDARD =
      new MeasurementSpec(true, false, List.of(), null, null, List.of());

  @Internal
  public MeasurementSpec {}

  /// Creates a specification without robustness sweeps.
  public MeasurementSpec(
      boolean optimum,
      boolean learningCurve,
      List<ReferenceCurve> referenceCurves,
      @Nullable CostMapSpec costMap,
      @Nullable MonteCarloSpec monteCarlo,
      List<StepResponseSpec> stepResponses) {
    this(optimum, learningCurve, referenceCurves, costMap, monteCarlo, stepResponses, null);
  }

  /// A published learning curve, plotted beside the measured ones.
  ///
  /// @param method the method whose color it has
  /// @param costs one cost for each of `iterations`
  public record ReferenceCurve(String label, String method, double[] iterations, double[] costs) {
    public ReferenceCurve {
      requirePresent("label", label);
      requirePresent("method", method);
      requirePresent("iterations", iterations);
      requirePresent("costs", costs);
      if (iterations.length != costs.length) {
        throw new BadInputException(
            StudyError.CURVE_LENGTH_MISMATCH, iterations.length, costs.length);
      }
    }

    /// Returns a copy of the iteration numbers.
    @Override
    public double[] iterations() {
      return iterations.clone();
    }

    /// Returns a copy of the costs.
    @Override
    public double[] costs() {
      return costs.clone();
    }
  }

  /// The cost on a grid of the first two states in which the task's initial states differ.
  ///
  /// @param pointsPerAxis the number of points on each axis
  /// @param baselineLabel the label whose cost is subtracted from the others'; by default the first
  /// @param labels the labels to map; by default all
  /// @param plotsCritics whether to plot each critic as well
  public record CostMapSpec(
      @JsonProperty("count") int pointsPerAxis,
      @JsonProperty("against") @Nullable String baselineLabel,
      @Nullable List<String> labels,
      @JsonProperty("values") @Nullable Boolean plotsCritics) {
    public CostMapSpec {
      Require.between("count", pointsPerAxis, 2, 500);
    }
  }

  /// Random initial states: one Latin hypercube for all methods and seeds.
  ///
  /// @param halfWidths the maximum distance of each state from its trim; omitted states are at the
  ///   trim
  public record MonteCarloSpec(
      int count,
      @JsonProperty("box") Map<String, Double> halfWidths,
      @Nullable List<SuccessCriterion> success) {
    public MonteCarloSpec {
      Require.between("count", count, 1, 100_000);
      requirePresent("box", halfWidths);
    }

    /// Returns the same states on every call.
    public List<double[]> sampleInitialStates(Task task) {
      return StateBounds.of(task, halfWidths).sampleStates(count, 0, "evaluation");
    }

    public List<SuccessCriterion> getSuccessCriteria() {
      return Objects.requireNonNullElse(success, List.of());
    }
  }

  /// The condition for a successful episode.
  ///
  /// @param timeSeconds the time in seconds at which it is tested
  /// @param maxDistances the maximum distance of each named state from its trim
  public record SuccessCriterion(
      @JsonProperty("time") double timeSeconds,
      @JsonProperty("within") Map<String, Double> maxDistances) {
    public SuccessCriterion {
      Require.positive("time", timeSeconds);
      requirePresent("within", maxDistances);
    }
  }

  /// A step response: from a state to the trim, or from the trim to a commanded value.
  ///
  /// @param output the name of the measured state
  /// @param from the initial state; null for a command
  /// @param command the commanded change of `output`, which requires an integrator on that state
  /// @param labels the labels to simulate; by default all
  public record StepResponseSpec(
      String output,
      double @Nullable [] from,
      @Nullable Double command,
      @JsonProperty("seconds") double durationSeconds,
      @Nullable List<String> labels) {
    public StepResponseSpec {
      requirePresent("output", output);
      Require.positive("seconds", durationSeconds);
      if ((from == null) == (command == null)) {
        throw new BadInputException(StudyError.AMBIGUOUS_STEP);
      }
    }

    /// Returns a copy of the initial state.
    @Override
    public double @Nullable [] from() {
      return from == null ? null : from.clone();
    }
  }

  /// A key that the study file omits is bound as null.
  private static void requirePresent(String key, @Nullable Object value) {
    if (value == null) {
      throw new BadInputException(StudyError.MISSING_KEY, key);
    }
  }
}
