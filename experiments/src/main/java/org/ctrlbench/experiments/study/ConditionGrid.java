package org.ctrlbench.experiments.study;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.scenario.ScenarioReader;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.toml.TomlNode;
import org.ctrlbench.models.run.PlantSpec;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Trainer;

/// The parameter values, scenarios, budgets and tests that hold for an entry of a study file. The
/// entry is trained under every combination of the first three.
record ConditionGrid(
    List<Map<String, Double>> parameterSets,
    List<ScenarioSpec> scenarios,
    List<Budget> budgets,
    List<TestSpec> tests) {
  static final ConditionGrid DEFAULT =
      new ConditionGrid(
          List.of(Map.of()), List.of(ScenarioSpec.EMPTY), List.of(Budget.UNLIMITED), List.of());

  private static final int MAX_PLANT_COUNT = 10_000;

  /// Returns this grid with each key that `keyFinder` finds replaced by its value.
  ConditionGrid withKeys(
      Function<String, Optional<TomlNode>> keyFinder, Trainer trainer, Path baseDirectory) {
    List<ScenarioSpec> newScenarios =
        keyFinder
            .apply("scenario")
            .map(node -> readScenarios(node, trainer, baseDirectory))
            .orElse(scenarios);
    return new ConditionGrid(
        keyFinder
            .apply("actual")
            .map(node -> readParameterSets(node, trainer, newScenarios))
            .orElse(parameterSets),
        newScenarios,
        keyFinder.apply("budget").map(ConditionGrid::readBudgets).orElse(budgets),
        keyFinder
            .apply("test")
            .map(node -> readTests(node, trainer, newScenarios, baseDirectory))
            .orElse(tests));
  }

  /// Returns an upper bound on the number of trials for one seed and one initial state.
  double countTrials() {
    return (double) parameterSets.size() * scenarios.size() * budgets.size() * (1 + tests.size());
  }

  /// Returns `request` under each combination of parameters, scenario and budget.
  List<Request> expandRequest(Request request) {
    var requests = new ArrayList<Request>();
    for (Map<String, Double> actual : parameterSets) {
      for (ScenarioSpec scenario : scenarios) {
        Request plantRequest = request.withPlant(new PlantSpec(actual, scenario));
        budgets.forEach(budget -> requests.add(plantRequest.withBudget(budget)));
      }
    }
    return requests;
  }

  /// Reads a table of parameter values, or a list of such tables, as their Cartesian products.
  ///
  /// @param scenarios those under which the values are used. A `plant` file has its own parameters
  private static List<Map<String, Double>> readParameterSets(
      TomlNode actual, Trainer trainer, List<ScenarioSpec> scenarios) {
    Task task = trainer.getTask();
    List<String> parameterNames =
        trainer
            .resolveScenario(new PlantSpec(Map.of(), scenarios.getFirst()))
            .findPlantModel()
            .map(DesignModel::getEquations)
            .orElse(task.equations())
            .getParameterNames();
    var plants = new LinkedHashSet<Map<String, Double>>();
    for (TomlNode table : actual.getItemsOrSelf()) {
      var valuesByName = new LinkedHashMap<String, List<Double>>();
      long count = 1;
      for (TomlNode.TomlEntry parameter :
          table.getEntries("parameter of " + task.name(), parameterNames)) {
        List<TomlNode> values = parameter.node().getItemsOrSelf();
        count *= values.size();
        if (count < 1 || count > MAX_PLANT_COUNT) {
          throw parameter.node().createError(StudyError.INVALID_PLANT_COUNT, MAX_PLANT_COUNT);
        }
        valuesByName.put(parameter.name(), values.stream().map(TomlNode::asDouble).toList());
      }
      List<Map<String, Double>> product = CartesianProduct.expandValues(valuesByName);
      product.forEach(values ->
          table.runAt(() -> trainer.checkPlant(new PlantSpec(values, scenarios.getFirst()))));
      plants.addAll(product);
    }
    return plants.isEmpty() ? DEFAULT.parameterSets : List.copyOf(plants);
  }

  /// Reads a scenario or a list of them. Each is a table, `"ideal"`, or the path of a file.
  private static List<ScenarioSpec> readScenarios(
      TomlNode node, Trainer trainer, Path baseDirectory) {
    var scenarios = new LinkedHashSet<ScenarioSpec>();
    for (TomlNode item : node.getItemsOrSelf()) {
      ScenarioSpec scenario = ScenarioReader.readNode(item, baseDirectory);
      item.runAt(() -> trainer.checkPlant(new PlantSpec(Map.of(), scenario)));
      scenarios.add(scenario);
    }
    return scenarios.isEmpty() ? DEFAULT.scenarios : List.copyOf(scenarios);
  }

  /// Reads a table of limits, or a list of such tables, as their Cartesian products.
  private static List<Budget> readBudgets(TomlNode node) {
    var budgets = new LinkedHashSet<Budget>();
    for (TomlNode table : node.getItemsOrSelf()) {
      var limitsByName = new LinkedHashMap<String, List<Double>>();
      for (TomlNode.TomlEntry limit : table.getEntries("budget", Budget.KEYS)) {
        List<TomlNode> values = limit.node().getItemsOrSelf();
        for (TomlNode value : values) {
          Map<String, Double> limits = Map.of(limit.name(), value.asDouble());
          value.computeAt(() -> Budget.fromMap(limits));
        }
        limitsByName.put(limit.name(), values.stream().map(TomlNode::asDouble).toList());
      }
      budgets.addAll(table.computeAt(() -> Budgets.combineLimits(limitsByName)));
    }
    return budgets.isEmpty() ? DEFAULT.budgets : List.copyOf(budgets);
  }

  private static List<TestSpec> readTests(
      TomlNode node, Trainer trainer, List<ScenarioSpec> trainingScenarios, Path baseDirectory) {
    var tests = new ArrayList<TestSpec>();
    for (TomlNode table : node.getItemsOrSelf()) {
      table.requireKnownKeys("actual", "scenario");
      if (table.getEntries().isEmpty()) {
        throw table.createError(StudyError.EMPTY_TEST);
      }

      List<ScenarioSpec> scenarios =
          table
              .findChild("scenario")
              .map(list -> readScenarios(list, trainer, baseDirectory))
              .orElse(List.of());
      List<Map<String, Double>> parameterSets =
          table
              .findChild("actual")
              .map(actual ->
                  readParameterSets(
                      actual, trainer, scenarios.isEmpty() ? trainingScenarios : scenarios))
              .orElse(List.of());
      if (tests.size() + (long) parameterSets.size() * scenarios.size() > MAX_PLANT_COUNT) {
        throw table.createError(StudyError.INVALID_PLANT_COUNT, MAX_PLANT_COUNT);
      }
      tests.addAll(TestSpec.combine(parameterSets, scenarios));
    }
    return tests;
  }
}
