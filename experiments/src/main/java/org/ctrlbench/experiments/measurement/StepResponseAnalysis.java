package org.ctrlbench.experiments.measurement;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.envs.plant.StateVariable;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.experiments.simulation.PolicyMeasurements;
import org.ctrlbench.experiments.simulation.PolicySimulator;
import org.ctrlbench.experiments.storage.PlantResults;
import org.ctrlbench.experiments.storage.TrialGroup;
import org.ctrlbench.experiments.study.MeasurementSpec;
import org.ctrlbench.experiments.study.MetricKey;
import org.ctrlbench.experiments.table.Cell;
import org.ctrlbench.experiments.table.Figure;
import org.ctrlbench.experiments.table.ReportSection;
import org.ctrlbench.experiments.table.Table;
import org.ctrlbench.models.score.StepMetrics;
import org.jspecify.annotations.Nullable;

/// Step responses, with their rise times, settling times, overshoot and undershoot.
public final class StepResponseAnalysis {
  private static final List<String> COLUMNS =
      List.of(
          "plant",
          "output",
          "method",
          "rise 10-90 % (s)",
          "to 90 % (s)",
          "within 10 % (s)",
          "within 2 % (s)",
          "within 1 % (s)",
          "overshoot (%)",
          "undershoot (%)");

  private final List<List<Cell>> rows = new ArrayList<>();
  private final List<Figure> figures = new ArrayList<>();

  private StepResponseAnalysis() {}

  /// Also records each group's `step.OUTPUT.*` metrics, from the first step of each output.
  public static ReportSection buildSection(List<PlantResults> plants) {
    var analysis = new StepResponseAnalysis();
    for (PlantResults plant : plants) {
      IntStream.range(0, plant.measurements().stepResponses().size())
          .forEach(index -> analysis.analyzeStep(plant, index));
    }
    var table =
        new Table(
            "Step metrics",
            COLUMNS,
            analysis.rows,
            List.of(
                "Within: the settling time, after which the output stays in that band around the target, in percent of the step."));
    return ReportSection.of(
        "Step responses", "Each response is for the method's first run.", table, analysis.figures);
  }

  private void analyzeStep(PlantResults plant, int stepIndex) {
    MeasurementSpec.StepResponseSpec spec = plant.measurements().stepResponses().get(stepIndex);
    PolicySimulator simulator = plant.createSimulator();
    Task task = plant.trainer().getTask();
    StateVariable output =
        task.equations().getStates().get(task.equations().getStateNames().indexOf(spec.output()));
    double stepSize = Objects.requireNonNullElse(spec.command(), 0.0);
    double[] initialState = Objects.requireNonNullElse(spec.from(), task.frame().getTrim().x());
    var series = new ArrayList<Figure.Series>();
    for (TrialGroup group : plant.findMeasurableGroups(spec.labels())) {
      PolicyMeasurements.StepResponse response =
          group.getFirstMeasurement(
              policy -> simulator.measureStep(policy, spec),
              stored -> stored.steps().get(stepIndex));
      addRow(plant, group, spec.output(), response.metrics());
      series.add(
          Figure.Series.of(
              group.getLabel(),
              group.getSpec().method(),
              Figure.Style.LINE,
              PolicyMeasurements.toArray(response.times()),
              PolicyMeasurements.toArray(response.outputs())));
    }
    series.add(Figure.Series.ofLevel("target", "", simulator.computeStepTarget(spec)));
    String titleSuffix =
        stepSize == 0
            ? " from " + NumberFormats.formatVector(initialState)
            : ", step of " + (NumberFormats.formatNumber(stepSize) + " " + output.unit()).strip();
    figures.add(
        Figure.of(
            plant.getDisplayName() + ": " + output.name() + titleSuffix,
            Figure.Axis.of("time", "s"),
            Figure.Axis.of(output.name(), output.unit()),
            series));
  }

  private void addRow(
      PlantResults plant, TrialGroup group, String outputName, StepMetrics metrics) {
    rows.add(
        List.of(
            Cell.of(plant.getDisplayName()),
            Cell.of(outputName),
            Cell.of(group.getLabel()),
            createTimeCell(metrics.riseTime(), "never"),
            createTimeCell(metrics.timeTo90Percent(), "never"),
            createTimeCell(metrics.settlingTime10Percent(), "did not settle"),
            createTimeCell(metrics.settlingTime2Percent(), "did not settle"),
            createTimeCell(metrics.settlingTime1Percent(), "did not settle"),
            Cell.ofFixed(metrics.overshootPercent(), 2),
            Cell.ofFixed(metrics.undershootPercent(), 2)));
    recordMetric(group, outputName, MetricKey.StepQuantity.RISE90, metrics.timeTo90Percent());
    recordMetric(
        group, outputName, MetricKey.StepQuantity.SETTLE10, metrics.settlingTime10Percent());
    recordMetric(group, outputName, MetricKey.StepQuantity.SETTLE1, metrics.settlingTime1Percent());
    recordMetric(group, outputName, MetricKey.StepQuantity.OVERSHOOT, metrics.overshootPercent());
  }

  private static void recordMetric(
      TrialGroup group,
      String outputName,
      MetricKey.StepQuantity quantity,
      @Nullable Double value) {
    group
        .metrics()
        .putIfAbsent(
            new MetricKey.StepResponse(outputName, quantity),
            Objects.requireNonNullElse(value, Double.NaN));
  }

  private static Cell createTimeCell(@Nullable Double seconds, String missingText) {
    return seconds == null ? new Cell(missingText, "", true) : Cell.ofNumber(seconds, 4);
  }
}
