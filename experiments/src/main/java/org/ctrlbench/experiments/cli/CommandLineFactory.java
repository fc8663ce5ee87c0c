package org.ctrlbench.experiments.cli;

import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.ctrlbench.models.run.PlatformInfo;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;

/// Builds only the part of the picocli model that the arguments can reach. Reflection over all
/// commands takes about 0.2 s, and the AOT cache cannot hold picocli's Java 5 class files.
final class CommandLineFactory {
  private static final Set<String> ROOT_OPTIONS = Set.of("-h", "--help", "-V", "--version");

  /// The commands that read the options of other commands.
  private static final Set<String> INTROSPECTING_COMMANDS = Set.of("help", "completion");

  private CommandLineFactory() {}

  static CommandLine createCommandLine(Ctrl application, List<String> arguments) {
    Command annotation = getAnnotation(Ctrl.class);
    CommandSpec root =
        CommandSpec.wrapWithoutInspection(application)
            .name(annotation.name())
            .mixinStandardHelpOptions(true)
            .version("CtrlBench " + PlatformInfo.detectCurrent().productVersion());
    root.usageMessage()
        .description(annotation.description())
        .footer(annotation.footer())
        .synopsisSubcommandLabel("COMMAND");
    var commandLine = new CommandLine(root);
    boolean needsOnlySummaries = ROOT_OPTIONS.containsAll(arguments);
    for (Class<?> type : selectCommands(List.of(annotation.subcommands()), arguments)) {
      commandLine.addSubcommand(needsOnlySummaries ? createSummary(type) : type);
    }
    return commandLine;
  }

  /// Returns the command that the first argument names, or else all commands.
  private static List<Class<?>> selectCommands(List<Class<?>> types, List<String> arguments) {
    if (!arguments.isEmpty() && !INTROSPECTING_COMMANDS.contains(arguments.getFirst())) {
      for (Class<?> type : types) {
        if (getAnnotation(type).name().equals(arguments.getFirst())) {
          return List.of(type);
        }
      }
    }
    return types;
  }

  /// A command without options, which suffices for its line in the root's help.
  private static CommandSpec createSummary(Class<?> type) {
    Command annotation = getAnnotation(type);
    CommandSpec summary = CommandSpec.create().name(annotation.name());
    summary.usageMessage().header(annotation.header()).description(annotation.description());
    return summary;
  }

  private static Command getAnnotation(Class<?> type) {
    return Objects.requireNonNull(type.getAnnotation(Command.class));
  }
}
