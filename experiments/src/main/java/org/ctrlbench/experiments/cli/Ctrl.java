package org.ctrlbench.experiments.cli;

import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.util.List;
import java.util.Optional;
import java.util.ServiceConfigurationError;
import java.util.function.Consumer;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.NameSuggester;
import org.ctrlbench.experiments.execution.JobExecutor;
import org.ctrlbench.experiments.remote.ChildProcess;
import org.ctrlbench.experiments.table.TextEscaper;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.method.LearningFailure;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/// The entry point of `ctrl`. It converts every error to a one-line message and an exit status.

@Command(
    name = "ctrl",
    description =
        "Trains continuous-time reinforcement-learning controllers and scores them with one evaluator.",
    subcommands = {
      ListCommand.class,
      NewCommand.class,
      ShowCommand.class,
      IdentifyCommand.class,
      TrainCommand.class,
      EvalCommand.class,
      RobustnessCommand.class,
      CompareCommand.class,
      RunCommand.class,
      ReproduceCommand.class,
      ReportCommand.class,
      ReplayCommand.class,
      SimulateCommand.class,
      ExportCommand.class,
      ServeCommand.class,
      CompletionCommand.class,
      CommandLine.HelpCommand.class
    },
    footer = {
      "",
      "Start with:  ctrl compare hsv --actual nu=0.75",
      "Exit status: 0 success, 1 no usable controller or a failed trial, 2 bad input or usage."
    })
public final class Ctrl {
  private static final int HELP_WIDTH = 100;

  private final List<String> arguments;
  private final PrintWriter stdout;
  private final PrintWriter stderr;
  private final Optional<JobExecutor> clusterExecutor;
  private final Consumer<BadInputException> errorListener;

  private Ctrl(
      List<String> arguments,
      PrintWriter stdout,
      PrintWriter stderr,
      Optional<JobExecutor> clusterExecutor,
      Consumer<BadInputException> errorListener) {
    this.arguments = arguments;
    this.stdout = stdout;
    this.stderr = stderr;
    this.clusterExecutor = clusterExecutor;
    this.errorListener = errorListener;
  }

  public static void main(String[] arguments) {
    if (System.getenv(ChildProcess.EXIT_ON_EOF_VARIABLE) != null) {
      Thread.ofPlatform().daemon().start(Ctrl::exitAtEndOfInput);
    }
    runAndExit(Optional.empty(), arguments);
  }

  /// The parent holds the other end of the pipe, which closes however the parent ends.
  private static void exitAtEndOfInput() {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
    } catch (IOException _) {
      // An unreadable input has ended too.
    }
    System.exit(ExitCode.FAILURE);
  }

  /// Runs one command on the standard streams, and exits the JVM with its exit status.
  ///
  /// @param clusterExecutor runs the trials of a study; empty to run them on this machine
  public static void runAndExit(Optional<JobExecutor> clusterExecutor, String... arguments) {
    var stdout =
        new PrintWriter(System.out, true, ConsoleCharsets.selectCharset(System.out.charset()));
    var stderr =
        new PrintWriter(System.err, true, ConsoleCharsets.selectCharset(System.err.charset()));
    int exitCode =
        new Ctrl(List.of(arguments), stdout, stderr, clusterExecutor, _ -> {}).executeArguments();
    // During a shutdown, System.exit could replace the signal's exit status.
    if (!isShuttingDown()) {
      System.exit(exitCode);
    }
  }

  /// Runs one command, and returns its exit status.
  public static int runCommand(PrintWriter stdout, PrintWriter stderr, String... arguments) {
    return runCommand(stdout, stderr, _ -> {}, arguments);
  }

  /// Runs one command, and returns its exit status.
  ///
  /// @param errorListener receives the error that causes the exit status 2
  public static int runCommand(
      PrintWriter stdout,
      PrintWriter stderr,
      Consumer<BadInputException> errorListener,
      String... arguments) {
    return new Ctrl(List.of(arguments), stdout, stderr, Optional.empty(), errorListener)
        .executeArguments();
  }

  /// The JDK exposes its shutdown state only by rejecting changes to the shutdown hooks.
  static boolean isShuttingDown() {
    try {
      Runtime.getRuntime().removeShutdownHook(Thread.currentThread());
      return false;
    } catch (IllegalStateException _) {
      return true;
    }
  }

  static String formatDiagnostic(String message) {
    return "ctrl: " + TextEscaper.escapeTerminal(message);
  }

  Optional<JobExecutor> getClusterExecutor() {
    return clusterExecutor;
  }

  private int executeArguments() {
    CommandLine commandLine =
        CommandLineFactory.createCommandLine(this, arguments)
            .setOut(stdout)
            .setErr(stderr)
            .setExpandAtFiles(false)
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setUsageHelpWidth(HELP_WIDTH)
            .setParameterExceptionHandler((error, _) -> reportInputError(convertUsageError(error)))
            .setExecutionExceptionHandler((error, _, _) -> reportError(error));
    try {
      if (arguments.isEmpty()) {
        commandLine.usage(stderr);
        return ExitCode.BAD_INPUT;
      }
      return commandLine.execute(arguments.toArray(String[]::new));
    } catch (OutOfMemoryError | StackOverflowError | LinkageError | ServiceConfigurationError e) {
      return reportError(e);
    } finally {
      stdout.flush();
      stderr.flush();
    }
  }

  private int reportError(Throwable error) {
    if (isShuttingDown()) {
      // The error is a consequence of the signal, which interrupted the command.
      return ExitCode.FAILURE;
    }
    return switch (error) {
      case BadInputException inputError -> reportInputError(inputError);
      case ServiceConfigurationError _ ->
          reportInputError(new BadInputException(CommandError.PLUGIN_LOAD_FAILED, error));
      case LearningFailure failure -> {
        // Saving a network needs a native library, which may be missing.
        printError(String.valueOf(failure.getMessage()), failure);
        yield ExitCode.FAILURE;
      }
      default -> {
        printError(
            "internal error: %s. Add --verbose for the stack trace.".formatted(error), error);
        yield ExitCode.FAILURE;
      }
    };
  }

  private int reportInputError(BadInputException error) {
    errorListener.accept(error);
    printError(OptionHints.formatError(error, arguments.getFirst()), error);
    return ExitCode.BAD_INPUT;
  }

  /// Reads the raw arguments, since a usage error leaves the options unparsed.
  private void printError(String message, Throwable error) {
    stderr.println(formatDiagnostic(message));
    if (arguments.contains("--verbose")) {
      error.printStackTrace(stderr);
    }
    if (arguments.contains("--json")) {
      stdout.println(Json.formatIndented(Json.MAPPER.createObjectNode().put("error", message)));
    }
  }

  private static BadInputException convertUsageError(ParameterException error) {
    CommandSpec command = error.getCommandLine().getCommandSpec();
    if (error instanceof UnmatchedArgumentException unmatched
        && !unmatched.getUnmatched().isEmpty()) {
      String argument = unmatched.getUnmatched().getFirst();
      if (argument.startsWith("--")) {
        List<String> optionNames = command.options().stream().map(OptionSpec::longestName).toList();
        return NameSuggester.createUnknownNameError("option", argument, optionNames);
      }
      if (command.parent() == null) {
        return NameSuggester.createUnknownNameError(
            "command", argument, command.subcommands().keySet());
      }
    }
    return new BadInputException(CommandError.INVALID_USAGE, error, command.qualifiedName());
  }
}
