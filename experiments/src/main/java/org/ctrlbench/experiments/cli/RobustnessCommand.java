package org.ctrlbench.experiments.cli;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.experiments.cli.format.ProgressBar;
import org.ctrlbench.experiments.cli.options.PlantOptions;
import org.ctrlbench.experiments.measurement.EvaluationTarget;
import org.ctrlbench.experiments.report.ReportWriter;
import org.ctrlbench.experiments.robustness.RobustnessAnalysis;
import org.ctrlbench.experiments.robustness.RobustnessAnalysis.ControllerGroup;
import org.ctrlbench.experiments.robustness.RobustnessReport;
import org.ctrlbench.experiments.robustness.RobustnessRow;
import org.ctrlbench.experiments.robustness.StudyRobustness;
import org.ctrlbench.experiments.storage.OutputDirectory;
import org.ctrlbench.experiments.storage.PlantResults;
import org.ctrlbench.experiments.study.RobustnessSpec;
import org.ctrlbench.experiments.table.Table;
import org.ctrlbench.experiments.trial.StudyContext;
import org.ctrlbench.experiments.trial.StudyListener;
import org.ctrlbench.experiments.trial.StudyManifest;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.run.PlantSpec;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.store.AtomicFile;
import org.ctrlbench.models.store.ModelFile;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/// `ctrl robustness`.
@Command(
    name = "robustness",
    description = "Find how much model error, noise, delay and disturbance controllers tolerate.",
    footer = {
      "",
      "Each model is perturbed from the plant that it was trained on, unless --actual or --scenario is given.",
      "Example: ctrl robustness ipa.ctrl pendulum-rfvi"
    })
final class RobustnessCommand extends AbstractCommand {
  private static final String RESULTS_FILE_NAME = "robustness.json";
  private static final int MAX_TABLE_WIDTH = 120;

  @Parameters(
      arity = "1..*",
      paramLabel = "MODEL|DIR",
      description = "Model files and pretrained models, or the output directory of one study.")
  List<Path> sources = new ArrayList<>();

  @Option(
      names = "--out",
      paramLabel = "DIR",
      description =
          "The directory for the report. Default: results/robustness-TASK, or DIR/robustness for a study.")
  @Nullable Path outputArgument;

  @Option(names = "--overwrite", description = "Replace other files of the same names there.")
  boolean overwrites;

  @Mixin PlantOptions plantOptions = new PlantOptions();

  /// The JSON output, and the content of `robustness.json`.
  record RobustnessOutput(
      @JsonProperty("folder") String outputDirectory,
      List<RobustnessRow> rows,
      List<String> notes) {}

  /// Models with the same key are perturbed from the same plant, and share a table.
  private record PlantKey(String taskName, String taskText, PlantSpec plant, String description) {}

  private record PlantModels(EvaluationTarget target, List<ControllerGroup> controllers) {}

  /// Runs the sweeps, once the output directory has been checked.
  @FunctionalInterface
  private interface Analysis {
    List<RobustnessReport> runSweeps(StudyListener listener);
  }

  @Override
  public Integer call() {
    var inputFiles = new InputFiles().addFiles(plantOptions.getFiles());
    if (sources.stream().anyMatch(Files::isDirectory)) {
      return analyzeStudy(inputFiles);
    }
    List<PlantModels> plants = loadModels(inputFiles);
    int threadCount = plantOptions.getThreadCount();
    String taskName = plants.getFirst().target().getTask().name();
    return runAnalysis(
        inputFiles,
        AbstractStudyCommand.RESULTS_DIRECTORY.resolve(
            "robustness-" + taskName.replaceAll("[^\\p{L}\\p{N}._-]", "_")),
        listener ->
            plants.stream()
                .map(plant ->
                    new RobustnessAnalysis(
                            plant.target(),
                            plant.target().formatPlantName(),
                            RobustnessSpec.DEFAULT,
                            plant.target().trainer().getProblem().scales().initialStates())
                        .analyzeGroups(plant.controllers(), threadCount, listener))
                .toList());
  }

