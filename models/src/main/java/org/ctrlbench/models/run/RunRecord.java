package org.ctrlbench.models.run;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.models.logged.LogReport;
import org.ctrlbench.models.method.Knowledge;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.problem.Scenarios;
import org.ctrlbench.models.score.StabilityMargins;
import org.ctrlbench.numerics.linalg.Matrices;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/// The request, the result and the provenance of one training run.
///
/// @param actual the parameters in which the actual plant differed from the nominal model
/// @param scenario the actual-only scenario keys. This and the next three components are absent in
///   format version 1
/// @param sampleTimeSeconds the scenario's sample time, whether given or derived; null if there is
///   none
/// @param trainedOn the training plant, if `actual`, `scenario` and the scores are those of a test
///   on another plant; otherwise null
/// @param budget the limits on the use of the plant
/// @param initialState the physical state at which the first episode started, if the request set it
/// @param message the cause of a status other than `ok`, followed by any warning
/// @param warning the part of `message` that is independent of the plant on which the policy is
///   evaluated; null, and absent from JSON, if there is none
/// @param settings the resolved value of every setting
/// @param knowledge the parts of the plant's equations that learning could read
/// @param departures the differences between these settings and the published algorithm
/// @param trainSeconds the time of data collection and learning, without preparation and evaluation
/// @param timedRepeatCount the number of repeats of which `trainSeconds` is the median; 0 if it is
///   the time of the run itself
/// @param gain the policy's linearization at its trim, in design coordinates: v = −gain ξ
/// @param meanCost the mean over the task's initial states; null if a trajectory diverged or there
///   is no policy
/// @param meanCostStandardError over the noise draws. This and `drawCount` are null, and absent
///   from JSON, without noise
/// @param drawCount the number of noise draws from each initial state
/// @param medianCost the median over those states. This and the next six components are null, and
///   absent from JSON, if they are undefined, if there is no policy, or in a record of release
///   0.1.0
/// @param successRate the fraction of the initial states that settle and violate no constraint
/// @param constraintViolationRate the fraction that violate a constraint
/// @param successes whether each initial state succeeds
/// @param tailFraction the share of the whole cost that lies beyond a horizon that the task states
/// @param margins the margins of the loop, linearized at the trim; null if that is unstable
/// @param lqr nominal LQR on the same plant
/// @param diagnostics method-specific metrics
/// @param log the validation report of the logs, if the run used any. `status` and `meanCost` then
///   refer to the model that was identified from them
public record RunRecord(
    String task,
    String method,
    Preset preset,
    long seed,
    Map<String, Double> actual,
    ScenarioSpec scenario,
    @JsonProperty("sample_time") @JsonInclude(JsonInclude.Include.NON_NULL)
        @Nullable Double sampleTimeSeconds,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable PlantSpec trainedOn,
    Budget budget,
    @JsonProperty("start") double @Nullable [] initialState,
    Status status,
    String message,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String warning,
    JsonNode settings,
    Knowledge knowledge,
    List<String> departures,
    Counts counts,
    double trainSeconds,
    @JsonProperty("timed_repeats") int timedRepeatCount,
    @JsonProperty("threads") int threadCount,
    double @Nullable [][] gain,
    @Nullable Double meanCost,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Double meanCostStandardError,
    @JsonProperty("draws") @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Integer drawCount,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Double medianCost,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Double successRate,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Double constraintViolationRate,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable List<Boolean> successes,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Double tailFraction,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable StabilityMargins margins,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable LqrComparison lqr,
    JsonNode diagnostics,
    @Nullable LogReport log,
    PlatformInfo platform) {

  /// Copies the arrays.
  public RunRecord {
    scenario = Objects.requireNonNullElse(scenario, ScenarioSpec.EMPTY);
    budget = Objects.requireNonNullElse(budget, Budget.UNLIMITED);
    initialState = initialState == null ? null : initialState.clone();
    gain = gain == null ? null : Matrices.copyRows(gain);
    successes = successes == null ? null : List.copyOf(successes);
  }

  /// Returns a copy of the initial state, or null if the request did not set one.
  @JsonProperty("start")
  @Override
  public double @Nullable [] initialState() {
    return initialState == null ? null : initialState.clone();
  }

  /// Returns a copy of the gain, or null if there is no policy.
  @Override
  public double @Nullable [][] gain() {
    return gain == null ? null : Matrices.copyRows(gain);
  }

  /// Returns whether release 0.1.0 scored the policy. Its cost covers the horizon only, and its
  /// status comes from a weaker check, so the same policy may now get another cost or status.
  public boolean hasLegacyScore() {
    return successRate == null && (status == Status.OK || status == Status.UNSTABLE);
  }

  /// Returns the plant on which the policy was evaluated.
  public PlantSpec getPlant() {
    return new PlantSpec(actual, scenario);
  }

  /// Returns this record without its large parts: the settings, the gain and the diagnostics.
  public RunRecord toSummary() {
    return new RunRecordBuilder(this).clearDetails().build();
  }

  /// Creates the model on which the policy was evaluated, in coordinates about its own trim.
  public DesignModel createEvaluationModel(Task trainedTask) {
    LogReport.IdentifiedModel identified = log == null ? null : log.identifiedModel();
    if (identified != null) {
      return identified.createModel(trainedTask);
    }
    // Only a `plant` file changes the equations. Resolving a scenario needs the task's analysis.
    return trainedTask.scenario().withOverrides(scenario).findPlantFile().isEmpty()
        ? trainedTask.createActualModel(actual)
        : trainedTask.createActualModel(
            Scenarios.resolve(trainedTask, Problem.of(trainedTask).scales(), scenario, actual));
  }
}
