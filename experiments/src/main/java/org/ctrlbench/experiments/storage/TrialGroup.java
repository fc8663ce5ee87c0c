package org.ctrlbench.experiments.storage;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.ctrlbench.experiments.simulation.PolicyMeasurements;
import org.ctrlbench.experiments.study.MetricKey;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.policy.Policy;
import org.jspecify.annotations.Nullable;

/// The repetitions of one label on one actual plant, over seeds and initial training states.
///
/// @param metrics mutable: the analyses add their results, for the study's own tables to query
public record TrialGroup(List<TrialSummary> trials, Map<MetricKey, Double> metrics) {
  /// Returns the specification of the first trial.
  public TrialSpec getSpec() {
    return trials.getFirst().spec();
  }

  public String getLabel() {
    return getSpec().getLabel();
  }

  /// Returns the trials whose costs are averaged: those that are `ok`, or all if none is. One
  /// unstable trial would dominate the mean, so failures are reported by [#countFailures] instead.
  public List<TrialSummary> getAveragedTrials() {
    List<TrialSummary> successfulTrials =
        trials.stream().filter(trial -> trial.status() == Status.OK).toList();
    return successfulTrials.isEmpty() ? trials : successfulTrials;
  }

  /// Counts the trials that are not `ok`.
  public long countFailures() {
    return trials.stream().filter(trial -> trial.status() != Status.OK).count();
  }

  /// Returns [TrialSummary#getMeasurement] of the first measurable trial, which must exist.
  public <T> T getFirstMeasurement(
      Function<Policy, T> simulation, Function<PolicyMeasurements, @Nullable T> selector) {
    return trials.stream()
        .filter(TrialSummary::isMeasurable)
        .findFirst()
        .orElseThrow()
        .getMeasurement(simulation, selector);
  }

  /// Finds the first trial that has a policy.
  public Optional<TrialSummary> findFirstWithPolicy() {
    return trials.stream().filter(TrialSummary::hasPolicy).findFirst();
  }
}
