package org.ctrlbench.models.run;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.models.identification.IdentifiedPlant;
import org.ctrlbench.models.logged.LogAnalysis;
import org.ctrlbench.models.logged.LogReport;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.numerics.Internal;

/// Logs with their identification and validation. Any number of methods may learn from one
/// instance, on any threads.
///
/// @param knownScenario the sample time and the sensors that the user gave beyond the task's
/// @param problem the task in that scenario
/// @param elapsedSeconds the time of the analysis, without reading the files
@Internal
public record AnalyzedLogs(
    ScenarioSpec knownScenario, Problem problem, LogAnalysis analysis, double elapsedSeconds) {
  /// Returns the validation report.
  public LogReport getReport() {
    return switch (analysis) {
      case LogAnalysis.Accepted accepted -> accepted.report();
      case LogAnalysis.Rejected rejected -> rejected.report();
    };
  }

  /// Returns the digest of each log's content.
  public List<String> getDigests() {
    return getReport().files().stream().map(file -> Objects.requireNonNull(file.sha256())).toList();
  }

  /// Returns the identified plant, which may exist although the logs failed a later check.
  public Optional<IdentifiedPlant> findPlant() {
    return switch (analysis) {
      case LogAnalysis.Accepted accepted -> Optional.of(accepted.plant());
      case LogAnalysis.Rejected rejected -> rejected.plant();
    };
  }

  /// Returns the check that the logs failed, if there is one.
  public Optional<LearningFailure> findFailure() {
    return analysis instanceof LogAnalysis.Rejected rejected
        ? Optional.of(rejected.failure())
        : Optional.empty();
  }

  /// Returns the known scenario with the identified delay. A sampled loop also gets the identified
  /// sensor noise, unless the task declares its own. There must be an identified plant.
  public ScenarioSpec createScoringScenario() {
    ScenarioSpec identified = findPlant().orElseThrow().toPlantEstimate().scenario();
    ScenarioSpec timing = identified.without(ScenarioSpec.MEASUREMENT_NOISE);
    Scenario known = problem.resolveKnownScenario(timing);
    boolean addsNoise = known.isSampled() && !known.hasNoise() && !known.hasQuantization();
    return knownScenario.withOverrides(addsNoise ? identified : timing);
  }
}
