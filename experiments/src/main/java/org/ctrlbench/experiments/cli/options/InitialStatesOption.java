package org.ctrlbench.experiments.cli.options;

import java.util.ArrayList;
import java.util.List;
import org.ctrlbench.envs.task.Task;
import picocli.CommandLine.Option;

/// The `--from` option of the commands that score from a list of initial states.
public final class InitialStatesOption {
  @Option(
      names = "--from",
      paramLabel = "X0",
      description =
          "A physical initial state to score from, as in -1,0.5. Repeatable. Default: the task's starts.")
  List<String> stateArguments = new ArrayList<>();

  /// Returns an empty list if the option is absent.
  public List<double[]> parseStates(Task task) {
    return stateArguments.stream().map(text -> OptionValues.parseState(task, text)).toList();
  }
}
