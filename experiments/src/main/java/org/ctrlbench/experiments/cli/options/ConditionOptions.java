package org.ctrlbench.experiments.cli.options;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.experiments.study.Study;
import org.ctrlbench.experiments.study.StudyError;
import org.ctrlbench.experiments.study.TestSpec;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.experiments.trial.StudyContext;
import org.ctrlbench.models.method.Device;
import org.ctrlbench.models.run.PlantSpec;
import picocli.CommandLine.Mixin;

/// The options that set the plant, the budgets, the tests and the device of every trial of a study.
public final class ConditionOptions {
  @Mixin PlantOptions plantOptions = new PlantOptions();
  @Mixin TrainingOptions trainingOptions = new TrainingOptions();
  @Mixin TestOptions testOptions = new TestOptions();

  public PlantOptions getPlantOptions() {
    return plantOptions;
  }

  public boolean hasBudget() {
    return trainingOptions.hasBudget();
  }

  /// Returns the files that the options name.
  public List<Path> getFiles() {
    return Stream.concat(plantOptions.getFiles().stream(), testOptions.getFiles().stream())
        .toList();
  }

  /// Returns the context of a study that has the options' parameters, scenario keys and tests in
  /// addition to its own. `--budget` replaces the study's budgets, and `ideal` its scenarios.
  ///
  /// @throws BadInputException if the study already sets one of the parameters or scenario keys
  public StudyContext applyToStudy(StudyContext context) {
    var overrides =
        new PlantSpec(plantOptions.parseActualParameters(), plantOptions.parseScenario());
    return applyOptions(context, overrides);
  }

  /// Like [#applyToStudy], for trials that already have the plant of [#getPlantOptions].
  public StudyContext applyToComparison(StudyContext context) {
    return applyOptions(context, PlantSpec.NOMINAL);
  }

  private StudyContext applyOptions(StudyContext context, PlantSpec overrides) {
    List<Budget> budgets = trainingOptions.parseBudgets();
    Device device = trainingOptions.parseDevice();
    List<TestSpec> tests = testOptions.parseTests();
    var checkedPlants = new HashSet<List<Object>>();
    // An override may make two trials equal, so they are identified by value.
    var trials = new LinkedHashMap<List<Object>, TrialSpec>();
    for (TrialSpec original : context.getStudy().trials()) {
      PlantSpec plant = mergePlants(original, overrides);
      for (Budget budget : trainingOptions.hasBudget() ? budgets : List.of(original.budget())) {
        TrialSpec trial =
            original.withRequest(
                request -> request.withPlant(plant).withBudget(budget).withDevice(device));
        // A test of the study follows an override of any component that it does not replace.
        List<TestSpec> trialTests =
            original.test() == null
                ? tests
                : List.of(
                    TestSpec.ofDifference(original.getTrainingPlant(), original.getScoredPlant()));
        for (TrialSpec expanded : trial.withTest(null).expandTests(trialTests)) {
          if (!expanded.getScoredPlant().equals(original.getScoredPlant())
              && checkedPlants.add(List.of(expanded.task(), expanded.getScoredPlant()))) {
            String prefix = expanded.test() == null ? "--" : "--test-";
            OptionValues.checkPlant(
                context.getTrainer(expanded.task()),
                expanded.getScoredPlant(),
                prefix + "actual",
                prefix + "scenario");
          }
          trials.putIfAbsent(
              List.of(
                  expanded.getLabel(),
                  expanded.getConditions(),
                  expanded.seed(),
                  Arrays.toString(expanded.initialState())),
              expanded);
        }
        if (trials.size() > Study.MAX_TRIAL_COUNT) {
          throw new BadInputException(StudyError.TOO_MANY_TRIALS, Study.MAX_TRIAL_COUNT);
        }
      }
    }
    return context.withStudy(context.getStudy().withTrials(List.copyOf(trials.values())));
  }

  private static PlantSpec mergePlants(TrialSpec trial, PlantSpec overrides) {
    var actual = new TreeMap<>(trial.actual());
    overrides
        .actual()
        .forEach((name, value) -> {
          if (actual.put(name, value) != null) {
            throw new BadInputException(StudyError.PARAMETER_ALREADY_SET, name, trial.task());
          }
        });
    for (String key : overrides.scenario().toMap().keySet()) {
      if (!overrides.scenario().isIdeal() && trial.scenario().toMap().containsKey(key)) {
        throw new BadInputException(StudyError.SCENARIO_KEY_ALREADY_SET, key, trial.task());
      }
    }
    return new PlantSpec(actual, trial.scenario().withOverrides(overrides.scenario()));
  }
}
