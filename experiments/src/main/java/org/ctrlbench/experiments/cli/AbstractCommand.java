package org.ctrlbench.experiments.cli;

import java.io.PrintWriter;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.ctrlbench.models.Json;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/// The options and output streams of every command. Results go to standard output, and progress and
/// warnings to standard error.
@Command(sortOptions = false, abbreviateSynopsis = true)
abstract class AbstractCommand implements Callable<Integer> {
  @Spec private @Nullable CommandSpec spec;

  @Option(names = "--json", order = 90, description = "Print the result as one JSON object.")
  private boolean printsJson;

  @Option(names = "--verbose", order = 91, description = "Print the stack trace of any error.")
  boolean isVerbose;

  @Option(
      names = {"-h", "--help"},
      order = 92,
      usageHelp = true,
      description = "Print this help.")
  boolean isHelpRequested;

  /// Prints `jsonValue` with `--json`, and otherwise the text of `textFormatter`.
  final void printResult(Object jsonValue, Supplier<String> textFormatter) {
    getSpec()
        .commandLine()
        .getOut()
        .println(printsJson ? Json.formatIndented(jsonValue) : textFormatter.get().stripTrailing());
  }

  final void printWarning(String message) {
    getStderr().println(Ctrl.formatDiagnostic(message));
  }

  final PrintWriter getStderr() {
    return getSpec().commandLine().getErr();
  }

  final CommandSpec getSpec() {
    return Objects.requireNonNull(spec);
  }

  final Ctrl getApplication() {
    return (Ctrl) getSpec().root().userObject();
  }
}
