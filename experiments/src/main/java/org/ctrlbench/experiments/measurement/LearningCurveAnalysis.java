package org.ctrlbench.experiments.measurement;

import java.util.ArrayList;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.ToDoubleFunction;
import org.ctrlbench.experiments.storage.PlantResults;
import org.ctrlbench.experiments.storage.TrialGroup;
import org.ctrlbench.experiments.storage.TrialSummary;
import org.ctrlbench.experiments.study.MeasurementSpec;
import org.ctrlbench.experiments.study.MetricKey;
import org.ctrlbench.experiments.table.Figure;
import org.ctrlbench.experiments.table.ReportSection;
import org.ctrlbench.experiments.trial.TrialRecord;

/// The mean cost of the policy of each iteration, aggregated over seeds.
public final class LearningCurveAnalysis {
  /// The curve of one trial.
  ///
  /// @param costsByIteration NaN where a trajectory diverged
  /// @param hasFinalPolicy whether training ended with a controller
  record TrialCurve(NavigableMap<Integer, Double> costsByIteration, boolean hasFinalPolicy) {
    /// After its last iteration a trial keeps its final cost, or is NaN if it has no final policy.
    double getCost(int iteration) {
      Map.Entry<Integer, Double> latest = costsByIteration.floorEntry(iteration);
      return latest != null && (hasFinalPolicy || iteration <= costsByIteration.lastKey())
          ? latest.getValue()
          : Double.NaN;
    }
  }

  private LearningCurveAnalysis() {}

  /// Also records the metrics `curve.first` and `curve.last` of each group that has a curve.
  public static ReportSection buildSection(List<PlantResults> plants) {
    var figures = new ArrayList<Figure>();
    for (PlantResults plant : plants) {
      var series = new ArrayList<Figure.Series>();
      for (TrialGroup group : plant.groups()) {
        NavigableMap<Integer, DoubleSummaryStatistics> statistics =
            aggregateCurves(
                group.trials().stream()
                    .flatMap(trial -> readCurves(plant, trial).stream())
                    .toList());
        if (!statistics.isEmpty()) {
          group
              .metrics()
              .put(
                  MetricKey.Aggregate.CURVE_FIRST_COST,
                  statistics.firstEntry().getValue().getAverage());
          group
              .metrics()
              .put(
                  MetricKey.Aggregate.CURVE_LAST_COST,
                  statistics.lastEntry().getValue().getAverage());
          series.add(createSeries(group, statistics));
        }
      }
      if (!series.isEmpty()) {
        plant.measurements().referenceCurves().stream()
            .map(LearningCurveAnalysis::createReferenceSeries)
            .forEach(series::add);
        figures.add(
            Figure.of(
                plant.getDisplayName() + ": learning curves",
                new Figure.Axis("iteration", false),
                new Figure.Axis("mean cost", false),
                series));
      }
    }
    return new ReportSection(
        "Learning curves",
        """
        A line is the mean over seeds, and its band spans the minimum to the maximum. A gap means \
        that a trajectory diverged for some seed. Hollow points are published values. The curves of \
        a pretrained network were recorded when it was trained, together with other seeds.\
        """,
        List.of(),
        figures);
  }

  /// Returns the statistics over `curves` at every iteration that occurs in one of them.
  static NavigableMap<Integer, DoubleSummaryStatistics> aggregateCurves(List<TrialCurve> curves) {
    var statistics = new TreeMap<Integer, DoubleSummaryStatistics>();
    for (TrialCurve curve : curves) {
      for (int iteration : curve.costsByIteration().keySet()) {
        statistics.computeIfAbsent(
            iteration,
            _ ->
                curves.stream().mapToDouble(other -> other.getCost(iteration)).summaryStatistics());
      }
    }
    return statistics;
  }

  private static List<TrialCurve> readCurves(PlantResults plant, TrialSummary trial) {
    String modelName = trial.spec().model();
    if (modelName != null) {
      return PretrainedLearningCurve.readCurves(plant, modelName);
    }
    var costs = new TreeMap<Integer, Double>();
    for (TrialRecord.CurvePoint point : trial.curve()) {
      costs.put(point.iteration(), Objects.requireNonNullElse(point.cost(), Double.NaN));
    }
    return List.of(new TrialCurve(costs, trial.hasPolicy()));
  }

  private static Figure.Series createSeries(
      TrialGroup group, Map<Integer, DoubleSummaryStatistics> statistics) {
    return new Figure.Series(
        group.getLabel(),
        group.getSpec().method(),
        Figure.Style.LINE,
        statistics.keySet().stream().mapToDouble(Integer::doubleValue).toArray(),
        extractStatistic(statistics, DoubleSummaryStatistics::getAverage),
        extractStatistic(statistics, DoubleSummaryStatistics::getMin),
        extractStatistic(statistics, DoubleSummaryStatistics::getMax));
  }

  private static Figure.Series createReferenceSeries(MeasurementSpec.ReferenceCurve curve) {
    return Figure.Series.of(
        curve.label(),
        curve.method(),
        Figure.Style.HOLLOW_POINTS,
        curve.iterations(),
        curve.costs());
  }

  private static double[] extractStatistic(
      Map<Integer, DoubleSummaryStatistics> statistics,
      ToDoubleFunction<DoubleSummaryStatistics> getter) {
    return statistics.values().stream().mapToDouble(getter).toArray();
  }
}
