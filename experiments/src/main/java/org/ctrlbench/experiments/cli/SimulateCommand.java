package org.ctrlbench.experiments.cli;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.log.InputInterpolation;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.log.LogWriter;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.experiments.cli.options.OptionValues;
import org.ctrlbench.experiments.cli.options.OutputPaths;
import org.ctrlbench.experiments.cli.options.PlantOptions;
import org.ctrlbench.experiments.cli.options.SettingOptions;
import org.ctrlbench.experiments.recording.LogGenerator;
import org.ctrlbench.models.estimation.OutputFeedback;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.policy.SampledLaw;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.problem.Scenarios;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.run.PlantSpec;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.run.Trial;
import org.ctrlbench.models.store.AtomicFile;
import org.ctrlbench.models.store.ModelFile;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/// `ctrl simulate`.
@Command(
    name = "simulate",
    description =
        "Simulate a model, or nominal LQR with a probing signal, and write the trajectory as a log.",
    footer = {
      "",
      "Example: ctrl simulate hsv --actual nu=0.75 --rate 50 --noise 0.01 --out flight.csv"
    })
final class SimulateCommand extends AbstractCommand {
  @Parameters(
      paramLabel = "TASK|MODEL",
      description = "A built-in task, a .toml task file, or a model.")
  String sourceArgument = "";

  @Option(names = "--out", paramLabel = "LOG", description = "Default: a new TASK-log.csv.")
  @Nullable Path outputFile;

  @Option(names = "--overwrite", description = "Replace the output file if it exists.")
  boolean overwrites;

  @Option(
      names = "--rate",
      paramLabel = "HZ",
      description =
          "The sample rate. Default: the scenario's, or ten rows per fastest time constant.")
  @Nullable Double sampleRateHz;

  @Option(
      names = "--seconds",
      paramLabel = "T",
      description =
          "The duration. Default: the horizon, or with a probe 40 times the slowest time constant.")
  @Nullable Double durationSeconds;

  @Option(
      names = "--noise",
      paramLabel = "SIGMA",
      description =
          "The standard deviation of Gaussian noise on the logged states, in design units.")
  double noiseStandardDeviation;

  @Option(
      names = "--hold",
      description = "Update the controller once per row, with a zero-order hold.")
  boolean holdsInput;

  @Option(
      names = "--probe",
      paramLabel = "FACTOR",
      description = "The scale of the probing signal. Default: 1 for a task, 0 for a model.")
  @Nullable Double probeScale;

  @Option(
      names = "--from",
      paramLabel = "X0",
      description =
          "The physical initial state. Default: the task's first start, or with a probe the trim.")
  @Nullable String initialStateArgument;

  @Option(
      names = "--method",
      paramLabel = "M",
      description = "Record the training episodes of this method instead.")
  @Nullable String methodName;

  @Option(names = "--seed", paramLabel = "N", description = "Default: 0.")
  long seed;

  @Mixin SettingOptions settingOptions = new SettingOptions();
  @Mixin PlantOptions plantOptions = new PlantOptions();

  /// @param message why the simulation terminated early; empty if it completed
  record SimulateOutput(
      String file,
      @JsonProperty("rows") int rowCount,
      @JsonProperty("rate") double sampleRateHz,
      String message) {}

  @Override
  public Integer call() {
    Optional<Model> model =
        OptionValues.isTaskArgument(sourceArgument)
            ? Optional.empty()
            : Optional.of(ModelFile.load(Path.of(sourceArgument)));
    Task task = model.map(Model::task).orElseGet(() -> Tasks.load(sourceArgument));
    var trainer = new Trainer(task);
    Optional<Trial> trial =
        Optional.ofNullable(methodName).map(name -> createTrial(trainer, name, model.isPresent()));
    var inputFiles = new InputFiles();
    model.ifPresentOrElse(
        _ -> inputFiles.addModel(sourceArgument), () -> inputFiles.addTask(sourceArgument));
    inputFiles.addFiles(plantOptions.getFiles());
    trial.ifPresent(inputFiles::addModelsInSettings);
    Path file = selectOutputFile(task, inputFiles);

    Scenario scenario = resolveScenario(trainer, model);
    LogGenerator generator = createGenerator(trainer, model, scenario);
    LogGenerator.GeneratedLog result =
        trial.isPresent()
            ? generator.recordTrainingEpisodes(trial.get())
            : generator.recordEpisode(createEpisodeSpec(trainer, model, scenario));
    Log log = result.log();
    String message = result.terminationMessage();
    if (log.getRowCount() == 0) {
      throw new BadInputException(CommandError.EMPTY_LOG, methodName, message);
    }
    AtomicFile.writeFile(file, writer -> LogWriter.writeCsv(log, task.equations(), writer));
    printResult(
        new SimulateOutput(file.toString(), log.getRowCount(), generator.sampleRateHz(), message),
        () ->
            "Wrote %s: %s at %s Hz."
                .formatted(
                    file,
                    MessageFormats.formatCount(log.getRowCount(), "row"),
                    NumberFormats.formatNumber(generator.sampleRateHz())));
    if (message.isEmpty()) {
      return ExitCode.SUCCESS;
    }
    printWarning("the simulation terminated early: " + message);
    return ExitCode.FAILURE;
  }

