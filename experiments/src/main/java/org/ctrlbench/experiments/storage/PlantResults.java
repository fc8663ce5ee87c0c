package org.ctrlbench.experiments.storage;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.experiments.simulation.PolicySimulator;
import org.ctrlbench.experiments.study.MeasurementSpec;
import org.ctrlbench.experiments.study.TrialConditions;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.experiments.trial.StudyContext;
import org.ctrlbench.experiments.trial.StudyManifest;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.score.Evaluator;
import org.jspecify.annotations.Nullable;

/// The trials that were scored under equal conditions, grouped by label.
///
/// @param conditions they include the budget only for labels that have several. Labels with one
///   budget each share a table, which has a column for it
/// @param initialStates the physical states from which the study scores
public record PlantResults(
    Trainer trainer,
    TrialConditions conditions,
    List<double[]> initialStates,
    MeasurementSpec measurements,
    Evaluator evaluator,
    List<TrialGroup> groups) {

  private record LabelKey(TrialConditions conditions, String label) {
    static LabelKey of(TrialSpec spec) {
      return new LabelKey(spec.getConditions().withoutBudget(), spec.getLabel());
    }
  }

  /// Loads every trial of `manifest`. Plants and groups are in the study's order.
  ///
  /// @throws BadInputException if a trial is missing or corrupt
  public static List<PlantResults> loadAll(
      StudyContext context, StudyManifest manifest, OutputDirectory directory, int threadCount) {
    Map<LabelKey, Set<Budget>> budgetsByLabel =
        manifest.study().trials().stream()
            .collect(
                Collectors.groupingBy(
                    LabelKey::of, Collectors.mapping(TrialSpec::budget, Collectors.toSet())));
    var trialsByPlant = new LinkedHashMap<TrialConditions, Map<String, List<TrialSummary>>>();
    for (TrialSummary trial : loadSummaries(context, manifest, directory, threadCount)) {
      TrialSpec spec = trial.spec();
      boolean hasBudgetList = budgetsByLabel.getOrDefault(LabelKey.of(spec), Set.of()).size() > 1;
      TrialConditions conditions = spec.getConditions();
      trialsByPlant
          .computeIfAbsent(
              hasBudgetList ? conditions : conditions.withoutBudget(), _ -> new LinkedHashMap<>())
          .computeIfAbsent(spec.getLabel(), _ -> new ArrayList<>())
          .add(trial);
    }
    var plants = new ArrayList<PlantResults>();
    trialsByPlant.forEach((plant, trialsByLabel) -> {
      Trainer trainer = context.getTrainer(plant.task());
      plants.add(
          new PlantResults(
              trainer,
              plant,
              context.getInitialStates(plant.task()),
              manifest.study().getTask(plant.task()).measurements(),
              trainer.createEvaluator(plant.plant(), threadCount),
              trialsByLabel.values().stream()
                  .map(trials -> new TrialGroup(List.copyOf(trials), new HashMap<>()))
                  .toList()));
    });
    return plants;
  }

  public String getTaskName() {
    return trainer.getTask().name();
  }

  /// Returns a name such as `hsv with nu = 0.75`.
  public String getDisplayName() {
    return conditions.formatName();
  }

  /// Returns the parameters in which the scored plant differs from the nominal model.
  public Map<String, Double> actual() {
    return conditions.plant().actual();
  }

  public PlantResults withGroups(List<TrialGroup> newGroups) {
    return new PlantResults(trainer, conditions, initialStates, measurements, evaluator, newGroups);
  }

  public PolicySimulator createSimulator() {
    return new PolicySimulator(trainer, conditions.plant(), evaluator, initialStates);
  }

  /// Returns the task's closed-form optimal cost from the physical state `x`, without the
  /// imperfections of the scenario; NaN if there is none for this plant.
  public double computeOptimalCost(double[] x) {
    return trainer.resolveScenario(conditions.plant()).findPlantModel().isPresent()
        ? Double.NaN
        : trainer.getTask().computeOptimalCost(x, actual()).orElse(Double.NaN);
  }

  /// Finds the groups that have a measurable trial and one of `labels`; null selects every label.
  public List<TrialGroup> findMeasurableGroups(@Nullable List<String> labels) {
    return groups.stream()
        .filter(group -> labels == null || labels.contains(group.getLabel()))
        .filter(group -> group.trials().stream().anyMatch(TrialSummary::isMeasurable))
        .toList();
  }

  /// Finds the groups that have a policy and one of `labels`; null selects every label.
  public List<TrialGroup> findGroupsWithPolicy(@Nullable List<String> labels) {
    return groups.stream()
        .filter(group -> labels == null || labels.contains(group.getLabel()))
        .filter(group -> group.findFirstWithPolicy().isPresent())
        .toList();
  }

  /// Compares the conditions only, so that this is a valid map key while its groups gain metrics.
  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof PlantResults that && conditions.equals(that.conditions);
  }

  @Override
  public int hashCode() {
    return conditions.hashCode();
  }

  /// Loads the summary of every trial of `manifest`, in the study's order.
  ///
  /// @throws BadInputException if a trial is missing or corrupt
  public static List<TrialSummary> loadSummaries(
      StudyContext context, StudyManifest manifest, OutputDirectory directory, int threadCount) {
    TrialRepository repository = directory.getTrials();
    var scorer = new LegacyTrialScorer(context, repository, threadCount);
    var summaries = new ArrayList<TrialSummary>();
    int totalCount = manifest.keys().size();
    for (int index = 0; index < totalCount; index++) {
      TrialSpec spec = manifest.study().trials().get(index);
      repository
          .findRecord(manifest.keys().get(index))
          .ifPresent(record -> summaries.add(scorer.summarizeTrial(spec, record)));
    }
    if (summaries.size() < totalCount) {
      throw new BadInputException(
              StorageError.TRIALS_MISSING, totalCount - summaries.size(), totalCount)
          .withLocation(ErrorLocation.ofFile(directory.path()));
    }
    return summaries;
  }
}
