package org.ctrlbench.experiments.cli.options;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.experiments.study.CartesianProduct;
import org.ctrlbench.experiments.study.TestSpec;
import picocli.CommandLine.Option;

/// The options that score each trained controller on further plants.
public final class TestOptions {
  private static final int MAX_TEST_COUNT = 10_000;
  private static final Pattern ASSIGNMENT = Pattern.compile("(?s)\\s*([\\w.-]+)\\s*=.*");

  @Option(
      names = "--test-actual",
      order = 56,
      paramLabel = "PARAMETER=VALUE",
      description =
          "Also score the controllers with these parameters in place of --actual. Repeatable. Each further value of a parameter, as in nu=0.5,0.9, is a further plant.")
  List<String> actualArguments = new ArrayList<>();

  @Option(
      names = "--test-scenario",
      order = 57,
      paramLabel = "KEY=VALUE|FILE|ideal",
      description =
          "Also score the controllers in this scenario in place of --scenario. Repeatable. Each file, and each further value of a key, is a further scenario.")
  List<String> scenarioArguments = new ArrayList<>();

  /// Returns every combination of the test parameters and the test scenarios.
  public List<TestSpec> parseTests() {
    Map<String, List<Double>> parameters =
        OptionValues.parseAssignments("--test-actual", actualArguments, true);
    var assignmentsByKey = new LinkedHashMap<String, List<String>>();
    var scenarioLists = new ArrayList<List<String>>();
    for (String argument : scenarioArguments) {
      Matcher assignment = ASSIGNMENT.matcher(argument);
      if (assignment.matches()) {
        assignmentsByKey.computeIfAbsent(assignment.group(1), _ -> new ArrayList<>()).add(argument);
      } else {
        scenarioLists.add(List.of(argument));
      }
    }
    if (CartesianProduct.countCombinations(parameters)
            * (scenarioLists.size() + CartesianProduct.countCombinations(assignmentsByKey))
        > MAX_TEST_COUNT) {
      throw new BadInputException(OptionError.TOO_MANY_TESTS, MAX_TEST_COUNT);
    }
    if (!assignmentsByKey.isEmpty()) {
      CartesianProduct.expandValues(assignmentsByKey)
          .forEach(assignments -> scenarioLists.add(List.copyOf(assignments.values())));
    }
    return TestSpec.combine(
        parameters.isEmpty() ? List.of() : CartesianProduct.expandValues(parameters),
        scenarioLists.stream()
            .map(arguments ->
                BadInputException.at(
                    "--test-scenario", () -> ScenarioSpec.parse(arguments.toArray(String[]::new))))
            .toList());
  }

  /// Returns the scenario files and `plant` files that the options name.
  public List<Path> getFiles() {
    return OptionValues.findScenarioFiles(scenarioArguments);
  }
}
