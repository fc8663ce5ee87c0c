package org.ctrlbench.experiments.analysis;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.experiments.statistics.Statistics;
import org.ctrlbench.experiments.storage.TrialSummary;
import org.ctrlbench.experiments.study.Budgets;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.experiments.table.Figure;
import org.ctrlbench.experiments.table.Figure.Axis;
import org.ctrlbench.experiments.table.Figure.Series;
import org.ctrlbench.experiments.table.Figure.Style;

/// Figures of mean cost against the plant data that training used.
final class DataFigures {
  /// With more labels, the combinations of color and marker are not distinguishable.
  private static final int MAX_CURVE_COUNT = 16;

  private DataFigures() {}

  /// Plots each label's budgets as one curve, against plant seconds and against episodes.
  static List<Figure> buildCurveFigures(BudgetCurves curves) {
    List<BudgetCurves.Curve> labels = curves.listCurves();
    if (labels.size() > MAX_CURVE_COUNT
        || labels.stream().allMatch(BudgetCurves.Curve::isPlantIndependent)) {
      return List.of();
    }
    return List.of(
        buildFigure(curves, "plant seconds", GroupSummary::computeMedianPlantSeconds),
        buildFigure(curves, "episodes", GroupSummary::computeMedianPlantEpisodes));
  }

  private static Figure buildFigure(
      BudgetCurves curves, String quantity, ToDoubleFunction<GroupSummary> dataMetric) {
    List<BudgetCurves.Curve> labels = curves.listCurves();
    ReferenceCosts references = curves.references();
    CostFigureScope scope =
        TradeOffFigures.createScope(
            labels.stream().flatMap(curve -> curve.points().stream()).toList(), references);
    var series = new ArrayList<Series>();
    for (BudgetCurves.Curve curve : labels) {
      Series line =
          curve.isPlantIndependent()
              ? buildLevel(curve, scope)
              : buildLine(curve, scope, dataMetric);
      if (Statistics.countNumbers(line.y()) > 0) {
        series.add(line);
      }
    }
    // A label whose line coincides with nominal LQR's replaces that reference.
    TradeOffFigures.buildReferenceLines(scope, references).stream()
        .filter(reference -> series.stream().noneMatch(line -> isSameLevel(line, reference)))
        .toList()
        .forEach(series::add);
    Figure figure =
        scope.createFigure(
            curves.conditions().formatName() + ": cost against " + quantity,
            new Axis(quantity + " used in training (median)", true),
            series);
    return figure.withNote(
        ("Each point is one budget, with the mean over the runs that succeed, and needs half of them. "
                + "A band is its 95 % bootstrap interval. A dashed horizontal line uses no plant data. "
                + figure.note())
            .strip());
  }

  private static boolean isSameLevel(Series line, Series reference) {
    return line.style() == Style.LEVEL
        && line.method().equals(reference.method())
        && Statistics.areClose(line.y(), reference.y(), Statistics.TIE_RELATIVE_TOLERANCE);
  }

  private static Series buildLevel(BudgetCurves.Curve curve, CostFigureScope scope) {
    TrialSpec spec = curve.getSpec();
    double[] costs = collectRunCosts(curve.points().getFirst(), spec.getLabel(), scope);
    return Series.ofLevel(spec.getLabel(), spec.method(), Statistics.computeMean(costs));
  }

  private static Series buildLine(
      BudgetCurves.Curve curve, CostFigureScope scope, ToDoubleFunction<GroupSummary> dataMetric) {
    record Point(double x, double y, Range band) {}
    var points = new ArrayList<Point>();
    for (GroupSummary summary : curve.points()) {
      String name =
          "%s at %s"
              .formatted(
                  summary.getLabel(), Budgets.formatBudget(summary.group().getSpec().budget()));
      double[] costs = collectRunCosts(summary, name, scope);
      double x = dataMetric.applyAsDouble(summary);
      if (costs.length > 0 && x > 0) {
        double mean = Statistics.computeMean(costs);
        Range band =
            costs.length > 1 ? Statistics.computeBootstrapInterval(costs) : new Range(mean, mean);
        points.add(new Point(x, mean, band));
      }
    }
    points.sort(Comparator.comparingDouble(Point::x));
    return new Series(
        curve.getSpec().getLabel(),
        curve.getSpec().method(),
        Style.MARKED_LINE,
        points.stream().mapToDouble(Point::x).toArray(),
        points.stream().mapToDouble(Point::y).toArray(),
        points.stream().mapToDouble(point -> point.band().low()).toArray(),
        points.stream().mapToDouble(point -> point.band().high()).toArray());
  }

  private static double[] collectRunCosts(
      GroupSummary summary, String name, CostFigureScope scope) {
    return scope.computeRunCosts(
        name,
        summary.collectScoredTrials().stream().map(TrialSummary::getSuccessfulCosts).toList(),
        summary.getTrialCount());
  }
}
