package org.ctrlbench.experiments.analysis;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.SequencedMap;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.experiments.statistics.CostRatio;
import org.ctrlbench.experiments.statistics.Statistics;
import org.ctrlbench.experiments.storage.PlantResults;
import org.ctrlbench.experiments.study.Budgets;
import org.ctrlbench.experiments.table.Cell;
import org.ctrlbench.experiments.table.Table;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.run.Counts;
import org.ctrlbench.models.run.RunRecord;
import org.ctrlbench.numerics.Internal;

/// The ranking of the methods on each plant.
@Internal
public final class RankingTables {
  /// The first of the columns that describe training. Those before it describe the controller.
  public static final String FIRST_TRAINING_COLUMN = "plant seconds";

  private static final String KNOWLEDGE_COLUMN = "model knowledge";
  private static final int COST_DIGITS = 5;
  private static final int MAX_INTERVAL_DIGITS = 10;

  private RankingTables() {}

  /// @param isCompact whether to omit the columns that a terminal does not show
  static Table buildRanking(PlantResults plant, ReferenceCosts references, boolean isCompact) {
    List<GroupSummary> summaries = GroupRanker.rankGroups(plant, references);
    boolean hasRepeats = summaries.stream().anyMatch(summary -> summary.getTrialCount() > 1);
    var columns = new LinkedHashMap<String, Function<GroupSummary, Cell>>();
    columns.put("method", summary -> Cell.of(summary.getLabel()));
    columns.put("status", summary -> Cell.of(summary.formatStatus()));
    columns.put("success", summary -> Cell.ofRate(summary.computeSuccessRate()));
    if (!plant.trainer().getTask().constraints().isEmpty()) {
      columns.put("violations", summary -> Cell.ofRate(summary.computeViolationRate()));
    }
    columns.put("cost", summary -> createCostCell(summary.computeMeanCost()));
    if (summaries.stream().anyMatch(summary -> Double.isFinite(summary.computeStandardError()))) {
      columns.put("standard error", summary -> Cell.ofNumber(summary.computeStandardError(), 2));
    }
    if (hasRepeats) {
      columns.put("95 % interval", RankingTables::createIntervalCell);
      columns.put(
          "runs", summary -> Cell.ofPart(summary.collectCosts().length, summary.getTrialCount()));
    }
    if (hasRepeats && !isCompact) {
      columns.put(
          "interquartile mean",
          summary -> createCostCell(Statistics.computeInterquartileMean(summary.collectCosts())));
    }
    columns.put("median", summary -> createCostCell(summary.computeMedianCost()));
    boolean hasStartCounts =
        addRatioColumns(columns, summaries, "LQR", "LQR", GroupSummary::computeRatioToLqr);
    if (references.hasBestCosts()) {
      hasStartCounts |=
          addRatioColumns(
              columns,
              summaries,
              references.getBestLabel(),
              (references.isIdealized() ? "ideal " : "")
                  + (references.isClosedForm() ? "optimum" : "best"),
              GroupSummary::computeRatioToBest);
    }
    if (!isCompact) {
      columns.put("beats LQR", summary -> Cell.ofPercent(summary.computeLqrWinFraction()));
    }
    addTrainingColumns(columns, summaries, isCompact);
    return Table.ofItems(
        formatTitle(plant, summaries),
        columns,
        summaries,
        RankingNotes.buildNotes(references, summaries, hasStartCounts));
  }

  /// Splits a full ranking, which is wider than the report's page, before its training columns. Any
  /// other table is one block.
  public static List<Table> splitForPage(Table table) {
    int index = table.columns().indexOf(FIRST_TRAINING_COLUMN);
    return index > 1 && table.columns().getLast().equals(KNOWLEDGE_COLUMN)
        ? List.of(table.selectColumns(1, index), table.selectColumns(index, table.columns().size()))
        : List.of(table);
  }

  static Cell createCostCell(double cost) {
    return Cell.ofNumber(cost, COST_DIGITS);
  }

  private static List<Budget> listBudgets(List<GroupSummary> summaries) {
    return summaries.stream()
        .map(summary -> summary.group().getSpec().budget())
        .distinct()
        .toList();
  }

  /// The title has the budget if all labels have the same one.
  private static String formatTitle(PlantResults plant, List<GroupSummary> summaries) {
    List<Budget> budgets = listBudgets(summaries);
    String name =
        budgets.size() == 1
            ? plant.conditions().withBudget(budgets.getFirst()).formatName()
            : plant.getDisplayName();
    String starts = MessageFormats.formatCount(plant.initialStates().size(), "start");
    return plant.trainer().getTask().horizonSeconds().isPresent()
        ? "%s: mean cost from %s over %s s"
            .formatted(
                name,
                starts,
                NumberFormats.formatNumber(plant.trainer().getProblem().scales().horizon()))
        : "%s: mean cost from %s until the loop settles".formatted(name, starts);
  }

