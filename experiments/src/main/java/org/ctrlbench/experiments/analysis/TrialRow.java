package org.ctrlbench.experiments.analysis;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.experiments.statistics.CostRatio;
import org.ctrlbench.experiments.storage.OutputDirectory;
import org.ctrlbench.experiments.storage.TrialSummary;
import org.ctrlbench.experiments.study.TrialConditions;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.models.method.Knowledge;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.run.Counts;
import org.ctrlbench.models.run.PlantSpec;
import org.ctrlbench.models.run.RunRecord;
import org.jspecify.annotations.Nullable;

/// The result of one trial, whatever its status. In JSON it is one flat object.
///
/// @param message the cause of a status other than `ok`, or a warning of the method
/// @param recordPath the trial's record, relative to the output directory
/// @param modelPath the trial's model, relative to the output directory; null if there is none
public record TrialRow(
    @JsonUnwrapped TrialIdentity trial,
    Status status,
    String message,
    @JsonUnwrapped MeanCosts costs,
    @JsonUnwrapped SuccessMetrics success,
    @JsonUnwrapped CostRatios ratios,
    @JsonUnwrapped TrainingUsage training,
    @JsonProperty("record") String recordPath,
    @JsonProperty("model") @Nullable String modelPath) {

  /// What distinguishes the trial from the others of its study.
  ///
  /// @param actual the parameters in which the scored plant differs from the nominal model
  /// @param scenario the actual-only scenario of the scored plant
  /// @param trainedOn the training plant if the trial is a test; otherwise null
  /// @param initialState the physical state at the start of training, if the study sets it
  public record TrialIdentity(
      String task,
      String method,
      String label,
      Preset preset,
      long seed,
      Map<String, Double> actual,
      @JsonProperty("from") @Nullable List<Double> initialState,
      ScenarioSpec scenario,
      @Nullable PlantSpec trainedOn,
      Budget budget) {
    /// The last three components are absent in format version 1.
    public TrialIdentity {
      scenario = Objects.requireNonNullElse(scenario, ScenarioSpec.EMPTY);
      budget = Objects.requireNonNullElse(budget, Budget.UNLIMITED);
    }

    public TrialConditions getConditions() {
      return new TrialConditions(task, new PlantSpec(actual, scenario), trainedOn, budget);
    }

    /// Returns "(x1, x2, …)", or the empty string if the study does not set the state.
    public String formatInitialState() {
      return initialState == null
          ? ""
          : NumberFormats.formatVector(
              initialState.stream().mapToDouble(Double::doubleValue).toArray());
    }
  }

  /// Means over the study's initial states. Each is null if a trajectory diverged.
  ///
  /// @param meanCost also null if the trial has no controller
  /// @param meanCostStandardError over the noise draws; also null without noise
  /// @param bestKnownCost also null if it was not computed
  public record MeanCosts(
      @Nullable Double meanCost,
      @Nullable Double meanCostStandardError,
      @Nullable Double lqrMeanCost,
      @Nullable Double bestKnownCost) {}

  /// Statistics over the study's initial states. The first three are null without a controller.
  ///
  /// @param successRate the fraction of initial states that settle and violate no constraint
  /// @param medianCost also null if half of the trajectories diverged
  /// @param lqrSuccessRate the success rate of nominal LQR
  public record SuccessMetrics(
      @Nullable Double successRate,
      @Nullable Double medianCost,
      @Nullable Double constraintViolationRate,
      double lqrSuccessRate) {}

  /// The trial's mean cost divided by a reference's, both over the initial states from which both
  /// succeed. A ratio is null if there is no such state.
  ///
  /// @param lqrRatioStarts the number of initial states in `lqrRatio`
  /// @param bestKnownRatioStarts the number of initial states in `bestKnownRatio`
  public record CostRatios(
      @Nullable Double lqrRatio,
      int lqrRatioStarts,
      @Nullable Double bestKnownRatio,
      int bestKnownRatioStarts) {}

  /// The data, time and model knowledge that training used.
  ///
  /// @param counts null if training was not observed, as for an external controller or a trial that
  ///   was lost
  /// @param trainSeconds null if `counts` is null
  /// @param backend the method's numerical back end; null if it has only one
  public record TrainingUsage(
      @Nullable Counts counts,
      @Nullable Double trainSeconds,
      int timedRepeats,
      int threads,
      Knowledge knowledge,
      @Nullable String backend) {}

  static TrialRow of(TrialSummary trial, ReferenceCosts references) {
    RunRecord run = trial.run();
    TrialSpec spec = trial.spec();
    List<Double> initialState =
        Stream.ofNullable(spec.initialState())
            .map(state -> Arrays.stream(state).boxed().toList())
            .findFirst()
            .orElse(null);
    boolean hasCounts = run.counts().isKnown();
    List<double[]> costs = trial.hasCosts() ? List.of(trial.getSuccessfulCosts()) : List.of();
    CostRatio lqrRatio = CostRatio.of(costs, references.getSuccessfulLqrCosts());
    CostRatio bestRatio = CostRatio.of(costs, references.bestCosts());
    return new TrialRow(
        new TrialIdentity(
            spec.task(),
            run.method(),
            spec.getLabel(),
            run.preset(),
            run.seed(),
            spec.getScoredPlant().actual(),
            initialState,
            spec.getScoredPlant().scenario(),
            spec.getConditions().trainedOn(),
            spec.budget()),
        trial.status(),
        trial.message(),
        new MeanCosts(
            toFiniteOrNull(trial.getMeanCost()),
            toFiniteOrNull(trial.getStandardError()),
            toFiniteOrNull(references.computeLqrMean()),
            toFiniteOrNull(references.computeBestMean())),
        new SuccessMetrics(
            toFiniteOrNull(trial.getSuccessRate()),
            toFiniteOrNull(trial.getMedianCost()),
            toFiniteOrNull(trial.getViolationRate()),
            references.lqrScore().getSuccessRate()),
        new CostRatios(
            toFiniteOrNull(lqrRatio.value()),
            lqrRatio.pairCount(),
            toFiniteOrNull(bestRatio.value()),
            bestRatio.pairCount()),
        new TrainingUsage(
            hasCounts ? run.counts() : null,
            hasCounts ? run.trainSeconds() : null,
            run.timedRepeatCount(),
            run.threadCount(),
            run.knowledge(),
            run.platform().backend()),
        OutputDirectory.getRecordFileName(trial.key()),
        trial.hasPolicy() ? OutputDirectory.getModelFileName(trial.key()) : null);
  }

  private static @Nullable Double toFiniteOrNull(double value) {
    return Double.isFinite(value) ? value : null;
  }
}
