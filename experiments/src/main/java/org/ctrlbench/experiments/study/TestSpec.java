package org.ctrlbench.experiments.study;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.models.run.PlantSpec;

/// A further plant on which a trained controller is scored. A component that is present replaces
/// that of the training plant as a whole, and one that is empty keeps it. A controller has one
/// sample time, so a scenario that gives none and is not ideal keeps that of the training.
public record TestSpec(Optional<Map<String, Double>> actual, Optional<ScenarioSpec> scenario) {
  /// Returns every combination of `parameterSets` and `scenarios`. An empty list keeps that
  /// component of the training plant, and two empty lists give no test.
  public static List<TestSpec> combine(
      List<Map<String, Double>> parameterSets, List<ScenarioSpec> scenarios) {
    if (parameterSets.isEmpty() && scenarios.isEmpty()) {
      return List.of();
    }
    return toOptions(parameterSets).stream()
        .flatMap(
            actual -> toOptions(scenarios).stream().map(scenario -> new TestSpec(actual, scenario)))
        .toList();
  }

  /// Returns the test with the components in which `testPlant` differs from `trainingPlant`.
  public static TestSpec ofDifference(PlantSpec trainingPlant, PlantSpec testPlant) {
    return new TestSpec(
        Optional.of(testPlant.actual()).filter(values -> !values.equals(trainingPlant.actual())),
        Optional.of(testPlant.scenario()).filter(keys -> !keys.equals(trainingPlant.scenario())));
  }

  public PlantSpec applyTo(PlantSpec trainingPlant) {
    ScenarioSpec testScenario = scenario.orElse(trainingPlant.scenario());
    OptionalDouble sampleTime = trainingPlant.scenario().findNumber(ScenarioSpec.SAMPLE_TIME);
    if (sampleTime.isPresent()
        && !testScenario.isIdeal()
        && testScenario.findNumber(ScenarioSpec.SAMPLE_TIME).isEmpty()) {
      testScenario = testScenario.with(ScenarioSpec.SAMPLE_TIME, sampleTime.getAsDouble());
    }
    return new PlantSpec(actual.orElse(trainingPlant.actual()), testScenario);
  }

  private static <T> List<Optional<T>> toOptions(List<T> values) {
    return values.isEmpty()
        ? List.of(Optional.empty())
        : values.stream().map(Optional::of).toList();
  }
}
