package org.ctrlbench.experiments.measurement;

import java.util.ArrayList;
import java.util.List;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.InputVariable;
import org.ctrlbench.experiments.simulation.PolicyMeasurements;
import org.ctrlbench.experiments.simulation.PolicySimulator;
import org.ctrlbench.experiments.storage.PlantResults;
import org.ctrlbench.experiments.storage.TrialGroup;
import org.ctrlbench.experiments.table.Cell;
import org.ctrlbench.experiments.table.ReportSection;
import org.ctrlbench.experiments.table.Table;

/// The minimum and maximum of each input for which the task declares a nominal range.
public final class InputRangeAnalysis {

  private static final int MAX_CONTROLLER_COUNT = 100;
  private static final List<String> COLUMNS =
      List.of("plant", "method", "input", "nominal range", "min", "max", "starts out of range");

  private InputRangeAnalysis() {}

  public static ReportSection buildSection(List<PlantResults> plants) {
    var rows = new ArrayList<List<Cell>>();
    int controllerCount = 0;
    for (PlantResults plant : plants) {
      PolicySimulator simulator = plant.createSimulator();
      if (simulator.findRangedInputs().isEmpty()) {
        continue;
      }
      for (TrialGroup group : plant.findMeasurableGroups(null)) {
        if (++controllerCount <= MAX_CONTROLLER_COUNT) {
          group
              .getFirstMeasurement(simulator::measureInputRanges, PolicyMeasurements::inputRanges)
              .forEach(extremes -> rows.add(buildRow(plant, group, extremes)));
        }
      }
    }
    List<String> notes =
        controllerCount > MAX_CONTROLLER_COUNT
            ? List.of("Only the first %s controllers are listed.".formatted(MAX_CONTROLLER_COUNT))
            : List.of();
    return ReportSection.of(
        "Input excursions",
        "A nominal range is not enforced. The extremes are for each method's first run, over all scored initial states.",
        new Table("Inputs against their nominal ranges", COLUMNS, rows, notes),
        List.of());
  }

  private static List<Cell> buildRow(
      PlantResults plant, TrialGroup group, PolicyMeasurements.InputExtremes extremes) {
    InputVariable input =
        plant.trainer().getTask().equations().getInputs().get(extremes.inputIndex());
    Range range = input.range();
    return List.of(
        Cell.of(plant.getDisplayName()),
        Cell.of(group.getLabel()),
        Cell.of(input.name()),
        Cell.of(
            "%s to %s %s"
                .formatted(
                    NumberFormats.formatNumber(range.low()),
                    NumberFormats.formatNumber(range.high()),
                    input.unit())
                .strip()),
        Cell.ofNumber(extremes.min(), 3),
        Cell.ofNumber(extremes.max(), 3),
        Cell.ofPercent(extremes.violationFraction()));
  }
}