  /// Adds the ratio, and its number of starts if a ratio omits any. Returns whether it added both.
  private static boolean addRatioColumns(
      SequencedMap<String, Function<GroupSummary, Cell>> columns,
      List<GroupSummary> summaries,
      String referenceName,
      String shortName,
      Function<GroupSummary, CostRatio> ratioFunction) {
    columns.put(
        "/ " + referenceName, summary -> Cell.ofRatio(ratioFunction.apply(summary).value()));
    boolean hasPartialRatio = summaries.stream().map(ratioFunction).anyMatch(CostRatio::isPartial);
    if (hasPartialRatio) {
      columns.put(
          "starts (%s)".formatted(shortName),
          ratioFunction.andThen(ratio ->
              ratio.totalCount() == 0
                  ? Cell.NONE
                  : Cell.ofPart(ratio.pairCount(), ratio.totalCount())));
    }
    return hasPartialRatio;
  }

  private static void addTrainingColumns(
      SequencedMap<String, Function<GroupSummary, Cell>> columns,
      List<GroupSummary> summaries,
      boolean isCompact) {
    columns.put(
        FIRST_TRAINING_COLUMN,
        createMeteredColumn(summary -> Cell.ofAmount(summary.computeMedianPlantSeconds())));
    columns.put("episodes", createCountColumn(counts -> (double) counts.plant().episodes()));
    List<Budget> budgets = listBudgets(summaries);
    if (budgets.stream().anyMatch(budget -> budget.toMap().containsKey(Budget.MEASUREMENTS))) {
      columns.put(
          "measurements", createCountColumn(counts -> (double) counts.plant().measurements()));
    }
    if (budgets.size() > 1) {
      columns.put(
          "budget", summary -> Cell.of(Budgets.formatBudget(summary.group().getSpec().budget())));
    }
    columns.put("data", RankingTables::createSourceCell);
    if (!isCompact) {
      columns.put(
          "model episodes", createCountColumn(counts -> (double) counts.model().episodes()));
    }
    columns.put("iterations", createCountColumn(Counts::iterationCount));
    columns.put("training", createMeteredColumn(RankingTables::createTimeCell));
    if (!isCompact) {
      columns.put(
          "threads", summary -> Cell.ofCount(summary.getRepresentativeRecord().threadCount()));
      columns.put(
          KNOWLEDGE_COLUMN,
          summary -> Cell.of(summary.getRepresentativeRecord().knowledge().getDescription()));
    }
  }

  private static Function<GroupSummary, Cell> createCountColumn(ToDoubleFunction<Counts> count) {
    return createMeteredColumn(summary ->
        Cell.ofCount(Math.round(summary.computeMedian(run -> count.applyAsDouble(run.counts())))));
  }

  /// The cell is "unknown" if training was not observed, and otherwise "-" if every training
  /// failed.
  private static Function<GroupSummary, Cell> createMeteredColumn(
      Function<GroupSummary, Cell> column) {
    return summary -> {
      if (!summary.getRepresentativeRecord().counts().isKnown()) {
        return Cell.UNKNOWN;
      }
      return summary.hasMeteredRecords() ? column.apply(summary) : Cell.NONE;
    };
  }

  private static Cell createSourceCell(GroupSummary summary) {
    Counts counts = summary.getRepresentativeRecord().counts();
    if (counts.isKnown() && !summary.hasMeteredRecords()) {
      return Cell.NONE;
    }
    return Cell.of(
        counts.isKnown() && counts.episodeCount() == 0
            ? "none"
            : counts.source().name().toLowerCase(Locale.ROOT));
  }

  private static Cell createTimeCell(GroupSummary summary) {
    RunRecord record = summary.getRepresentativeRecord();
    return record.status() == Status.NOT_APPLICABLE
        ? Cell.NONE
        : Cell.ofSeconds(summary.computeMedian(RunRecord::trainSeconds))
            .withSuffix(record.timedRepeatCount() > 0 ? "*" : " ");
  }

  private static Cell createIntervalCell(GroupSummary summary) {
    if (summary.isDeterministic()) {
      return new Cell("deterministic", "deterministic", true);
    }
    if (!summary.hasVaryingCosts()) {
      return Cell.NONE;
    }
    Range interval = Statistics.computeBootstrapInterval(summary.collectCosts());
    // A narrow interval gets the further digits that distinguish its bounds.
    int digits = COST_DIGITS;
    while (digits < MAX_INTERVAL_DIGITS
        && Cell.ofNumber(interval.low(), digits)
            .text()
            .equals(Cell.ofNumber(interval.high(), digits).text())) {
      digits++;
    }
    String text =
        Cell.ofNumber(interval.low(), digits).text()
            + " to "
            + Cell.ofNumber(interval.high(), digits).text();
    return new Cell(text, text, true);
  }
}
