package org.ctrlbench.experiments.measurement;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import org.ctrlbench.experiments.simulation.PolicyMeasurements;
import org.ctrlbench.experiments.simulation.PolicySimulator;
import org.ctrlbench.experiments.simulation.StateGrid;
import org.ctrlbench.experiments.statistics.Statistics;
import org.ctrlbench.experiments.storage.PlantResults;
import org.ctrlbench.experiments.storage.TrialGroup;
import org.ctrlbench.experiments.study.MeasurementSpec;
import org.ctrlbench.experiments.study.MetricKey;
import org.ctrlbench.experiments.table.Cell;
import org.ctrlbench.experiments.table.Figure;
import org.ctrlbench.experiments.table.ReportSection;
import org.ctrlbench.experiments.table.Table;
import org.ctrlbench.experiments.trial.StudyListener;
import org.ctrlbench.numerics.linalg.Matrices;
import org.hipparchus.stat.StatUtils;
import org.hipparchus.util.MathArrays;

/// The cost J over a grid of initial states, its differences between methods, and the critic error
/// J − V.
public final class CostMapAnalysis {
  private static final List<String> COLUMNS =
      List.of(
          "plant",
          "method",
          "min J",
          "max J",
          "mean J",
          "deviation",
          "diverged",
          "mean J - V",
          "mean |J - V|");

  private final List<List<Cell>> rows = new ArrayList<>();
  private final List<Figure> figures = new ArrayList<>();

  private CostMapAnalysis() {}

  /// Also records the metrics `map.mean_cost` and `map.critic_error` of each mapped group.
  public static ReportSection buildSection(List<PlantResults> plants, StudyListener listener) {
    var analysis = new CostMapAnalysis();
    for (PlantResults plant : plants) {
      MeasurementSpec.CostMapSpec spec = plant.measurements().costMap();
      if (spec != null) {
        listener.beginStage("Computing cost maps on " + plant.getDisplayName());
        analysis.analyzePlant(plant, spec, listener);
      }
    }
    var table =
        new Table(
            "Cost over the grid",
            COLUMNS,
            analysis.rows,
            List.of(
                "V is the critic's value at the initial state. Diverged trajectories are counted, and excluded from the other columns."));
    return ReportSection.of(
        "Cost maps",
        """
        Each map is for the method's first run. In a difference map, red means that the method \
        named first has the higher cost. Grey marks a diverged trajectory.\
        """,
        table,
        analysis.figures);
  }

  private void analyzePlant(
      PlantResults plant, MeasurementSpec.CostMapSpec spec, StudyListener listener) {
    PolicySimulator simulator = plant.createSimulator();
    StateGrid grid = simulator.createGrid(spec);
    // The baseline group comes first, and the others are plotted as differences from it.
    List<TrialGroup> groups =
        plant.findMeasurableGroups(spec.labels()).stream()
            .sorted(Comparator.comparing(group -> !group.getLabel().equals(spec.baselineLabel())))
            .toList();
    boolean plotsValues = Boolean.TRUE.equals(spec.plotsCritics());
    if (plotsValues) {
      addValueFigure(
          grid,
          plant.getDisplayName() + ": true optimal value",
          "V*",
          grid.evaluateAtPoints(plant::computeOptimalCost));
    }
    double[] baselineCosts = new double[0];
    for (int k = 0; k < groups.size(); k++) {
      TrialGroup group = groups.get(k);
      PolicyMeasurements.CostMap map =
          group.getFirstMeasurement(
              policy -> simulator.measureCostMap(policy, grid), PolicyMeasurements::costMap);
      double[] costs = PolicyMeasurements.toArray(map.costs());
      double[] criticValues = PolicyMeasurements.toArray(map.criticValues());
      addRow(plant, group, costs, MathArrays.ebeSubtract(costs, criticValues));
      String title = plant.getDisplayName() + ": " + group.getLabel();
      if (plotsValues) {
        addValueFigure(grid, title + ", learned value", "V", criticValues);
      }
      if (k == 0) {
        baselineCosts = costs;
        figures.add(grid.createHeatMap(title, "cost J", costs, false));
      } else {
        figures.add(
            grid.createHeatMap(
                title + " minus " + groups.getFirst().getLabel(),
                "difference in J",
                MathArrays.ebeSubtract(costs, baselineCosts),
                true));
      }
      listener.reportProgress(k + 1, groups.size());
    }
  }

  /// Adds nothing if the value function is unavailable, which NaN marks.
  private void addValueFigure(StateGrid grid, String title, String symbol, double[] values) {
    if (Matrices.isFinite(values)) {
      figures.add(grid.createHeatMap(title, symbol, values, false));
    }
  }

  private void addRow(PlantResults plant, TrialGroup group, double[] costs, double[] criticErrors) {
    double[] finiteCosts = Arrays.stream(costs).filter(Double::isFinite).toArray();
    double[] finiteErrors = Arrays.stream(criticErrors).filter(Double::isFinite).toArray();
    double meanAbsoluteError =
        Statistics.computeMean(Arrays.stream(finiteErrors).map(Math::abs).toArray());
    group.metrics().put(MetricKey.Aggregate.MAP_MEAN_COST, Statistics.computeMean(costs));
    group.metrics().put(MetricKey.Aggregate.MAP_CRITIC_ERROR, meanAbsoluteError);
    rows.add(
        List.of(
            Cell.of(plant.getDisplayName()),
            Cell.of(group.getLabel()),
            Cell.ofNumber(StatUtils.min(finiteCosts), 3),
            Cell.ofNumber(StatUtils.max(finiteCosts), 4),
            Cell.ofNumber(Statistics.computeMean(finiteCosts), 4),
            Cell.ofNumber(Statistics.computeStandardDeviation(finiteCosts), 4),
            Cell.ofCount(costs.length - (long) finiteCosts.length),
            Cell.ofNumber(Statistics.computeMean(finiteErrors), 3),
            Cell.ofNumber(meanAbsoluteError, 3)));
  }
}
