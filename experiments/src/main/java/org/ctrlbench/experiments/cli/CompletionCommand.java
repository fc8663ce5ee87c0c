package org.ctrlbench.experiments.cli;

import java.util.List;
import java.util.stream.Stream;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.experiments.study.Studies;
import org.ctrlbench.models.method.Methods;
import org.ctrlbench.models.store.PretrainedModels;
import org.jspecify.annotations.Nullable;
import picocli.AutoComplete;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;

/// `ctrl completion`.
@Command(
    name = "completion",
    description = "Print a script that completes commands, options and names in Bash and Zsh.",
    footer = {"", "Add this to ~/.bashrc or ~/.zshrc: eval \"$(ctrl completion)\""})
final class CompletionCommand extends AbstractCommand {
  record CompletionScript(String script) {}

  @Override
  public Integer call() {
    // The candidates go on copies of the commands, so that other commands need not load them.
    var commandLine = new CommandLine(CommandSpec.create().mixinStandardHelpOptions(true));
    getSpec()
        .root()
        .subcommands()
        .forEach((name, command) ->
            commandLine.addSubcommand(name, copyWithCandidates(command.getCommandSpec())));
    String script = AutoComplete.bash("ctrl", commandLine);
    printResult(new CompletionScript(script), () -> script);
    return ExitCode.SUCCESS;
  }

  private static CommandSpec copyWithCandidates(CommandSpec command) {
    CommandSpec copy = CommandSpec.create();
    for (OptionSpec option : command.options()) {
      // An output path must not complete to the name of a pretrained model.
      List<String> candidates =
          option.longestName().equals("--out") ? null : findCandidates(option);
      copy.addOption(option.toBuilder().completionCandidates(candidates).build());
    }
    for (PositionalParamSpec parameter : command.positionalParameters()) {
      copy.addPositional(
          parameter.toBuilder().completionCandidates(findCandidates(parameter)).build());
    }
    return copy;
  }

  /// Returns the values that the argument's `paramLabel` denotes, or null for free text.
  private static @Nullable List<String> findCandidates(ArgSpec argument) {
    List<String> candidates =
        Stream.of(argument.paramLabel().split("\\|"))
            .flatMap(label -> expandLabel(label).stream())
            .toList();
    return candidates.isEmpty() ? null : candidates;
  }

  /// An upper-case label is a placeholder, and a lower-case label is a literal value.
  private static List<String> expandLabel(String label) {
    return switch (label) {
      case "TASK" -> Tasks.BUILT_IN;
      case "M" -> Methods.listNames();
      case "MODEL" -> PretrainedModels.listNames();
      case "NAME" -> Stream.concat(Tasks.BUILT_IN.stream(), Studies.BUILT_IN.stream()).toList();
      default -> label.matches("[a-z]+") ? List.of(label) : List.of();
    };
  }
}
