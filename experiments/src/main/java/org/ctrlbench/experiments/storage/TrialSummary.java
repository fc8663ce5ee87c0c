package org.ctrlbench.experiments.storage;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.ctrlbench.experiments.simulation.PolicyMeasurements;
import org.ctrlbench.experiments.statistics.Statistics;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.experiments.trial.ScoreSummary;
import org.ctrlbench.experiments.trial.TrialRecord;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.run.RunRecord;
import org.jspecify.annotations.Nullable;

/// A stored trial without its large fields, so that all trials of a study fit in memory.
///
/// @param run the run record, without settings, gain and diagnostics
/// @param status the status for the study's initial states; see [TrialRecord#getStatus]
/// @param message the cause of `status`, followed by any warning
/// @param costs the cost from each of the study's initial states, NaN where the loop diverged;
///   empty if the trial produced no controller
/// @param score null if the trial produced no controller, or if release 0.1.0 scored an external
///   one
/// @param isRescored whether release 0.1.0 stored the trial, and its model was scored again
public record TrialSummary(
    TrialSpec spec,
    String key,
    TrialRepository repository,
    RunRecord run,
    Status status,
    String message,
    double[] costs,
    @Nullable ScoreSummary score,
    List<TrialRecord.CurvePoint> curve,
    boolean isRescored) {

  public TrialSummary {
    costs = costs.clone();
  }

  /// Summarizes `record`, which is stored in `repository`.
  public static TrialSummary of(TrialSpec spec, TrialRepository repository, TrialRecord record) {
    return of(spec, repository, record, false);
  }

  static TrialSummary of(
      TrialSpec spec, TrialRepository repository, TrialRecord record, boolean isRescored) {
    double[] costs =
        record.costs().stream()
            .mapToDouble(cost -> Objects.requireNonNullElse(cost, Double.NaN))
            .toArray();
    return new TrialSummary(
        spec,
        record.key(),
        repository,
        record.run().toSummary(),
        record.getStatus(),
        record.getMessage(),
        costs,
        record.score(),
        record.curve(),
        isRescored);
  }

  /// Returns a copy of the costs.
  @Override
  public double[] costs() {
    return costs.clone();
  }

  /// Returns whether the trial produced a controller, which was scored.
  public boolean hasCosts() {
    return costs.length > 0;
  }

  /// Returns whether [#loadPolicy] can succeed. An external controller has costs but no model.
  public boolean hasPolicy() {
    return hasCosts() && !spec.isExternal();
  }

  /// Returns the costs with NaN at each initial state from which the controller did not succeed. A
  /// trial without a `score` succeeded from all of them if it is `ok`, and otherwise from none that
  /// is known.
  public double[] getSuccessfulCosts() {
    double[] successfulCosts = costs.clone();
    if (score != null) {
      score.unsuccessfulStarts().forEach(index -> successfulCosts[index] = Double.NaN);
    } else if (status != Status.OK) {
      Arrays.fill(successfulCosts, Double.NaN);
    }
    return successfulCosts;
  }

  /// Returns the fraction of initial states that succeed; NaN if it is unknown or there is no
  /// controller.
  public double getSuccessRate() {
    if (score == null) {
      return status == Status.OK ? 1 : Double.NaN;
    }
    return (costs.length - score.unsuccessfulStarts().size()) / (double) costs.length;
  }

  /// Returns the fraction of initial states that violate a constraint; NaN without a controller.
  public double getViolationRate() {
    // The tasks of release 0.1.0 have no constraints.
    return (score == null ? 0 : score.violatingStarts().size()) / (double) costs.length;
  }

  /// Returns the mean cost, or NaN if the loop diverged or there is no controller.
  public double getMeanCost() {
    return Statistics.computeMean(costs);
  }

  /// Returns the standard error of the mean cost over the noise draws, or NaN if there is no noise.
  public double getStandardError() {
    Double standardError = score == null ? null : score.standardError();
    return standardError == null ? Double.NaN : standardError;
  }

  /// Returns the median cost, or NaN if half of the episodes diverged or there is no controller.
  public double getMedianCost() {
    return Statistics.computeMedianCost(costs);
  }

  /// Returns whether [#getMeasurement] can succeed. Release 0.1.0 stored no measurements.
  public boolean isMeasurable() {
    return hasPolicy() || (hasCosts() && loadRecord().measurements() != null);
  }

  /// Simulates the saved policy, or selects what an external trial stored in its place.
  public <T> T getMeasurement(
      Function<Policy, T> simulation, Function<PolicyMeasurements, @Nullable T> selector) {
    return hasPolicy()
        ? simulation.apply(loadPolicy())
        : Objects.requireNonNull(
            selector.apply(Objects.requireNonNull(loadRecord().measurements())));
  }

  /// Reads the policy from the model file.
  public Policy loadPolicy() {
    return repository.loadModel(key).policy();
  }

  /// Reads the complete record, as it is stored.
  public TrialRecord loadRecord() {
    return repository.findRecord(key).orElseThrow();
  }
}
