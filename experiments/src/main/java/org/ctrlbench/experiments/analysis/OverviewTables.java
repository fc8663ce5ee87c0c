package org.ctrlbench.experiments.analysis;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.ctrlbench.experiments.statistics.CostRatio;
import org.ctrlbench.experiments.storage.PlantResults;
import org.ctrlbench.experiments.storage.TrialGroup;
import org.ctrlbench.experiments.table.Cell;
import org.ctrlbench.experiments.table.Table;

/// Tables across plants, with one row for each plant and one column for each label.
final class OverviewTables {
  /// A longer name of a plant moves to a note, so that a terminal has room for the other columns.
  private static final int MAX_NAME_LENGTH = 80;

  private OverviewTables() {}

  /// The cost ratios, and the success rates unless every trial is `ok` and succeeds everywhere.
  /// Costs are divided by the best known cost if every plant has one, and otherwise by LQR's.
  static List<Table> buildTables(Map<PlantResults, ReferenceCosts> referencesByPlant) {
    boolean hasBestCosts =
        referencesByPlant.values().stream().allMatch(ReferenceCosts::hasBestCosts);
    Function<GroupSummary, CostRatio> ratioFunction =
        hasBestCosts ? GroupSummary::computeRatioToBest : GroupSummary::computeRatioToLqr;
    List<GroupSummary> summaries =
        referencesByPlant.entrySet().stream()
            .flatMap(
                entry -> GroupSummary.summarizeGroups(entry.getKey(), entry.getValue()).stream())
            .toList();
    boolean hasFailures =
        summaries.stream()
            .anyMatch(summary -> summary.countFailures() > 0 || summary.computeSuccessRate() < 1);
    var notes = new ArrayList<String>();
    if (!hasFailures) {
      notes.add("Every run is ok, and has a success rate of 100 %.");
    }
    if (summaries.stream()
        .map(ratioFunction)
        .anyMatch(ratio -> ratio.isPartial() || ratio.pairCount() == 0)) {
      notes.add(
          "A ratio is over the starts from which both the run and the reference succeed, and is - if there is none. Their number, summed over the runs, is in parentheses unless it is all of them.");
    }
    Table ratios =
        buildTable(
            "Mean cost over " + (hasBestCosts ? "the best known" : "that of nominal LQR"),
            referencesByPlant,
            ratioFunction.andThen(OverviewTables::createRatioCell),
            notes);
    return hasFailures
        ? List.of(
            ratios,
            buildTable(
                "Success rate",
                referencesByPlant,
                OverviewTables::createSuccessCell,
                List.of("In parentheses: the statuses of the runs, unless all are ok.")))
        : List.of(ratios);
  }

  private static Table buildTable(
      String title,
      Map<PlantResults, ReferenceCosts> referencesByPlant,
      Function<GroupSummary, Cell> cellFunction,
      List<String> notes) {
    List<String> labels =
        referencesByPlant.keySet().stream()
            .flatMap(plant -> plant.groups().stream())
            .map(TrialGroup::getLabel)
            .distinct()
            .toList();
    var rows = new ArrayList<List<Cell>>();
    var allNotes = new ArrayList<String>();
    referencesByPlant.forEach((plant, references) -> {
      Map<String, Cell> cellsByLabel =
          GroupSummary.summarizeGroups(plant, references).stream()
              .collect(Collectors.toMap(GroupSummary::getLabel, cellFunction));
      String name = plant.getDisplayName();
      String shownName = name;
      if (name.length() > MAX_NAME_LENGTH) {
        shownName = "%s [%s]".formatted(plant.getTaskName(), allNotes.size() + 1);
        allNotes.add("[%s] %s.".formatted(allNotes.size() + 1, name));
      }
      var row = new ArrayList<>(List.of(new Cell(shownName, name, false)));
      labels.forEach(label -> row.add(cellsByLabel.getOrDefault(label, Cell.NONE)));
      rows.add(row);
    });
    var columns = new ArrayList<>(List.of("plant"));
    columns.addAll(labels);
    allNotes.addAll(notes);
    return new Table(title, columns, rows, allNotes);
  }

  private static Cell createRatioCell(CostRatio ratio) {
    return Cell.ofRatio(ratio.value())
        .withSuffix(ratio.isPartial() ? " (%s)".formatted(ratio.formatCounts()) : "");
  }

  private static Cell createSuccessCell(GroupSummary summary) {
    return Cell.ofRate(summary.computeSuccessRate())
        .withSuffix(summary.countFailures() > 0 ? " (%s)".formatted(summary.formatStatus()) : "");
  }
}
