package org.ctrlbench.experiments.analysis;

import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import org.ctrlbench.experiments.storage.PlantResults;
import org.ctrlbench.experiments.study.Budgets;
import org.ctrlbench.experiments.study.TrialConditions;
import org.ctrlbench.experiments.study.TrialSpec;

/// The results of the labels that have a list of budgets, on one plant.
///
/// @param plants one element for each budget, in ascending order
record BudgetCurves(
    TrialConditions conditions, List<PlantResults> plants, ReferenceCosts references) {
  /// One label's results, in ascending order of budget.
  record Curve(List<GroupSummary> points) {
    TrialSpec getSpec() {
      return points.getFirst().group().getSpec();
    }

    /// Whether every run has a controller that was trained without the plant.
    boolean isPlantIndependent() {
      return points.stream()
          .flatMap(point -> point.group().trials().stream())
          .allMatch(trial -> trial.hasCosts() && trial.run().counts().plant().episodes() == 0);
    }

    /// Finds the smallest budget from which on [GroupSummary#computeMedianRatioToBest] is at most
    /// `maxRatio`. A good result that a larger budget loses again is not counted.
    Optional<GroupSummary> findFirstWithin(double maxRatio) {
      return points.reversed().stream()
          .takeWhile(point -> point.computeMedianRatioToBest() <= maxRatio)
          .reduce((_, smaller) -> smaller);
    }
  }

  /// Groups the plants that have a budget by their other conditions, in the study's order.
  static List<BudgetCurves> collectCurves(Map<PlantResults, ReferenceCosts> referencesByPlant) {
    Map<TrialConditions, List<PlantResults>> plantsByConditions =
        referencesByPlant.keySet().stream()
            .filter(plant -> !plant.conditions().budget().isUnlimited())
            .collect(
                Collectors.groupingBy(
                    plant -> plant.conditions().withoutBudget(),
                    LinkedHashMap::new,
                    Collectors.toList()));
    return plantsByConditions.entrySet().stream()
        .map(entry ->
            new BudgetCurves(
                entry.getKey(),
                entry.getValue().stream()
                    .sorted(
                        Comparator.comparing(plant -> plant.conditions().budget(), Budgets.ORDER))
                    .toList(),
                Objects.requireNonNull(referencesByPlant.get(entry.getValue().getFirst()))))
        .toList();
  }

  /// Returns the lowest [GroupSummary#computeMedianRatioToBest] of any label and budget; NaN if
  /// none has one.
  double computeMinRatio() {
    return listCurves().stream()
        .flatMap(curve -> curve.points().stream())
        .mapToDouble(GroupSummary::computeMedianRatioToBest)
        .filter(Double::isFinite)
        .min()
        .orElse(Double.NaN);
  }

  /// Returns the curve of each label, in the study's order.
  List<Curve> listCurves() {
    return plants.stream()
        .flatMap(plant -> GroupSummary.summarizeGroups(plant, references).stream())
        .collect(
            Collectors.groupingBy(GroupSummary::getLabel, LinkedHashMap::new, Collectors.toList()))
        .values()
        .stream()
        .map(Curve::new)
        .toList();
  }
}
