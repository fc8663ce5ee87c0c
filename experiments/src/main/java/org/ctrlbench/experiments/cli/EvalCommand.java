package org.ctrlbench.experiments.cli;

import java.nio.file.Path;
import java.util.List;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.experiments.cli.format.EvaluationFormatter;
import org.ctrlbench.experiments.cli.options.ExternalControllerOptions;
import org.ctrlbench.experiments.cli.options.InitialStatesOption;
import org.ctrlbench.experiments.cli.options.PlantOptions;
import org.ctrlbench.experiments.measurement.EvaluationReport;
import org.ctrlbench.experiments.measurement.EvaluationReport.NamedController;
import org.ctrlbench.experiments.measurement.EvaluationTarget;
import org.ctrlbench.experiments.remote.ExternalController;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.run.PlantSpec;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.score.Evaluator;
import org.ctrlbench.models.store.ModelFile;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/// `ctrl eval`.
@Command(
    name = "eval",
    description = "Score a saved model or an external controller against nominal LQR.",
    footer = {
      "",
      "The plant is the one that the model was trained on. --actual replaces its parameters, and --scenario its scenario.",
      "Example: ctrl eval ipa.ctrl --actual nu=0.9 --scenario input_delay=0.03"
    })
final class EvalCommand extends AbstractCommand {
  @Parameters(
      paramLabel = "MODEL|TASK",
      description =
          "A model file, a pretrained model such as hsv-cfvi, or the task for an external controller.")
  String sourceArgument = "";

  @Mixin InitialStatesOption initialStatesOption = new InitialStatesOption();

  @Option(
      names = "--draws",
      paramLabel = "N",
      description =
          "The noise draws from each start. Default: 256 over all starts, from 4 to 64 each.")
  @Nullable Integer drawCount;

  @Mixin ExternalControllerOptions controllerOptions = new ExternalControllerOptions();
  @Mixin PlantOptions plantOptions = new PlantOptions();

  /// The output for an external controller that could not be scored. The costs are always null.
  record FailureOutput(
      String task,
      String method,
      Status status,
      String message,
      @Nullable List<Double> costs,
      @Nullable Double meanCost) {}

  @Override
  public Integer call() {
    return controllerOptions.isEmpty() ? evaluateModel() : evaluateExternalController();
  }

  private int evaluateModel() {
    Model model = ModelFile.load(Path.of(sourceArgument));
    var trainer = new Trainer(model.task());
    PlantSpec trainingPlant = model.record().getPlant();
    var target =
        EvaluationTarget.of(trainer, plantOptions.parsePlant(trainer, trainingPlant), model);
    var controller =
        new NamedController(model.record().method(), model.policy(), trainingPlant.scenario());
    return printReport(model.task(), evaluateController(target, controller));
  }

  private int evaluateExternalController() {
    Task task = Tasks.load(sourceArgument);
    var trainer = new Trainer(task);
    PlantSpec plant = plantOptions.parsePlant(trainer);
    List<ExternalController> controllers = controllerOptions.loadControllers(trainer, plant);
    if (controllers.size() > 1) {
      throw new BadInputException(CommandError.MULTIPLE_CONTROLLERS, controllers.size());
    }
    ExternalController controller = controllers.getFirst();
    var target = EvaluationTarget.of(trainer, plant);
    try {
      return printReport(
          task,
          controller.applyToPolicy(policy ->
              evaluateController(
                  target, new NamedController(controller.getName(), policy, ScenarioSpec.EMPTY))));
    } catch (LearningFailure failure) {
      String message = String.valueOf(failure.getMessage());
      printResult(
          new FailureOutput(
              task.name(), controller.getName(), failure.getStatus(), message, null, null),
          () -> "The controller failed, and has no score.");
      printWarning(OptionHints.appendHint(message, failure.getCode()));
      return ExitCode.FAILURE;
    }
  }

  private EvaluationReport evaluateController(EvaluationTarget target, NamedController controller) {
    Evaluator evaluator = target.createEvaluator(plantOptions.getThreadCount());
    return EvaluationReport.of(
        target,
        drawCount == null ? evaluator : evaluator.withDrawCount(drawCount),
        controller,
        initialStatesOption.parseStates(target.getTask()));
  }

  private int printReport(Task task, EvaluationReport report) {
    printResult(report, () -> EvaluationFormatter.formatEvaluation(task, report));
    if (report.message().isEmpty()) {
      return ExitCode.SUCCESS;
    }
    printWarning(report.message());
    return ExitCode.FAILURE;
  }
}
