package org.ctrlbench.experiments.cli;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.Function;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.experiments.cli.format.LogReportFormatter;
import org.ctrlbench.experiments.cli.options.ExternalControllerOptions;
import org.ctrlbench.experiments.cli.options.InitialStatesOption;
import org.ctrlbench.experiments.cli.options.LearnerOptions;
import org.ctrlbench.experiments.cli.options.LogOptions;
import org.ctrlbench.experiments.cli.options.OptionError;
import org.ctrlbench.experiments.cli.options.OutputPaths;
import org.ctrlbench.experiments.cli.options.SettingOptions;
import org.ctrlbench.experiments.identification.IdentificationOutput;
import org.ctrlbench.experiments.identification.LogComparison;
import org.ctrlbench.experiments.remote.ExternalController;
import org.ctrlbench.experiments.remote.ExternalLearner;
import org.ctrlbench.experiments.study.MeasurementSpec;
import org.ctrlbench.experiments.study.Study;
import org.ctrlbench.experiments.study.StudyTask;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.experiments.trial.StudyContext;
import org.ctrlbench.models.logged.LogSettings;
import org.ctrlbench.models.method.Method;
import org.ctrlbench.models.method.Methods;
import org.ctrlbench.models.method.Require;
import org.ctrlbench.models.run.AnalyzedLogs;
import org.ctrlbench.models.run.LogTrainer;
import org.ctrlbench.models.run.PlantSpec;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Trainer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/// `ctrl compare`: a study with one task and no study file.
@Command(
    name = "compare",
    description = "Train several methods on a task, and rank them by cost.",
    footer = {"", "Example: ctrl compare hsv --methods lqr,ipa,cfvi --actual nu=0.75"})
final class CompareCommand extends AbstractStudyCommand {
  @Parameters(paramLabel = "TASK", description = "A built-in name or the path of a task file.")
  String taskArgument = "";

  @Option(
      names = "--methods",
      split = ",",
      paramLabel = "M",
      description =
          "Default: the standard methods, which depend on whether the actual plant differs from the model. With --data, lqr and all that learn from logs.")
  List<String> methodArguments = new ArrayList<>();

  @Option(
      names = "--seeds",
      paramLabel = "N",
      description = "Train with seeds 0 to N-1. Default: 1.")
  int seedCount = 1;

  @Mixin LogOptions logOptions = new LogOptions();
  @Mixin InitialStatesOption initialStatesOption = new InitialStatesOption();
  @Mixin ExternalControllerOptions controllerOptions = new ExternalControllerOptions();
  @Mixin LearnerOptions learnerOptions = new LearnerOptions();
  @Mixin SettingOptions settingOptions = new SettingOptions();

  @Override
  public Integer call() {
    Require.between("--seeds", seedCount, 1, 10_000);
    Task task = Tasks.load(taskArgument);
    var trainer = new Trainer(task);
    var studyTask =
        StudyTask.of(task, initialStatesOption.parseStates(task), MeasurementSpec.STANDARD);
    LogSettings logSettings = settingOptions.extractLogSettings(logOptions.hasLogs());
    PlantSpec plant = conditionOptions.getPlantOptions().parsePlant(trainer);
    if (logOptions.hasLogs()) {
      return compareOnLogs(trainer, studyTask, plant, logSettings);
    }
    List<String> defaultMethods =
        Methods.loadAll().stream()
            .filter(method -> method.getDefaultSelection().isSelected(trainer.hasModelError(plant)))
            .map(Method::name)
            .toList();
    return runComparison(
        createContext(
            trainer, plant, defaultMethods, trials -> Study.ofComparison(studyTask, trials)));
  }

