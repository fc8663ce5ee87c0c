package org.ctrlbench.experiments.cli.options;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Stack;
import org.ctrlbench.envs.task.Tasks;
import picocli.CommandLine.IParameterConsumer;
import picocli.CommandLine.MissingParameterException;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;

/// The option `--data`.
public final class LogOptions {
  @Option(
      names = "--data",
      order = 10,
      paramLabel = "LOG...",
      parameterConsumer = FileConsumer.class,
      description = "Logs of the real plant, which replace its simulation. Repeatable.")
  List<Path> files = new ArrayList<>();

  /// Takes the arguments up to the next option or task, so that the task may follow the logs.
  static final class FileConsumer implements IParameterConsumer {
    @Override
    @SuppressWarnings("JdkObsolete") // The interface has this type.
    public void consumeParameters(Stack<String> arguments, ArgSpec option, CommandSpec command) {
      if (arguments.isEmpty() || arguments.peek().startsWith("--")) {
        throw new MissingParameterException(
            command.commandLine(), option, "Missing required parameter for option '--data' (LOG)");
      }
      List<Path> paths = option.getValue();
      do {
        paths.add(Path.of(arguments.pop()));
      } while (!arguments.isEmpty() && isLog(arguments.peek()));
    }

    private static boolean isLog(String argument) {
      String name = argument.toLowerCase(Locale.ROOT);
      return !name.startsWith("-") && !name.endsWith(".toml") && !Tasks.BUILT_IN.contains(name);
    }
  }

  public List<Path> getFiles() {
    return List.copyOf(files);
  }

  public boolean hasLogs() {
    return !files.isEmpty();
  }
}