  private Path selectOutputFile(Task task, InputFiles inputFiles) {
    Path file =
        outputFile != null
            ? outputFile
            : OutputPaths.findUnusedPath(Path.of(""), task.name() + "-log", ".csv");
    AtomicFile.requireWritable(file);
    inputFiles.checkOutputFile(file);
    if (Files.exists(file) && !overwrites) {
      throw new BadInputException(CommandError.LOG_EXISTS).withLocation(ErrorLocation.ofFile(file));
    }
    return file;
  }

  /// Without `--actual` or `--scenario`, a model runs on the plant on which it was checked.
  private LogGenerator createGenerator(Trainer trainer, Optional<Model> model, Scenario scenario) {
    boolean usesIdentifiedModel =
        model.isPresent()
            && model.get().record().log() != null
            && !plantOptions.hasActualParameters()
            && plantOptions.parseScenario().findPlantFile().isEmpty();
    DesignModel plant =
        usesIdentifiedModel
            ? model.get().createEvaluationModel()
            : trainer.getTask().createActualModel(scenario);
    Problem problem = trainer.getProblem();
    double defaultRateHz =
        scenario.isSampled()
            ? 1 / scenario.getSampleTime()
            : LogGenerator.getDefaultSampleRate(problem);
    return new LogGenerator(
        problem,
        plant.getPlant(),
        plant.getFrame().getTrim(),
        usesIdentifiedModel
            ? scenario.without(ScenarioSpec.PLANT).withParameters(Map.of())
            : scenario,
        Objects.requireNonNullElse(sampleRateHz, NumberFormats.roundToDigits(defaultRateHz, 15)),
        noiseStandardDeviation,
        seed);
  }

  /// Unless a sample time is stated, it is that of the model's controller. Otherwise `--rate`
  /// replaces the default one.
  private Scenario resolveScenario(Trainer trainer, Optional<Model> model) {
    PlantSpec plant =
        plantOptions.parsePlant(
            trainer, model.map(m -> m.record().getPlant()).orElse(PlantSpec.NOMINAL));
    Scenario scenario = trainer.resolveScenario(plant);
    if (methodName != null || (scenario.isSampled() && !scenario.isSampleTimeDefault())) {
      return scenario;
    }
    if (model.isPresent() && model.get().policy().law() instanceof SampledLaw law) {
      return scenario.withSampleTime(law.getSamplePeriodSeconds());
    }
    // The controller for a declared lag is sampled.
    boolean isSampled =
        scenario.isSampled()
            || (model.isEmpty() && scenario.getDesignScenario().getActuatorTimeConstant() > 0);
    if (!isSampled) {
      return scenario;
    }
    // The generator reports an invalid rate.
    if (sampleRateHz == null || !(sampleRateHz > 0 && Double.isFinite(sampleRateHz))) {
      return scenario.withSampleTime(Scenarios.getDefaultSampleTime(trainer.getProblem().scales()));
    }
    double sampleTime = 1 / sampleRateHz;
    return BadInputException.at(
        "--rate",
        () ->
            trainer.resolveScenario(
                new PlantSpec(
                    plant.actual(), plant.scenario().with(ScenarioSpec.SAMPLE_TIME, sampleTime))));
  }

  private LogGenerator.LogEpisodeSpec createEpisodeSpec(
      Trainer trainer, Optional<Model> model, Scenario scenario) {
    if (settingOptions.hasOverrides()) {
      throw new BadInputException(CommandError.OPTION_REQUIRES_METHOD, "--set");
    }
    if (settingOptions.parsePreset().equals(Optional.of(Preset.PAPER))) {
      throw new BadInputException(CommandError.OPTION_REQUIRES_METHOD, "--preset");
    }
    Problem problem = trainer.getProblem();
    double scale = Objects.requireNonNullElse(probeScale, model.isPresent() ? 0.0 : 1.0);
    double[] defaultState =
        scale > 0 ? problem.frame().getTrim().x() : problem.scales().initialStates().getFirst();
    double defaultSeconds =
        scale > 0 ? LogGenerator.getDefaultDuration(problem) : problem.scales().horizon();
    return new LogGenerator.LogEpisodeSpec(
        model
            .map(Model::policy)
            .orElseGet(() ->
                OutputFeedback.design(
                    problem,
                    LogGenerator.createDefaultPolicy(problem),
                    scenario.getDesignScenario())),
        parseInitialState(trainer.getTask()).orElse(defaultState),
        Objects.requireNonNullElse(durationSeconds, defaultSeconds),
        scale,
        holdsInput ? InputInterpolation.HELD : InputInterpolation.SMOOTH);
  }

  /// The trial uses one thread, so that its episodes are recorded sequentially.
  private Trial createTrial(Trainer trainer, String method, boolean hasModel) {
    if (hasModel || holdsInput || probeScale != null || durationSeconds != null) {
      throw new BadInputException(CommandError.METHOD_WITH_EPISODE_OPTIONS);
    }
    Request request =
        settingOptions
            .createRequest(trainer, method, plantOptions)
            .withSeed(seed)
            .withThreadCount(1);
    return trainer.trial(
        parseInitialState(trainer.getTask()).map(request::withInitialState).orElse(request));
  }

  private Optional<double[]> parseInitialState(Task task) {
    return Optional.ofNullable(initialStateArgument)
        .map(text -> OptionValues.parseState(task, text));
  }
}
