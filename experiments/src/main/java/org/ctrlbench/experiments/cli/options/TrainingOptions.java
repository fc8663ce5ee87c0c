package org.ctrlbench.experiments.cli.options;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.experiments.study.Budgets;
import org.ctrlbench.models.method.Device;
import org.ctrlbench.models.run.Request;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/// The options of every command that trains: `--budget` and `--device`.
public final class TrainingOptions {
  @Option(
      names = "--budget",
      order = 55,
      paramLabel = "KEY=LIMIT",
      description =
          "Limit the episodes, seconds or measurements on the plant, as in episodes=10. Repeatable. In a comparison, a list such as seconds=5,15,60 gives curves of cost against data.")
  List<String> budgetArguments = new ArrayList<>();

  @Option(
      names = "--device",
      order = 61,
      paramLabel = "auto|cpu|gpu",
      description = "Where networks are trained. Default: auto.")
  @Nullable String deviceArgument;

  public boolean hasBudget() {
    return !budgetArguments.isEmpty();
  }

  /// Returns every combination of the limits; without `--budget`, the unlimited budget.
  public List<Budget> parseBudgets() {
    Map<String, List<Double>> limits =
        OptionValues.parseAssignments("--budget", budgetArguments, true);
    return BadInputException.at("--budget", () -> Budgets.combineLimits(limits));
  }

  public Device parseDevice() {
    String name = deviceArgument;
    return name == null ? Device.AUTO : BadInputException.at("--device", () -> Device.parse(name));
  }

  /// Returns `request` with the budget and the device.
  ///
  /// @throws BadInputException if `--budget` is a list
  public Request applyToRequest(Request request) {
    List<Budget> budgets = parseBudgets();
    if (budgets.size() > 1) {
      throw new BadInputException(OptionError.BUDGET_LIST, budgets.size());
    }
    return request.withBudget(budgets.getFirst()).withDevice(parseDevice());
  }
}
