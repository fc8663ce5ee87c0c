package org.ctrlbench.experiments.cli;

import java.io.PrintWriter;
import java.io.Writer;
import java.nio.file.Path;

/// The training run from which `bin/ctrl` creates the JVM's AOT cache: the commands whose run time
/// is mostly start-up.
///
/// It must not train or evaluate a network, which loads the Vector API module at run time. The
/// cache of such a run is rejected by a JVM that starts without that module.
final class AotTrainingMain {
  private AotTrainingMain() {}

  /// Runs the commands, with `arguments[0]` as the directory for their output files.
  static void main(String[] arguments) {
    String modelFile = Path.of(arguments[0], "model.ctrl").toString();
    String sourceFile = Path.of(arguments[0], "control.c").toString();
    runCommand("--help");
    runCommand("list");
    runCommand("show", "hsv");
    runCommand("train", "hsv", "--method", "ipa", "--out", modelFile);
    runCommand("eval", modelFile);
    runCommand("export", modelFile, "--to", "c", "--out", sourceFile);
  }

  private static void runCommand(String... arguments) {
    var discardedOutput = new PrintWriter(Writer.nullWriter());
    int exitStatus = Ctrl.runCommand(discardedOutput, discardedOutput, arguments);
    if (exitStatus != 0) {
      throw new IllegalStateException(
          "ctrl %s exited with status %d".formatted(String.join(" ", arguments), exitStatus));
    }
  }
}
