package org.ctrlbench.experiments.cli.options;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.models.run.PlantSpec;
import org.ctrlbench.models.run.Trainer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/// The options of every command that simulates a plant: `--actual`, `--scenario`, `--sample-time`
/// and `--threads`.
public final class PlantOptions {
  @Option(
      names = "--actual",
      order = 50,
      paramLabel = "PARAMETER=VALUE",
      description =
          "Set a parameter of the actual plant, but not of the nominal model. Repeatable.")
  List<String> actualArguments = new ArrayList<>();

  @Option(
      names = "--scenario",
      order = 51,
      paramLabel = "KEY=VALUE|FILE|ideal",
      description =
          "Set a delay, noise or other scenario key of the actual plant, read the keys from a TOML file, or remove the task's scenario. Repeatable.")
  List<String> scenarioArguments = new ArrayList<>();

  @Option(
      names = "--sample-time",
      order = 52,
      paramLabel = "H",
      description = "Update the controller every H seconds. Short for --scenario sample_time=H.")
  @Nullable String sampleTimeArgument;

  @Mixin ThreadOption threadOption = new ThreadOption();

  public int getThreadCount() {
    return threadOption.getThreadCount();
  }

  public boolean hasActualParameters() {
    return !actualArguments.isEmpty();
  }

  /// Returns whether `--scenario` or `--sample-time` is given.
  public boolean hasScenario() {
    return !scenarioArguments.isEmpty() || sampleTimeArgument != null;
  }

  /// Returns the keys of `--scenario` and `--sample-time`, which are not yet checked against a
  /// task.
  public ScenarioSpec parseScenario() {
    return parseScenario(ScenarioSpec.EMPTY);
  }

  /// Parses the assignments of `--actual`, which are not yet checked against a task.
  public Map<String, Double> parseActualParameters() {
    var values = new TreeMap<String, Double>();
    OptionValues.parseAssignments("--actual", actualArguments, false)
        .forEach((name, list) -> {
          if (list.size() > 1) {
            throw new BadInputException(OptionError.DUPLICATE_PARAMETER, name);
          }
          values.put(name, list.getFirst());
        });
    return values;
  }

  /// Returns the assignments of `--actual` for the task's own equations.
  ///
  /// @throws BadInputException if a parameter is unknown, or if the resulting plant has no trim
  public Map<String, Double> parseActualParameters(Task task) {
    Map<String, Double> values = parseActualParameters();
    BadInputException.at("--actual", () -> task.createActualModel(values));
    return values;
  }

  /// Returns the plant that the options describe.
  ///
  /// @throws BadInputException if it does not fit the task of `trainer`
  public PlantSpec parsePlant(Trainer trainer) {
    return parsePlant(trainer, PlantSpec.NOMINAL);
  }

  /// Returns `defaults` with its parameters replaced by `--actual` and its scenario by
  /// `--scenario`, each if it is given. `--sample-time` alone changes only that key.
  ///
  /// @throws BadInputException if the result does not fit the task of `trainer`
  public PlantSpec parsePlant(Trainer trainer, PlantSpec defaults) {
    var plant =
        new PlantSpec(
            hasActualParameters() ? parseActualParameters() : defaults.actual(),
            parseScenario(defaults.scenario()));
    OptionValues.checkPlant(
        trainer,
        plant,
        "--actual",
        scenarioArguments.isEmpty() && sampleTimeArgument != null ? "--sample-time" : "--scenario");
    return plant;
  }

  private ScenarioSpec parseScenario(ScenarioSpec defaults) {
    ScenarioSpec scenario =
        scenarioArguments.isEmpty()
            ? defaults
            : BadInputException.at(
                "--scenario", () -> ScenarioSpec.parse(scenarioArguments.toArray(String[]::new)));
    if (sampleTimeArgument == null) {
      return scenario;
    }
    double seconds =
        OptionValues.parseNumber("--sample-time", sampleTimeArgument, sampleTimeArgument);
    return BadInputException.at(
        "--sample-time", () -> scenario.with(ScenarioSpec.SAMPLE_TIME, seconds));
  }

  /// Returns the scenario files and `plant` files that the options name.
  public List<Path> getFiles() {
    return OptionValues.findScenarioFiles(scenarioArguments);
  }
}
