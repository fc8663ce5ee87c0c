package org.ctrlbench.experiments.cli;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.experiments.cli.format.ProgressBar;
import org.ctrlbench.experiments.cli.format.RunRecordFormatter;
import org.ctrlbench.experiments.cli.options.LearnerOptions;
import org.ctrlbench.experiments.cli.options.LogOptions;
import org.ctrlbench.experiments.cli.options.OptionValues;
import org.ctrlbench.experiments.cli.options.OutputPaths;
import org.ctrlbench.experiments.cli.options.PlantOptions;
import org.ctrlbench.experiments.cli.options.SettingOptions;
import org.ctrlbench.experiments.cli.options.TrainingOptions;
import org.ctrlbench.experiments.remote.ExternalLearner;
import org.ctrlbench.experiments.study.MeasurementSpec;
import org.ctrlbench.experiments.study.Study;
import org.ctrlbench.experiments.study.StudyTask;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.experiments.trial.Shard;
import org.ctrlbench.experiments.trial.StudyContext;
import org.ctrlbench.experiments.trial.StudyManifest;
import org.ctrlbench.experiments.trial.TrialRecord;
import org.ctrlbench.experiments.trial.TrialRunner;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.logged.LogSettings;
import org.ctrlbench.models.method.Methods;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.method.ProgressListener;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.run.LogTrainer;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Run;
import org.ctrlbench.models.run.RunRecord;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.run.Trial;
import org.ctrlbench.models.run.WarmTimer;
import org.ctrlbench.models.store.AtomicFile;
import org.ctrlbench.models.store.CheckpointFile;
import org.ctrlbench.models.store.ModelFile;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import tools.jackson.databind.node.ObjectNode;

/// `ctrl train`.
@Command(
    name = "train",
    description = "Train one method on a task, check the controller and save it.",
    footer = {
      "",
      "An interrupted run of cfvi or rfvi resumes from its checkpoint when the command is repeated.",
      "Example: ctrl train hsv --method ipa --actual nu=0.75 --out ipa.ctrl"
    })
final class TrainCommand extends AbstractCommand {
  @Parameters(paramLabel = "TASK", description = "A built-in name or the path of a task file.")
  String taskArgument = "";

  @Option(
      names = "--method",
      paramLabel = "M",
      description = "See ctrl list. Required, unless --learner is given.")
  String methodName = "";

  @Option(names = "--out", paramLabel = "MODEL", description = "Default: a new TASK-M.ctrl.")
  @Nullable Path outputFile;

  @Option(
      names = "--overwrite",
      description =
          "Replace the output file. By default only an ok result of the same request replaces a model.")
  boolean overwrites;

  @Option(
      names = "--from",
      paramLabel = "X0",
      description = "The physical initial state of the first episode, as in -1,0.5.")
  @Nullable String initialStateArgument;

  @Option(names = "--seed", paramLabel = "N", description = "Default: 0.")
  long seed;

  @Mixin LogOptions logOptions = new LogOptions();
  @Mixin LearnerOptions learnerOptions = new LearnerOptions();
  @Mixin SettingOptions settingOptions = new SettingOptions();
  @Mixin PlantOptions plantOptions = new PlantOptions();
  @Mixin TrainingOptions trainingOptions = new TrainingOptions();

  @Override
  public Integer call() {
    List<ExternalLearner> learners = learnerOptions.loadLearners();
    if (learners.size() == 1 && List.of("", learners.getFirst().getName()).contains(methodName)) {
      return trainLearner(learners.getFirst());
    }
    if (methodName.isEmpty() || !learners.isEmpty()) {
      throw new BadInputException(
          CommandError.INVALID_USAGE,
          "Expected either --method or one --learner",
          getSpec().qualifiedName());
    }
    Task task = Tasks.load(taskArgument);
    var trainer = new Trainer(task);
    LogSettings logSettings = settingOptions.extractLogSettings(logOptions.hasLogs());
    Request request = createRequest(trainer);
    Trial trial = trainer.trial(request);
    var rule = new ModelReplacementRule(task, request, trial, logOptions.getFiles(), logSettings);
    Path file = outputFile != null ? outputFile : findDefaultFile(task, request);
    AtomicFile.requireWritable(file);
    new InputFiles()
        .addTask(taskArgument)
        .addFiles(logOptions.getFiles())
        .addFiles(plantOptions.getFiles())
        .addModelsInSettings(trial)
        .checkOutputFile(file);
    if (!overwrites) {
      rule.checkReplaceable(file);
    }

    Optional<CheckpointFile> checkpoint =
        !logOptions.hasLogs()
            ? Optional.of(new CheckpointFile(file, task, request, trial.settings()))
            : Optional.empty();
    Run run = trainController(trainer, request, logSettings, checkpoint);
    String modelPath = run.model().map(model -> saveModel(model, rule).toString()).orElse(null);
    RunRecord record = run.record();
    // After a crash, such as running out of memory, the next run can resume from the checkpoint.
    // A run that failed at a limit of the evaluator's solver has finished training.
    if (record.status() != Status.FAILED || modelPath != null) {
      checkpoint.ifPresent(CheckpointFile::discard);
    }

    if (isVerbose) {
      run.findCrashCause().ifPresent(crash -> crash.printStackTrace(getStderr()));
    }
    return printRecord(task, record, Json.toObjectNode(record), modelPath);
  }

