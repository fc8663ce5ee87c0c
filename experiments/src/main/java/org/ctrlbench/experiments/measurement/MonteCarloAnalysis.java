package org.ctrlbench.experiments.measurement;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.DoubleStream;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.experiments.simulation.PolicyMeasurements;
import org.ctrlbench.experiments.simulation.PolicySimulator;
import org.ctrlbench.experiments.statistics.Statistics;
import org.ctrlbench.experiments.storage.PlantResults;
import org.ctrlbench.experiments.storage.TrialGroup;
import org.ctrlbench.experiments.storage.TrialSummary;
import org.ctrlbench.experiments.study.MeasurementSpec;
import org.ctrlbench.experiments.study.MetricKey;
import org.ctrlbench.experiments.table.Cell;
import org.ctrlbench.experiments.table.ReportSection;
import org.ctrlbench.experiments.table.Table;
import org.ctrlbench.experiments.trial.StudyListener;

/// Costs and success rates from randomly sampled initial states.
public final class MonteCarloAnalysis {
  private static final List<String> COLUMNS =
      List.of("plant", "method", "runs not ok", "starts", "mean cost", "deviation", "diverged");

  private MonteCarloAnalysis() {}

  /// Builds one table for each task, and records the metric `random.mean_cost` of each group.
  public static ReportSection buildSection(List<PlantResults> plants, StudyListener listener) {
    var tables = new ArrayList<Table>();
    for (String task : plants.stream().map(PlantResults::getTaskName).distinct().toList()) {
      List<PlantResults> taskPlants =
          plants.stream().filter(plant -> plant.getTaskName().equals(task)).toList();
      MeasurementSpec.MonteCarloSpec spec = taskPlants.getFirst().measurements().monteCarlo();
      if (spec != null) {
        listener.beginStage("Simulating random starts on " + task);
        tables.add(buildTable(taskPlants, spec));
      }
    }
    return new ReportSection(
        "Random starts",
        """
        Every run is scored from the same random initial states. Runs that are not ok are in the \
        success rates and the diverged count, and in the mean only if no run is ok. A run without \
        a controller fails from every initial state.\
        """,
        tables,
        List.of());
  }

  private static Table buildTable(List<PlantResults> plants, MeasurementSpec.MonteCarloSpec spec) {
    var columns = new ArrayList<>(COLUMNS);
    var notes = new ArrayList<String>();
    for (MeasurementSpec.SuccessCriterion criterion : spec.getSuccessCriteria()) {
      String column = "success " + (notes.size() + 1);
      columns.add(column);
      notes.add(
          "%s: at %s s the distance from the trim is at most %s."
              .formatted(
                  column,
                  NumberFormats.formatNumber(criterion.timeSeconds()),
                  MessageFormats.formatAssignments(criterion.maxDistances())));
    }
    var rows = new ArrayList<List<Cell>>();
    for (PlantResults plant : plants) {
      plant.groups().forEach(group -> rows.add(buildRow(plant, group, spec)));
    }
    return new Table(plants.getFirst().getTaskName() + ": random starts", columns, rows, notes);
  }

  private static List<Cell> buildRow(
      PlantResults plant, TrialGroup group, MeasurementSpec.MonteCarloSpec spec) {
    PolicySimulator simulator = plant.createSimulator();
    Set<String> averagedKeys =
        group.getAveragedTrials().stream().map(TrialSummary::key).collect(Collectors.toSet());
    DoubleStream.Builder averagedCosts = DoubleStream.builder();
    long completedCount = 0;
    long[] successCounts = new long[spec.getSuccessCriteria().size()];
    for (TrialSummary trial : group.trials()) {
      if (trial.isMeasurable()) {
        PolicyMeasurements.RandomStarts results =
            trial.getMeasurement(
                policy -> simulator.measureRandomStarts(policy, spec),
                PolicyMeasurements::randomStarts);
        completedCount += results.finiteCosts().size();
        if (averagedKeys.contains(trial.key())) {
          results.finiteCosts().forEach(averagedCosts::add);
        }
        Arrays.setAll(successCounts, k -> successCounts[k] + results.successCounts().get(k));
      }
    }
    long trajectoryCount = (long) spec.count() * group.trials().size();
    double[] costs = averagedCosts.build().toArray();
    group.metrics().put(MetricKey.Aggregate.MONTE_CARLO_MEAN_COST, Statistics.computeMean(costs));
    var row =
        new ArrayList<>(
            List.of(
                Cell.of(plant.getDisplayName()),
                Cell.of(group.getLabel()),
                Cell.ofCount(group.countFailures()),
                Cell.ofCount(trajectoryCount),
                Cell.ofNumber(Statistics.computeMean(costs), 4),
                Cell.ofNumber(Statistics.computeStandardDeviation(costs), 4),
                Cell.ofCount(trajectoryCount - completedCount)));
    for (long successCount : successCounts) {
      row.add(Cell.ofPercent(successCount / (double) trajectoryCount));
    }
    return row;
  }
}
