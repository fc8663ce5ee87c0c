package org.ctrlbench.experiments.identification;

import static org.ctrlbench.envs.NumberFormats.formatNumber;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.experiments.table.Cell;
import org.ctrlbench.experiments.table.Figure;
import org.ctrlbench.experiments.table.ReportSection;
import org.ctrlbench.experiments.table.Table;
import org.ctrlbench.models.identification.IdentificationSummary;
import org.ctrlbench.models.identification.IdentificationSummary.Estimate;
import org.ctrlbench.models.identification.IdentifiedPlant;
import org.ctrlbench.models.identification.SimulatedSeries;
import org.ctrlbench.models.logged.LogReport;

/// The sections of the page of `ctrl identify`: the estimates, and the model against each log.
public final class IdentificationPage {
  private static final int MAX_PLOTTED_LOG_COUNT = 6;

  private final Equations equations;
  private final IdentifiedPlant plant;
  private final IdentificationSummary summary;
  private final LogReport report;

  private IdentificationPage(Task task, IdentifiedPlant plant, LogReport report) {
    this.equations = task.equations();
    this.plant = plant;
    this.summary = plant.summary();
    this.report = report;
  }

  /// Builds the sections for `plant`, which was identified from the logs of `report`.
  public static List<ReportSection> buildSections(
      Task task, IdentifiedPlant plant, LogReport report) {
    var page = new IdentificationPage(task, plant, report);
    var sections = new ArrayList<ReportSection>();
    sections.add(
        new ReportSection(
            "Identified plant",
            report.errorMessage().isEmpty()
                ? ""
                : "The data are insufficient for a controller. " + report.errorMessage(),
            List.of(page.buildEstimateTable(), page.buildSensorTable()),
            List.of()));
    for (int k = 0; k < Math.min(report.files().size(), MAX_PLOTTED_LOG_COUNT); k++) {
      page.buildLogSection(k).ifPresent(sections::add);
    }
    return sections;
  }

  private Table buildEstimateTable() {
    var rows = new ArrayList<List<Cell>>();
    for (int k = 0; k < summary.parameters().size(); k++) {
      IdentificationSummary.ParameterEstimate parameter = summary.parameters().get(k);
      rows.add(
          createRow(
              parameter.name() + (parameter.isDetermined() ? "" : " (poorly determined)"),
              new Estimate(parameter.value(), parameter.standardError()),
              Cell.ofNumber(equations.getParameters().get(k).value(), 4)));
    }
    for (IdentificationSummary.CorrectionTerm term : summary.corrections()) {
      boolean isState = equations.getStateNames().contains(term.target());
      String name =
          "%s %s %s"
              .formatted(
                  term.isFriction() ? "friction:" : "added term:",
                  term.feature(),
                  (isState ? "in d%s/dt" : "added to %s").formatted(term.target()));
      rows.add(createRow(name, term.coefficient(), Cell.NONE));
    }
    rows.add(createRow("dead time (s)", summary.inputDelay(), Cell.NONE));
    for (IdentificationSummary.SensorEstimate sensor : summary.sensors()) {
      if (sensor.offset().standardError() > 0) {
        rows.add(
            createRow("offset of the sensor of " + sensor.state(), sensor.offset(), Cell.NONE));
      }
    }
    return new Table(
        "Estimates",
        List.of("quantity", "value", "standard error", "nominal"),
        rows,
        summary.inputDelay().value() < 0
            ? List.of("The dead time is negative: the input is logged late.")
            : List.of());
  }

  private static List<Cell> createRow(String name, Estimate estimate, Cell nominal) {
    return List.of(
        Cell.of(name),
        Cell.ofNumber(estimate.value(), 4),
        estimate.standardError() > 0 ? Cell.ofNumber(estimate.standardError(), 2) : Cell.NONE,
        nominal);
  }

  private Table buildSensorTable() {
    List<List<Cell>> rows =
        summary.sensors().stream()
            .map(sensor ->
                List.of(
                    Cell.of(createAxis(sensor.state()).name()),
                    Cell.ofNumber(sensor.noise(), 2),
                    Cell.ofPercent(
                        summary.validation().unexplained().getOrDefault(sensor.state(), 0.0))))
            .toList();
    var notes = new ArrayList<String>();
    notes.add(
        "The held-out error is the root mean square error of simulations of %s s, divided by the signal's standard deviation. It includes the noise."
            .formatted(formatNumber(summary.validation().horizonSeconds(), 2)));
    if (report.files().size() > MAX_PLOTTED_LOG_COUNT) {
      notes.add("Only the first %d logs are plotted.".formatted(MAX_PLOTTED_LOG_COUNT));
    }
    return new Table("Sensors", List.of("state", "noise", "held-out error"), rows, notes);
  }

  private Optional<ReportSection> buildLogSection(int logIndex) {
    List<SimulatedSeries> series =
        plant.getSimulatedSeries().stream().filter(rows -> rows.logIndex() == logIndex).toList();
    if (series.isEmpty()) {
      return Optional.empty();
    }
    var figures = new ArrayList<Figure>();
    for (int j = 0; j < summary.sensors().size(); j++) {
      String state = summary.sensors().get(j).state();
      var plotter = new SimulationPlotter(series, j, state, createAxis(state));
      figures.add(plotter.plotDetail());
      figures.add(plotter.plotOverview());
    }
    List<List<Cell>> excluded =
        summary.excludedStretches().stream()
            .filter(stretch -> stretch.logIndex() == logIndex)
            .map(stretch ->
                List.of(
                    Cell.ofNumber(stretch.startSeconds(), 5),
                    Cell.ofNumber(stretch.endSeconds(), 5)))
            .toList();
    return Optional.of(
        ReportSection.of(
            "The model against " + report.files().get(logIndex).name(),
            "The model is simulated on the logged input for %s s at a time, with estimates that were fitted without those rows. Each simulation starts from the filtered state."
                .formatted(formatNumber(summary.validation().horizonSeconds(), 2)),
            new Table("Excluded as disturbed", List.of("from (s)", "to (s)"), excluded, List.of()),
            figures));
  }

  private Figure.Axis createAxis(String stateName) {
    int index = equations.getStateNames().indexOf(stateName);
    return Figure.Axis.of(stateName, equations.getStates().get(index).unit());
  }
}
