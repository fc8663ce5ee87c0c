package org.ctrlbench.experiments.analysis;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.function.Function;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.experiments.storage.PlantResults;
import org.ctrlbench.experiments.study.Budgets;
import org.ctrlbench.experiments.table.Cell;
import org.ctrlbench.experiments.table.Table;

/// The tables of a list of budgets: the cost at each, and the data that a given cost needs.
final class BudgetTables {
  private static final List<Integer> TOLERANCE_PERCENTS = List.of(10, 5, 1);
  private static final Cell NOT_REACHED = new Cell("not reached", "", true);

  private static final double MAX_CLOSE_RATIO = 1.1;

  private BudgetTables() {}

  /// Builds the cost table and, if a best cost is known, the table of required data. If no label
  /// comes close to that cost, a third table measures from the best result among the labels.
  static List<Table> buildTables(BudgetCurves curves) {
    var tables = new ArrayList<>(List.of(buildCostTable(curves)));
    if (curves.references().hasBestCosts()) {
      String costName =
          curves.references().isClosedForm() ? "the optimal cost" : "the best known cost";
      tables.add(buildRequiredDataTable(curves, costName, 1));
      double minRatio = curves.computeMinRatio();
      if (minRatio > MAX_CLOSE_RATIO) {
        String resultName =
            "the best result here, which is %s times %s"
                .formatted(Cell.ofRatio(minRatio).text(), costName);
        tables.add(buildRequiredDataTable(curves, resultName, minRatio));
      }
    }
    return tables;
  }

  private static Table buildCostTable(BudgetCurves curves) {
    boolean hasBestCosts = curves.references().hasBestCosts();
    var columns = new LinkedHashMap<String, Function<BudgetCurves.Curve, Cell>>();
    columns.put("method", curve -> Cell.of(curve.getSpec().getLabel()));
    for (PlantResults plant : curves.plants()) {
      Budget budget = plant.conditions().budget();
      columns.put(
          Budgets.formatBudget(budget),
          curve ->
              curve.points().stream()
                  .filter(point -> point.group().getSpec().budget().equals(budget))
                  .map(point -> createRatioCell(point, hasBestCosts))
                  .findFirst()
                  .orElse(Cell.NONE));
    }
    return Table.ofItems(
        "%s: mean cost over %s, by budget"
            .formatted(
                curves.conditions().formatName(),
                hasBestCosts ? "the " + curves.references().getBestLabel() : "that of nominal LQR"),
        columns,
        curves.listCurves(),
        List.of(
            "A ratio is over the starts from which both the run and the reference succeed. In parentheses: the success rate over all runs and starts, unless it is 100 %. A run without a controller succeeds from no start."));
  }

  private static Cell createRatioCell(GroupSummary point, boolean hasBestCosts) {
    double ratio = (hasBestCosts ? point.computeRatioToBest() : point.computeRatioToLqr()).value();
    if (Double.isNaN(ratio)) {
      return point.countFailures() > 0 ? new Cell(point.formatStatus(), "", true) : Cell.NONE;
    }
    double successRate = point.computeSuccessRate();
    return Cell.ofRatio(ratio)
        .withSuffix(successRate < 1 ? " (%s)".formatted(Cell.ofRate(successRate).text()) : "");
  }

  /// @param targetRatio the cost to come close to, divided by the best known cost
  private static Table buildRequiredDataTable(
      BudgetCurves curves, String targetName, double targetRatio) {
    var columns = new LinkedHashMap<String, Function<BudgetCurves.Curve, Cell>>();
    columns.put("method", curve -> Cell.of(curve.getSpec().getLabel()));
    for (int percent : TOLERANCE_PERCENTS) {
      columns.put(
          percent + " %: seconds",
          curve ->
              curve
                  .findFirstWithin(targetRatio * (1 + percent / 100.0))
                  .map(point -> Cell.ofAmount(point.computeMedianPlantSeconds()))
                  .orElse(NOT_REACHED));
      columns.put(
          percent + " %: episodes",
          curve ->
              curve
                  .findFirstWithin(targetRatio * (1 + percent / 100.0))
                  .map(point -> Cell.ofCount(Math.round(point.computeMedianPlantEpisodes())))
                  .orElse(Cell.NONE));
    }
    return Table.ofItems(
        "%s: plant data needed to come within 10, 5 and 1 %% of %s"
            .formatted(curves.conditions().formatName(), targetName),
        columns,
        curves.listCurves(),
        List.of(
            "The median data that the runs used, at the smallest listed budget from which on their median cost is within the tolerance. A run counts only if it is ok, and succeeds from every start with a known best cost."));
  }
}
