package org.ctrlbench.experiments.robustness;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.ctrlbench.experiments.measurement.EvaluationTarget;
import org.ctrlbench.experiments.robustness.RobustnessAnalysis.ControllerGroup;
import org.ctrlbench.experiments.storage.PlantResults;
import org.ctrlbench.experiments.storage.TrialGroup;
import org.ctrlbench.experiments.storage.TrialSummary;
import org.ctrlbench.experiments.study.MetricKey;
import org.ctrlbench.experiments.study.RobustnessSpec;
import org.ctrlbench.experiments.trial.StudyListener;

/// The robustness of a study's stored controllers, on the plants on which they were trained.
public final class StudyRobustness {
  private StudyRobustness() {}

  /// Analyzes the plants whose task has the key `robustness`, and records the metric
  /// `robustness.score` of their groups.
  public static List<RobustnessReport> analyzeRequestedPlants(
      List<PlantResults> plants, int threadCount, StudyListener listener) {
    return analyzePlants(
        plants.stream().filter(plant -> plant.measurements().robustness() != null).toList(),
        threadCount,
        listener);
  }

  /// Analyzes all `plants`, with the default protocol where a task has none.
  public static List<RobustnessReport> analyzePlants(
      List<PlantResults> plants, int threadCount, StudyListener listener) {
    var reports = new ArrayList<RobustnessReport>();
    for (PlantResults plant : plants) {
      // An external controller is not stored, so it cannot be run again.
      List<TrialGroup> groups =
          plant.groups().stream().filter(group -> !group.getSpec().isExternal()).toList();
      if (plant.conditions().trainedOn() != null || groups.isEmpty()) {
        continue;
      }
      RobustnessReport report =
          new RobustnessAnalysis(
                  EvaluationTarget.of(plant.trainer(), plant.conditions().plant()),
                  plant.getDisplayName(),
                  Objects.requireNonNullElse(
                      plant.measurements().robustness(), RobustnessSpec.DEFAULT),
                  plant.initialStates())
              .analyzeGroups(
                  groups.stream().map(StudyRobustness::loadControllers).toList(),
                  threadCount,
                  listener);
      for (int k = 0; k < groups.size(); k++) {
        TrialGroup group = groups.get(k);
        Optional.ofNullable(report.rows().get(k).score())
            .ifPresent(score -> group.metrics().put(MetricKey.Aggregate.ROBUSTNESS_SCORE, score));
      }
      reports.add(report);
    }
    return reports;
  }

  private static ControllerGroup loadControllers(TrialGroup group) {
    return new ControllerGroup(
        group.getLabel(),
        group.trials().getFirst().run().method(),
        group.trials().size(),
        group.trials().stream()
            .filter(TrialSummary::hasPolicy)
            .map(TrialSummary::loadPolicy)
            .toList());
  }
}
