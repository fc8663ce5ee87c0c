package org.ctrlbench.experiments.trial;

import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.ctrlbench.envs.sim.PlantUsage;
import org.ctrlbench.experiments.simulation.PolicyMeasurements;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.run.RunRecord;
import org.jspecify.annotations.Nullable;

/// The stored form of one trial: its run record, and the data needed to report and to replay it.
///
/// @param costs the cost from each of the study's initial states, null where the loop diverged;
///   empty if the trial produced no controller
/// @param score null if the trial produced no controller, and in a record of release 0.1.0
/// @param curve the mean cost after each iteration; empty unless the study has a learning curve
/// @param measurements those of an external controller or learner, which has no model; otherwise
///   null
/// @param modelHash the digest of the model file, or null if there is none
/// @param taskText the content of the task file
// A stored record also has a checksum, which is not a component.
@JsonIgnoreProperties(ignoreUnknown = true)
public record TrialRecord(
    int formatVersion,
    String key,
    @JsonUnwrapped RunRecord run,
    List<@Nullable Double> costs,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable ScoreSummary score,
    List<CurvePoint> curve,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable PolicyMeasurements measurements,
    @Nullable String modelHash,
    String taskText) {

  public static final int FORMAT_VERSION = 2;

  /// Rejects missing components, so that another kind of JSON file is not read as a record.
  public TrialRecord {
    Objects.requireNonNull(key, "key");
    Objects.requireNonNull(taskText, "taskText");
  }

  /// Returns the run's status. If that is `ok`, it returns the status of the check from the study's
  /// own initial states, with `diverged` in place of `unstable` if a cost is undefined.
  public Status getStatus() {
    if (run.status() != Status.OK) {
      return run.status();
    }
    Status status = findCheckFailure().map(ScoreSummary.CheckFailure::status).orElse(Status.OK);
    return status != Status.FAILED && costs.stream().anyMatch(Objects::isNull)
        ? Status.DIVERGED
        : status;
  }

  /// Returns the cause of [#getStatus], followed by any warning.
  public String getMessage() {
    if (getStatus() == run.status()) {
      return run.message();
    }
    return "The controller passed the check from the task's starts, but not from the study's own."
        + findCheckFailure().map(failure -> " " + failure.message()).orElse("");
  }

  /// Returns this record with another evaluation of its model.
  public TrialRecord withScore(RunRecord newRun, StudyScore newScore) {
    return new TrialRecord(
        formatVersion,
        key,
        newRun,
        newScore.costs(),
        newScore.summary(),
        curve,
        measurements,
        modelHash,
        taskText);
  }

  private Optional<ScoreSummary.CheckFailure> findCheckFailure() {
    return Optional.ofNullable(score).map(ScoreSummary::failure);
  }

  /// A point of a learning curve. `cost` is null if the loop diverged from any initial state.
  ///
  /// @param usage the plant data used so far; null, and absent from JSON, except for an external
  ///   learner, whose `iteration` counts its submissions
  public record CurvePoint(
      int iteration,
      @Nullable Double cost,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable PlantUsage usage) {
    public CurvePoint(int iteration, @Nullable Double cost) {
      this(iteration, cost, null);
    }
  }
}
