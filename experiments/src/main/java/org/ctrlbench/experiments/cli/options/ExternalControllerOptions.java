package org.ctrlbench.experiments.cli.options;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.experiments.protocol.ServedPlant;
import org.ctrlbench.experiments.remote.ExpressionController;
import org.ctrlbench.experiments.remote.ExternalController;
import org.ctrlbench.experiments.remote.StatefulSubprocessController;
import org.ctrlbench.experiments.remote.SubprocessController;
import org.ctrlbench.models.method.Methods;
import org.ctrlbench.models.method.Require;
import org.ctrlbench.models.run.PlantSpec;
import org.ctrlbench.models.run.Trainer;
import picocli.CommandLine.Option;

/// The options that add controllers which CtrlBench did not train.
public final class ExternalControllerOptions {
  @Option(
      names = "--controller",
      order = 20,
      paramLabel = "FILE",
      description = "A controller written as expressions in a TOML file.")
  List<Path> files = new ArrayList<>();

  @Option(
      names = "--program",
      order = 21,
      paramLabel = "COMMAND",
      description = "A controller program that communicates over standard input and output.")
  List<String> commands = new ArrayList<>();

  @Option(
      names = "--timeout",
      order = 22,
      paramLabel = "SECONDS",
      description = "The timeout for a program's response to one batch. Default: 20.")
  double timeoutSeconds = 20;

  @Option(
      names = "--stateful",
      order = 23,
      description = "Call each program once per sample, with an id for each trajectory.")
  boolean isStateful;

  public boolean isEmpty() {
    return files.isEmpty() && commands.isEmpty();
  }

  public List<Path> getFiles() {
    return List.copyOf(files);
  }

  /// Reads the controller files. A program is started only when its controller is evaluated.
  ///
  /// @param plant supplies the sample time and the sensors of a stateful program
  public List<ExternalController> loadControllers(Trainer trainer, PlantSpec plant) {
    if (isStateful && commands.isEmpty()) {
      throw new BadInputException(OptionError.STATEFUL_WITHOUT_PROGRAM);
    }
    Require.between("--timeout", timeoutSeconds, 0.001, 1e6);
    Duration timeout = Duration.ofMillis(Math.round(1000 * timeoutSeconds));
    var controllers = new ArrayList<ExternalController>();
    for (Path file : files) {
      controllers.add(new ExpressionController(trainer.getTask(), file));
    }
    for (String command : commands) {
      controllers.add(
          isStateful
              ? new StatefulSubprocessController(
                  trainer.getTask(),
                  ServedPlant.resolveSampledScenario(trainer, plant),
                  command,
                  timeout,
                  "--timeout")
              : new SubprocessController(trainer.getProblem(), command, timeout, "--timeout"));
    }
    var usedNames = new HashSet<>(Methods.listNames());
    for (ExternalController controller : controllers) {
      if (controller.getName().isBlank() || !usedNames.add(controller.getName())) {
        throw new BadInputException(OptionError.INVALID_CONTROLLER_NAME, controller.getName());
      }
    }
    return controllers;
  }
}