  /// Identifies the plant once, and compares the methods on it.
  ///
  /// @param knownPlant the sample time and the sensors of the options
  private int compareOnLogs(
      Trainer trainer, StudyTask studyTask, PlantSpec knownPlant, LogSettings logSettings) {
    if (conditionOptions.getPlantOptions().hasActualParameters()) {
      throw new BadInputException(CommandError.SIMULATION_OPTION_WITH_LOG, "--actual");
    }
    if (conditionOptions.hasBudget()) {
      throw new BadInputException(CommandError.BUDGET_WITH_LOG);
    }
    if (!learnerOptions.isEmpty()) {
      throw new BadInputException(CommandError.OPTION_WITH_LEARNER, "--data");
    }
    Task task = trainer.getTask();
    List<String> defaultMethods = LogComparison.listDefaultMethods(trainer, knownPlant);
    // An invalid method or setting is rejected before the identification, which takes seconds.
    var _ = createRequests(trainer, knownPlant, getMethodNames(defaultMethods, List.of()));
    AnalyzedLogs logs =
        new LogTrainer(trainer, logSettings).analyzeLogs(knownPlant, logOptions.getFiles());
    if (logs.findFailure().isPresent()) {
      var output = IdentificationOutput.of(task, logs, null, null);
      printResult(output, () -> LogReportFormatter.formatAnalysis(task, logs));
      printWarning(output.status() + ": " + output.message());
      return ExitCode.FAILURE;
    }
    var comparison = new LogComparison(task, logOptions.getFiles(), logs);
    StudyContext context =
        createContext(
            trainer,
            comparison.createPlant(),
            defaultMethods,
            trials -> comparison.createStudy(studyTask, trials));
    Study study = context.getStudy();
    study.notes().forEach(getStderr()::println);
    return runComparison(
        context
            .withStudy(
                study.withTrials(
                    study.trials().stream().map(LogComparison::keepPlantInTest).toList()))
            .withAnalyzedLogs(task.name(), logs));
  }

  private int runComparison(StudyContext context) {
    return runStudy(
        context,
        new InputFiles()
            .addTask(taskArgument)
            .addFiles(controllerOptions.getFiles())
            .addFiles(logOptions.getFiles()),
        OutputPaths.findUnusedPath(
            RESULTS_DIRECTORY, context.getStudy().tasks().getFirst().name(), ""));
  }

  /// Creates the trials of the methods, the learners and the controllers on `plant`.
  private StudyContext createContext(
      Trainer trainer,
      PlantSpec plant,
      List<String> defaultMethods,
      Function<List<TrialSpec>, Study> studyFactory) {
    Task task = trainer.getTask();
    List<ExternalLearner> learners = learnerOptions.loadLearners();
    List<String> learnerNames = learners.stream().map(ExternalLearner::getName).toList();
    var trials = new ArrayList<TrialSpec>();
    for (Request request :
        createRequests(trainer, plant, getMethodNames(defaultMethods, learnerNames))) {
      for (int seed = 0; seed < seedCount; seed++) {
        trials.add(TrialSpec.of(task.name(), request.withSeed(seed)));
      }
    }
    for (String name : learnerNames) {
      for (int seed = 0; seed < seedCount; seed++) {
        trials.add(
            TrialSpec.ofLearner(task.name(), Request.of(name).withPlant(plant).withSeed(seed)));
      }
    }
    List<ExternalController> controllers = controllerOptions.loadControllers(trainer, plant);
    if (!controllers.isEmpty() && studyOptions.parseShard().isPresent()) {
      throw new BadInputException(CommandError.SHARD_WITH_EXTERNAL_CONTROLLER);
    }
    for (ExternalController controller : controllers) {
      if (learnerNames.contains(controller.getName())) {
        throw new BadInputException(OptionError.INVALID_CONTROLLER_NAME, controller.getName());
      }
      trials.add(TrialSpec.ofExternalController(task.name(), controller.getName(), plant));
    }
    return conditionOptions.applyToComparison(
        new StudyContext(studyFactory.apply(trials), controllers, learners));
  }

  private List<Request> createRequests(Trainer trainer, PlantSpec plant, List<String> methodNames) {
    List<Request> requests =
        settingOptions.createRequests(
            trainer, methodNames, plant, conditionOptions.getPlantOptions().getThreadCount());
    // Resolves the settings, so that an invalid one is rejected before any trial runs.
    requests.forEach(trainer::trial);
    return requests;
  }

  /// A learner always runs, whether or not `--methods` lists it.
  private List<String> getMethodNames(List<String> defaultMethods, List<String> learnerNames) {
    return methodArguments.isEmpty()
        ? defaultMethods
        : methodArguments.stream()
            .filter(name -> learnerNames.stream().noneMatch(name.strip()::equalsIgnoreCase))
            .map(name -> name.strip().toLowerCase(Locale.ROOT))
            .distinct()
            .toList();
  }
}
