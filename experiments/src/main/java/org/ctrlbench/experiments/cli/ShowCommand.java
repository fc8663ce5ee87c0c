package org.ctrlbench.experiments.cli;

import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.experiments.cli.format.TaskSummary;
import org.ctrlbench.experiments.cli.format.TaskSummaryFormatter;
import org.ctrlbench.experiments.cli.options.PlantOptions;
import org.ctrlbench.experiments.cli.options.SettingOptions;
import org.ctrlbench.experiments.study.SettingsTomlWriter;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.run.Trial;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/// `ctrl show`.
@Command(
    name = "show",
    description = "Show a task's equations, trim, linearization, poles and LQR.",
    footer = {"", "Example: ctrl show hsv --actual nu=0.75"})
final class ShowCommand extends AbstractCommand {
  @Parameters(paramLabel = "TASK", description = "A built-in name or the path of a task file.")
  String taskArgument = "";

  @Option(
      names = "--method",
      paramLabel = "M",
      description = "Print this method's settings instead, as a TOML table for the task file.")
  @Nullable String methodName;

  @Mixin SettingOptions settingOptions = new SettingOptions();
  @Mixin PlantOptions plantOptions = new PlantOptions();

  @Override
  public Integer call() {
    Task task = Tasks.load(taskArgument);
    var trainer = new Trainer(task);
    TaskSummary summary = TaskSummary.of(trainer, plantOptions.parseActualParameters(task));
    if (methodName != null) {
      printSettings(
          trainer, settingOptions.createRequest(trainer, methodName, plantOptions), summary);
      return ExitCode.SUCCESS;
    }
    if (settingOptions.hasOverrides()) {
      throw new BadInputException(CommandError.OPTION_REQUIRES_METHOD, "--set");
    }
    // The preset has no effect on a task summary, but an unknown one is still an error.
    settingOptions.parsePreset();
    printResult(summary, () -> TaskSummaryFormatter.formatSummary(task, summary));
    return ExitCode.SUCCESS;
  }

  private void printSettings(Trainer trainer, Request request, TaskSummary summary) {
    Trial trial = trainer.trial(request);
    if (!trial.isApplicable()) {
      printWarning(
          "no settings were published for %s on this task. These select the published algorithm."
              .formatted(request.method()));
    }
    String tableName = request.preset().getSectionName() + "." + request.method();
    printResult(
        Json.toObjectNode(summary)
            .put("method", request.method())
            .set("settings", trial.settings()),
        () -> SettingsTomlWriter.formatTable(tableName, trial.settings()));
  }
}