  /// Runs `learner` as the only trial of a study, which is not stored.
  private int trainLearner(ExternalLearner learner) {
    rejectWithLearner("--data", logOptions.hasLogs());
    rejectWithLearner("--from", initialStateArgument != null);
    rejectWithLearner("--set", settingOptions.hasOverrides());
    rejectWithLearner("--preset", settingOptions.parsePreset().equals(Optional.of(Preset.PAPER)));
    Task task = Tasks.load(taskArgument);
    Request request =
        trainingOptions.applyToRequest(
            Request.of(learner.getName())
                .withPlant(plantOptions.parsePlant(new Trainer(task)))
                .withSeed(seed));
    Study study =
        Study.ofComparison(
            StudyTask.of(task, List.of(), MeasurementSpec.STANDARD),
            List.of(TrialSpec.ofLearner(task.name(), request)));
    var context = new StudyContext(study, List.of(), List.of(learner));
    if (outputFile != null) {
      printWarning(
          "%s is not written: a learner's policy stays in its own process.".formatted(outputFile));
    }
    TrialRecord trial =
        new TrialRunner(
                context,
                plantOptions.getThreadCount(),
                false,
                Optional.empty(),
                ProgressListener.SILENT)
            .runNextTrial(StudyManifest.of(context).createJobs(Shard.ALL).getFirst())
            .record();
    ObjectNode json = Json.toObjectNode(trial.run()).set("curve", Json.toTree(trial.curve()));
    return printRecord(task, trial.run(), json, null);
  }

  private static void rejectWithLearner(String option, boolean isGiven) {
    if (isGiven) {
      throw new BadInputException(CommandError.OPTION_WITH_LEARNER, option);
    }
  }

  /// Prints the result, and returns the exit status.
  private int printRecord(
      Task task, RunRecord record, ObjectNode json, @Nullable String modelPath) {
    printResult(
        json.put("model", modelPath),
        () -> RunRecordFormatter.formatRecord(task, record, modelPath));
    if (record.status() == Status.OK) {
      return ExitCode.SUCCESS;
    }
    printWarning(record.status() + ": " + record.message());
    return ExitCode.FAILURE;
  }

  private Request createRequest(Trainer trainer) {
    if (logOptions.hasLogs()
        && (plantOptions.hasActualParameters() || initialStateArgument != null)) {
      throw new BadInputException(
          CommandError.SIMULATION_OPTION_WITH_LOG,
          plantOptions.hasActualParameters() ? "--actual" : "--from");
    }
    if (logOptions.hasLogs() && trainingOptions.hasBudget()) {
      throw new BadInputException(CommandError.BUDGET_WITH_LOG);
    }
    Request request =
        trainingOptions.applyToRequest(
            settingOptions.createRequest(trainer, methodName, plantOptions).withSeed(seed));
    return initialStateArgument == null
        ? request
        : request.withInitialState(
            OptionValues.parseState(trainer.getTask(), initialStateArgument));
  }

  /// @param checkpoint present for a simulated plant; learning from logs has no checkpoints
  private Run trainController(
      Trainer trainer,
      Request request,
      LogSettings logSettings,
      Optional<CheckpointFile> checkpoint) {
    checkpoint
        .map(CheckpointFile::getPath)
        .filter(Files::exists)
        .ifPresent(path -> getStderr().println("Resuming from " + path));
    try (var progressBar = new ProgressBar(getStderr())) {
      progressBar.beginStage("Training " + request.method() + " on " + trainer.getTask().name());
      return checkpoint.isEmpty()
          ? new LogTrainer(trainer, logSettings).train(request, logOptions.getFiles(), progressBar)
          : trainer
              .withProgress(progressBar)
              .withWarmTiming(WarmTimer.QUICK)
              .train(Methods.named(request.method()), request, checkpoint.get());
    }
  }

  /// Selects the path again, since another process may have written to it during training.
  private Path saveModel(Model model, ModelReplacementRule rule) {
    Path file;
    if (outputFile == null) {
      file = findDefaultFile(rule.task(), rule.request());
    } else {
      file = overwrites ? outputFile : rule.selectFile(outputFile, model.record());
    }
    ModelFile.save(model, file);
    if (outputFile != null && !file.equals(outputFile)) {
      printWarning(
          "%s was not replaced: without --overwrite, only an ok result of the same request replaces a model. This result is saved as %s."
              .formatted(outputFile, file));
    }
    return file;
  }

  private static Path findDefaultFile(Task task, Request request) {
    return OutputPaths.findUnusedPath(
        Path.of(""), task.name() + "-" + request.method(), ModelFile.EXTENSION);
  }
}
