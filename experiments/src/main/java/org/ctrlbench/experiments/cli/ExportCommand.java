package org.ctrlbench.experiments.cli;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.experiments.cli.options.OptionValues;
import org.ctrlbench.experiments.cli.options.OutputPaths;
import org.ctrlbench.experiments.cli.options.PlantOptions;
import org.ctrlbench.export.ExportError;
import org.ctrlbench.export.SourceExporter;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.policy.SampledLaw;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.run.LqrComparison;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.score.SampledStabilityAnalyzer;
import org.ctrlbench.models.store.AtomicFile;
import org.ctrlbench.models.store.ModelFile;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/// `ctrl export`.
@Command(
    name = "export",
    description = "Write a model's controller, or a task's plant and cost, as one source file.",
    footer = {
      "",
      "Examples: ctrl export ipa.ctrl --to c --out control.c",
      "          ctrl export hsv --to python --actual nu=0.75"
    })
final class ExportCommand extends AbstractCommand {
  /// MATLAB's limit on a function name is 63 characters, which must include a numeric suffix.
  private static final int MAX_STEM_LENGTH = 56;

  @Parameters(
      paramLabel = "MODEL|TASK",
      description = "A model, a built-in task or a .toml task file.")
  String sourceArgument = "";

  @Option(
      names = "--to",
      required = true,
      paramLabel = "c|python|matlab",
      description = "The target language.")
  SourceExporter.TargetLanguage language = SourceExporter.TargetLanguage.C;

  @Option(
      names = "--out",
      paramLabel = "FILE",
      description = "Default: a new file named after --name, or after the task and the method.")
  @Nullable Path outputFile;

  @Option(
      names = "--name",
      paramLabel = "PREFIX",
      description =
          "Replaces the prefix 'control' in the exported names, so that two C files link together.")
  @Nullable String namePrefix;

  @Option(names = "--float", description = "Write C in single precision.")
  boolean isSinglePrecision;

  @Mixin PlantOptions plantOptions = new PlantOptions();

  /// @param maxSampleTime the longest stable one, in seconds; null for a task, if unbounded, or if
  ///   the controller has its own `sampleTime`
  /// @param sampleTime the one for which a controller with an estimator is designed, in seconds
  record ExportOutput(
      String file,
      @JsonProperty("longest_sample_time") @Nullable Double maxSampleTime,
      @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable Double sampleTime) {}

  @Override
  public Integer call() {
    if (isSinglePrecision && language != SourceExporter.TargetLanguage.C) {
      throw new BadInputException(
          ExportError.SINGLE_PRECISION_UNSUPPORTED, language.name().toLowerCase(Locale.ROOT));
    }
    if (plantOptions.hasScenario()) {
      throw new BadInputException(ExportError.SCENARIO_WITH_EXPORT);
    }
    if (OptionValues.isTaskArgument(sourceArgument)) {
      exportTask(Tasks.load(sourceArgument));
    } else {
      exportController(ModelFile.load(Path.of(sourceArgument)));
    }
    return ExitCode.SUCCESS;
  }

  private void exportTask(Task task) {
    Path file = selectOutputFile(task.name() + "_task");
    new InputFiles().addTask(sourceArgument).checkOutputFile(file);
    Map<String, Double> parameters = plantOptions.parseActualParameters(task);
    writeSource(
        file,
        isSinglePrecision
            ? SourceExporter.exportSinglePrecisionTask(task, parameters, getNamePrefix())
            : SourceExporter.exportTask(
                task, parameters, language, getStem(file), getNamePrefix()));
    printResult(new ExportOutput(file.toString(), null, null), () -> "Wrote %s.".formatted(file));
  }

  private void exportController(Model model) {
    if (plantOptions.hasActualParameters()) {
      throw new BadInputException(CommandError.ACTUAL_WITH_MODEL_EXPORT);
    }
    Path file = selectOutputFile(model.task().name() + "_" + model.record().method());
    new InputFiles().addModel(sourceArgument).checkOutputFile(file);
    writeSource(
        file,
        isSinglePrecision
            ? SourceExporter.exportSinglePrecisionController(model, getNamePrefix())
            : SourceExporter.exportController(model, language, getStem(file), getNamePrefix()));
    printSampleTime(model, file);
    if (model.record().status() != Status.OK) {
      printWarning("this controller failed the stability check: " + model.record().message());
    }
    Optional.ofNullable(model.record().lqr())
        .flatMap(LqrComparison::formatExcessCost)
        .ifPresent(this::printWarning);
  }

  private void printSampleTime(Model model, Path file) {
    if (model.policy().law() instanceof SampledLaw law) {
      double sampleTime = law.getSamplePeriodSeconds();
      printResult(
          new ExportOutput(file.toString(), null, sampleTime),
          () ->
              "Wrote %s.\nCall its step every %s s."
                  .formatted(file, NumberFormats.formatNumber(sampleTime, 9)));
      return;
    }
    double maxSampleTime =
        SampledStabilityAnalyzer.of(
                Problem.of(model.task()), model.createEvaluationModel(), model.policy())
            .findMaxStableSampleTime();
    printResult(
        new ExportOutput(
            file.toString(), Double.isFinite(maxSampleTime) ? maxSampleTime : null, null),
        () ->
            "Wrote %s.\nLongest stable sample time: %s"
                .formatted(file, SampledStabilityAnalyzer.formatSampleTimeLimit(maxSampleTime)));
  }

  /// The default stem is a valid Python module name and MATLAB function name.
  private Path selectOutputFile(String defaultName) {
    if (outputFile != null) {
      return outputFile;
    }
    String name = Objects.requireNonNullElse(namePrefix, defaultName);
    String identifier =
        name.replaceAll("[^A-Za-z0-9_]+", "_").replaceFirst("^(?![A-Za-z])", "ctrl_");
    String stem = identifier.substring(0, Math.min(identifier.length(), MAX_STEM_LENGTH));
    return OutputPaths.findUnusedPath(Path.of(""), stem, '_', language.getFileExtension());
  }

  private String getNamePrefix() {
    return Objects.requireNonNullElse(namePrefix, SourceExporter.DEFAULT_PREFIX);
  }

  private static String getStem(Path file) {
    return String.valueOf(file.getFileName()).replaceFirst("\\.[^.]*$", "");
  }

  private void writeSource(Path file, String sourceCode) {
    AtomicFile.requireWritable(file);
    if (Files.exists(file) && !SourceExporter.isUnmodifiedExport(file)) {
      throw new BadInputException(CommandError.NOT_AN_UNMODIFIED_EXPORT)
          .withLocation(ErrorLocation.ofFile(file));
    }
    AtomicFile.writeFile(file, sourceCode);
    if (language == SourceExporter.TargetLanguage.MATLAB
        && namePrefix != null
        && !namePrefix.equals(getStem(file))) {
      printWarning(
          "MATLAB calls a function by its file name, so this one is %s and not %s."
              .formatted(getStem(file), namePrefix));
    }
  }
}