  private int analyzeStudy(InputFiles inputFiles) {
    if (sources.size() > 1 || plantOptions.hasActualParameters() || plantOptions.hasScenario()) {
      throw new BadInputException(CommandError.STUDY_WITH_OTHER_SOURCES);
    }
    var directory = new OutputDirectory(sources.getFirst());
    StudyManifest manifest = directory.readManifest();
    int threadCount = plantOptions.getThreadCount();
    List<PlantResults> plants =
        PlantResults.loadAll(new StudyContext(manifest.study()), manifest, directory, threadCount);
    if (plants.stream().allMatch(plant -> plant.findGroupsWithPolicy(null).isEmpty())) {
      throw new BadInputException(CommandError.STUDY_WITHOUT_MODELS)
          .withLocation(ErrorLocation.ofFile(directory.path()));
    }
    return runAnalysis(
        inputFiles,
        directory.path().resolve("robustness"),
        listener -> StudyRobustness.analyzePlants(plants, threadCount, listener));
  }

  private List<PlantModels> loadModels(InputFiles inputFiles) {
    var plants = new LinkedHashMap<PlantKey, PlantModels>();
    Map<String, Long> countsByName =
        sources.stream()
            .distinct()
            .collect(Collectors.groupingBy(RobustnessCommand::getModelName, Collectors.counting()));
    for (Path source : sources.stream().distinct().toList()) {
      Model model = ModelFile.load(source);
      inputFiles.addModel(source.toString());
      var trainer = new Trainer(model.task());
      EvaluationTarget target =
          EvaluationTarget.of(
              trainer, plantOptions.parsePlant(trainer, model.record().getPlant()), model);
      String name = getModelName(source);
      String label = countsByName.getOrDefault(name, 0L) > 1 ? source.toString() : name;
      var key =
          new PlantKey(
              model.task().name(),
              model.task().source().text(),
              target.plant(),
              // Each model learned from logs has its own identified plant.
              target.identifiedModel().isPresent() ? label : "");
      plants
          .computeIfAbsent(key, _ -> new PlantModels(target, new ArrayList<>()))
          .controllers()
          .add(new ControllerGroup(label, model.record().method(), 1, List.of(model.policy())));
    }
    return List.copyOf(plants.values());
  }

  private static String getModelName(Path source) {
    return String.valueOf(source.getFileName())
        .replaceFirst(Pattern.quote(ModelFile.EXTENSION) + "$", "");
  }

  private int runAnalysis(InputFiles inputFiles, Path defaultDirectory, Analysis analysis) {
    Path directory = outputArgument == null ? defaultDirectory : outputArgument;
    PageDirectories.checkWritable(inputFiles, directory, RESULTS_FILE_NAME, overwrites);
    List<RobustnessReport> reports;
    try (var progressBar = new ProgressBar(getStderr())) {
      reports = analysis.runSweeps(progressBar);
    }
    var output =
        new RobustnessOutput(
            directory.toString(),
            reports.stream().flatMap(report -> report.rows().stream()).toList(),
            reports.stream().flatMap(report -> report.notes().stream()).toList());
    AtomicFile.writeFile(directory.resolve(RESULTS_FILE_NAME), Json.formatIndented(output));
    ReportWriter.writePage(
        reports.size() == 1
            ? "Robustness on " + reports.getFirst().plant()
            : RobustnessReport.TITLE,
        List.of(RobustnessReport.buildSection(reports)),
        RESULTS_FILE_NAME,
        directory,
        this::printWarning);
    printResult(
        output,
        () ->
            reports.stream()
                    .flatMap(
                        report -> report.buildTable().splitColumns(MAX_TABLE_WIDTH, "").stream())
                    .map(Table::toText)
                    .collect(Collectors.joining("\n"))
                + "\nReport: "
                + directory.resolve(ReportWriter.PAGE_FILE_NAME));
    return ExitCode.SUCCESS;
  }
}
