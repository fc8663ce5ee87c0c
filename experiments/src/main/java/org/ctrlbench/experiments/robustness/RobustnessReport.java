package org.ctrlbench.experiments.robustness;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.experiments.robustness.RobustnessRow.SweepResult;
import org.ctrlbench.experiments.study.MeasurementSpec.SuccessCriterion;
import org.ctrlbench.experiments.study.RobustnessSpec;
import org.ctrlbench.experiments.table.Cell;
import org.ctrlbench.experiments.table.Figure;
import org.ctrlbench.experiments.table.ReportSection;
import org.ctrlbench.experiments.table.Table;
import org.jspecify.annotations.Nullable;

/// The results of a robustness analysis on one plant, as a table and figures.
///
/// @param rows in the order of the controllers
/// @param notes the sweeps and levels that were left out or are undetermined, with the reasons
public record RobustnessReport(
    String plant,
    RobustnessSpec spec,
    int initialStateCount,
    List<RobustnessRow> rows,
    List<String> notes) {
  public static final String TITLE = "Robustness";

  private static final int DIGIT_COUNT = 3;

  /// Returns the tables and figures of `reports`.
  public static ReportSection buildSection(List<RobustnessReport> reports) {
    return new ReportSection(
        TITLE,
        """
        The controllers are not retrained. Each sweep adds one perturbation to the plant, and \
        every controller meets the same levels, initial states and noise. A cost is missing where \
        a trajectory diverged or the linearized loop is unstable.\
        """,
        reports.stream().map(RobustnessReport::buildTable).toList(),
        reports.stream().flatMap(report -> report.buildFigures().stream()).toList());
  }

  /// Returns the score and the limits of each label, with the highest score first.
  public Table buildTable() {
    var columns = new ArrayList<>(List.of("controller", "score", "cost"));
    listSweepNames().forEach(name -> columns.add(getColumnName(name)));
    var lines = new ArrayList<List<Cell>>();
    for (RobustnessRow row :
        rows.stream()
            .sorted(
                Comparator.comparing(
                    RobustnessRow::score, Comparator.nullsLast(Comparator.reverseOrder())))
            .toList()) {
      Double score = row.score();
      var line = new ArrayList<Cell>();
      line.add(Cell.of(row.label()));
      line.add(score == null ? Cell.NONE : Cell.ofFixed(score, DIGIT_COUNT));
      line.add(Cell.ofNumber(row.meanCost(), 4));
      listSweepNames()
          .forEach(
              name -> line.add(score == null ? Cell.NONE : createCell(row.limits().get(name))));
      lines.add(line);
    }
    return new Table(plant + ": robustness", columns, lines, buildNotes());
  }

  private List<String> buildNotes() {
    SuccessCriterion criterion = spec.success();
    var lines = new ArrayList<String>();
    lines.add(
        "A limit is the first level that fails, on either side for a parameter and the gain; 'none' if no level fails.");
    lines.add(
        "A level passes if at least %s of the %s %s."
            .formatted(
                Cell.formatCompact(100 * spec.minSuccessRate(), DIGIT_COUNT) + " %",
                criterion == null
                    ? MessageFormats.formatCount(initialStateCount, "start")
                    : "episodes",
                criterion == null
                    ? "settle and violate no constraint"
                    : "are within %s of the trim at %s s"
                        .formatted(
                            MessageFormats.formatAssignments(criterion.maxDistances()),
                            NumberFormats.formatNumber(criterion.timeSeconds()))));
    lines.add(
        "The score is the mean fraction of levels passed. The cost is without a perturbation.");
    for (String name : listSweepNames()) {
      SweepResult sweep = getSweep(name);
      lines.add(
          "%s: %s from %s to %s%s."
              .formatted(
                  getColumnName(name),
                  MessageFormats.formatCount(sweep.levels().size(), "level"),
                  formatLevel(sweep.levels().getFirst()),
                  formatLevel(sweep.levels().getLast()),
                  sweep.unit().isEmpty() ? "" : " " + sweep.unit()));
    }
    rows.stream()
        .filter(row -> row.score() == null)
        .forEach(row -> lines.add(row.label() + " has no controller."));
    rows.stream()
        .filter(row -> Objects.requireNonNullElse(row.successRate(), 1.0) < spec.minSuccessRate())
        .forEach(row ->
            lines.add(
                "%s has a success rate of %s without a perturbation."
                    .formatted(
                        row.label(),
                        Cell.ofRate(Objects.requireNonNull(row.successRate())).text())));
    lines.addAll(notes);
    return lines;
  }

  private List<Figure> buildFigures() {
    var figures = new ArrayList<Figure>();
    for (String name : listSweepNames()) {
      figures.add(
          buildFigure(name, "mean cost", 1, SweepResult::meanCosts, RobustnessRow::meanCost));
      figures.add(
          buildFigure(
              name,
              "success rate (%)",
              100,
              SweepResult::successRates,
              RobustnessRow::successRate));
    }
    return figures;
  }

  /// Each series also has the point of the unperturbed plant.
  private Figure buildFigure(
      String sweepName,
      String quantity,
      double factor,
      Function<SweepResult, List<? extends @Nullable Double>> levelValues,
      Function<RobustnessRow, @Nullable Double> baseValue) {
    var series = new ArrayList<Figure.Series>();
    for (RobustnessRow row : rows) {
      SweepResult sweep = row.sweeps().get(sweepName);
      if (sweep == null) {
        continue;
      }
      var points = new TreeMap<Double, Double>();
      points.put(sweep.baseLevel(), Objects.requireNonNullElse(baseValue.apply(row), Double.NaN));
      for (int k = 0; k < sweep.levels().size(); k++) {
        Double value = levelValues.apply(sweep).get(k);
        points.put(sweep.levels().get(k), value == null ? Double.NaN : value);
      }
      series.add(
          Figure.Series.of(
              row.label(),
              row.method(),
              Figure.Style.MARKED_LINE,
              points.keySet().stream().mapToDouble(Double::doubleValue).toArray(),
              points.values().stream().mapToDouble(value -> factor * value).toArray()));
    }
    return Figure.of(
        "%s: %s against %s".formatted(plant, quantity.replace(" (%)", ""), sweepName),
        Figure.Axis.of(sweepName, getSweep(sweepName).unit()),
        Figure.Axis.of(quantity, ""),
        series);
  }

  private List<String> listSweepNames() {
    return rows.stream().flatMap(row -> row.sweeps().keySet().stream()).distinct().toList();
  }

  private SweepResult getSweep(String name) {
    return rows.stream()
        .map(row -> row.sweeps().get(name))
        .filter(Objects::nonNull)
        .findFirst()
        .orElseThrow();
  }

  /// The short names keep the standard sweeps within the width of a page.
  private static String getColumnName(String sweepName) {
    return switch (sweepName) {
      case ScenarioSpec.MEASUREMENT_NOISE -> "sensor noise";
      case ScenarioSpec.INPUT_NOISE -> "input noise";
      case ScenarioSpec.INPUT_DELAY -> "input delay";
      case ScenarioSpec.MEASUREMENT_DELAY -> "sensor delay";
      case ScenarioSpec.ACTUATOR_TIME_CONSTANT -> "input lag";
      case ScenarioSpec.INPUT_GAIN -> "input gain";
      default -> sweepName;
    };
  }

  private static Cell createCell(@Nullable Object limit) {
    String text =
        limit instanceof List<?> sides
            ? formatLevel(sides.getFirst()) + " / " + formatLevel(sides.getLast())
            : formatLevel(limit);
    return new Cell(text, limit instanceof Double level ? level.toString() : text, true);
  }

  private static String formatLevel(@Nullable Object level) {
    return level instanceof Double value ? Cell.formatCompact(value, DIGIT_COUNT) : "none";
  }
}
