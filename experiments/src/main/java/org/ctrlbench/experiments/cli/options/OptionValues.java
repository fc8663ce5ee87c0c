package org.ctrlbench.experiments.cli.options;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprParser;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.run.PlantSpec;
import org.ctrlbench.models.run.Trainer;

/// Parses option values. A number may be a constant expression, such as `pi/2`.

public final class OptionValues {
  private OptionValues() {}

  /// Parses the physical state of `--from`, written as `1,0.5`, `[1,0.5]` or `(1,0.5)`.
  public static double[] parseState(Task task, String argument) {
    String entries = argument.strip().replaceFirst("^\\[(.*)]$|^\\(([^()]*)\\)$", "$1$2");
    double[] state =
        Arrays.stream(entries.split(",", -1))
            .mapToDouble(entry -> parseNumber("--from", argument, entry))
            .toArray();
    return BadInputException.at(
        "--from",
        () -> {
          task.requireState(state);
          return state;
        });
  }

  public static Preset parsePreset(String argument) {
    return BadInputException.at("--preset", () -> Preset.parse(argument));
  }

  /// Where either is accepted, a built-in task name or a `.toml` file is a task, not a model.
  public static boolean isTaskArgument(String argument) {
    String name = argument.toLowerCase(Locale.ROOT);
    return Tasks.BUILT_IN.contains(name) || name.endsWith(".toml");
  }

  /// Parses arguments of the form `KEY=VALUE`. One argument may hold several assignments, separated
  /// by commas. A repeated key adds values.
  ///
  /// @param allowsLists whether one assignment may hold several values, separated by commas
  static Map<String, List<Double>> parseAssignments(
      String option, List<String> arguments, boolean allowsLists) {
    var valuesByKey = new LinkedHashMap<String, List<Double>>();
    for (String argument : arguments) {
      for (String assignment : argument.split(",(?=[^,=]*=)", -1)) {
        String[] parts = assignment.split("=", 2);
        if (parts.length != 2) {
          throw new BadInputException(OptionError.INVALID_ASSIGNMENT, option, assignment);
        }
        List<Double> values = valuesByKey.computeIfAbsent(parts[0].strip(), _ -> new ArrayList<>());
        // A comma within parentheses belongs to a function call.
        for (String text : parts[1].split(",(?![^(]*\\))", allowsLists ? -1 : 1)) {
          values.add(parseNumber(option, assignment, text));
        }
      }
    }
    return valuesByKey;
  }

  /// Checks `plant` against the task, and locates an error at the option that caused it.
  static void checkPlant(
      Trainer trainer, PlantSpec plant, String actualOption, String scenarioOption) {
    Scenario scenario = BadInputException.at(scenarioOption, () -> trainer.resolveScenario(plant));
    BadInputException.at(actualOption, () -> trainer.getTask().createActualModel(scenario));
  }

  /// Returns the existing files that scenario `arguments` name, as `FILE` or as `plant=FILE`.
  static List<Path> findScenarioFiles(List<String> arguments) {
    return arguments.stream()
        .map(argument -> new File(argument.strip().replaceFirst("(?i)^plant\\s*=\\s*", "")))
        .filter(File::isFile)
        .map(File::toPath)
        .toList();
  }

  /// Parses `text`, which is a part of the value `argument` of `option`.
  static double parseNumber(String option, String argument, String text) {
    try {
      // With no variables in scope, the parser folds every valid expression to a constant.
      return ((Expr.Constant) ExprParser.parseExpression(text, List.of())).value();
    } catch (BadInputException e) {
      throw new BadInputException(OptionError.INVALID_NUMBER, option, argument, text.strip())
          .withCause(e);
    }
  }
}
