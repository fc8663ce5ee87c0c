package org.ctrlbench.experiments.measurement;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.experiments.statistics.Statistics;
import org.ctrlbench.experiments.storage.PlantResults;
import org.ctrlbench.experiments.storage.TrialGroup;
import org.ctrlbench.experiments.storage.TrialSummary;
import org.ctrlbench.experiments.table.Figure;
import org.ctrlbench.experiments.table.ReportSection;
import org.ctrlbench.experiments.trial.TrialRecord;

/// The cost of the policies that external learners submitted, against the plant data used by then.
public final class SubmissionCurveAnalysis {
  private SubmissionCurveAnalysis() {}

  public static ReportSection buildSection(List<PlantResults> plants) {
    var figures = new ArrayList<Figure>();
    for (PlantResults plant : plants) {
      List<Figure.Series> series =
          plant.groups().stream()
              .filter(group -> group.getSpec().learner() != null)
              .map(SubmissionCurveAnalysis::createSeries)
              .filter(line -> Statistics.countNumbers(line.y()) > 0)
              .collect(Collectors.toCollection(ArrayList::new));
      if (series.isEmpty()) {
        continue;
      }
      plant.groups().stream()
          .filter(group -> group.getSpec().learner() == null && group.countFailures() == 0)
          .map(SubmissionCurveAnalysis::createFinalSeries)
          .forEach(series::add);
      figures.add(
          Figure.of(
              plant.getDisplayName() + ": cost during learning",
              new Figure.Axis("plant seconds used (median)", false),
              new Figure.Axis("mean cost", false),
              series));
    }
    return new ReportSection(
        "Submitted policies",
        """
        The k-th point of a line is the mean over the runs' k-th submissions, and its band is the \
        95 % bootstrap interval. A gap means that a trajectory diverged in some run. A horizontal \
        line is the final cost of another method.\
        """,
        List.of(),
        figures);
  }

  /// Uses the submissions that every run with a curve made.
  private static Figure.Series createSeries(TrialGroup group) {
    List<List<TrialRecord.CurvePoint>> curves =
        group.trials().stream().map(TrialSummary::curve).filter(curve -> !curve.isEmpty()).toList();
    int pointCount = curves.stream().mapToInt(List::size).min().orElse(0);
    double[] x = new double[pointCount];
    double[] y = new double[pointCount];
    double[] low = new double[pointCount];
    double[] high = new double[pointCount];
    for (int k = 0; k < pointCount; k++) {
      int index = k;
      List<TrialRecord.CurvePoint> points = curves.stream().map(curve -> curve.get(index)).toList();
      double[] costs =
          points.stream()
              .mapToDouble(point -> Objects.requireNonNullElse(point.cost(), Double.NaN))
              .toArray();
      x[k] =
          Statistics.computeMedian(
              points.stream()
                  .mapToDouble(point -> Objects.requireNonNull(point.usage()).seconds())
                  .toArray());
      y[k] = Statistics.computeMean(costs);
      Range band =
          costs.length > 1 ? Statistics.computeBootstrapInterval(costs) : new Range(y[k], y[k]);
      low[k] = band.low();
      high[k] = band.high();
    }
    return new Figure.Series(
        group.getLabel(), group.getSpec().method(), Figure.Style.MARKED_LINE, x, y, low, high);
  }

  private static Figure.Series createFinalSeries(TrialGroup group) {
    double[] costs = group.trials().stream().mapToDouble(TrialSummary::getMeanCost).toArray();
    return Figure.Series.ofLevel(
        group.getLabel(), group.getSpec().method(), Statistics.computeMean(costs));
  }
}
