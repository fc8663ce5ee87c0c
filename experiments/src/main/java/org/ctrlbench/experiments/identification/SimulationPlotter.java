package org.ctrlbench.experiments.identification;

import java.util.Arrays;
import java.util.List;
import java.util.function.IntToDoubleFunction;
import java.util.stream.DoubleStream;
import org.ctrlbench.experiments.table.Figure;
import org.ctrlbench.models.identification.SimulatedSeries;

/// Plots one sensor of one log beside the model's simulation of it.
///
/// @param series the log's fitted rows, in order
record SimulationPlotter(
    List<SimulatedSeries> series, int sensorIndex, String stateName, Figure.Axis axis) {
  /// A line keeps the extremes of about this many groups of rows.
  private static final int MAX_GROUP_COUNT = 600;

  private static final int DETAIL_SIMULATION_COUNT = 10;
  private static final int DETAIL_MAX_ROW_COUNT = 1500;
  private static final Figure.Axis TIME_AXIS = Figure.Axis.of("time", "s");

  /// The rows of `rows` from the start of simulation `first` to the end of simulation `last`.
  private record Window(SimulatedSeries rows, int first, int last) {
    int getStartRow() {
      return rows.restartRows()[first];
    }

    int getEndRow() {
      return SimulationPlotter.getEndRow(rows, last);
    }
  }

  /// Collects a line with gaps.
  private static final class LineBuilder {
    private final DoubleStream.Builder x = DoubleStream.builder();
    private final DoubleStream.Builder y = DoubleStream.builder();

    /// Adds the rows `from` to `to`, inclusive, and then a gap. Of each group of `groupSize` rows,
    /// only the minimum and the maximum remain.
    void addRows(
        IntToDoubleFunction time, IntToDoubleFunction value, int from, int to, int groupSize) {
      for (int start = from; start <= to; start += groupSize) {
        int minRow = start;
        int maxRow = start;
        for (int row = start; row <= Math.min(to, start + groupSize - 1); row++) {
          minRow = value.applyAsDouble(row) < value.applyAsDouble(minRow) ? row : minRow;
          maxRow = value.applyAsDouble(row) > value.applyAsDouble(maxRow) ? row : maxRow;
        }
        for (int row : Arrays.stream(new int[] {minRow, maxRow}).sorted().distinct().toArray()) {
          x.add(time.applyAsDouble(row));
          y.add(value.applyAsDouble(row));
        }
      }
      x.add(time.applyAsDouble(to));
      y.add(Double.NaN);
    }

    Figure.Series build(String name, String colorKey) {
      return Figure.Series.of(
          name, colorKey, Figure.Style.LINE, x.build().toArray(), y.build().toArray());
    }
  }

  /// Plots the consecutive simulations whose error is largest.
  Figure plotDetail() {
    Window window = findWorstWindow();
    SimulatedSeries rows = window.rows();
    double[] times = rows.times();
    int groupSize = Math.ceilDiv(window.getEndRow() - window.getStartRow() + 1, MAX_GROUP_COUNT);
    var logged = new LineBuilder();
    logged.addRows(
        row -> times[row],
        row -> rows.measured()[sensorIndex][row],
        window.getStartRow(),
        window.getEndRow(),
        groupSize);
    var simulated = new LineBuilder();
    for (int k = window.first(); k <= window.last(); k++) {
      simulated.addRows(
          row -> times[row],
          row -> rows.simulated()[sensorIndex][row],
          rows.restartRows()[k] + 1,
          getEndRow(rows, k),
          groupSize);
    }
    return Figure.of(
            stateName + " where the model is worst",
            TIME_AXIS,
            axis,
            List.of(simulated.build("model", "model"), logged.build("log", "")))
        .withNote("The model's line breaks where a simulation starts.");
  }

  /// Plots all fitted rows with the error of the model. Episodes whose clock starts again follow
  /// one another.
  Figure plotOverview() {
    int rowCount = series.stream().mapToInt(rows -> rows.times().length).sum();
    int groupSize = Math.ceilDiv(rowCount, MAX_GROUP_COUNT);
    var logged = new LineBuilder();
    var error = new LineBuilder();
    double offset = 0;
    double endTime = Double.NEGATIVE_INFINITY;
    for (SimulatedSeries rows : series) {
      double[] times = rows.times();
      offset = Math.max(offset, endTime - times[0]);
      double shift = offset;
      int lastRow = times.length - 1;
      logged.addRows(
          row -> times[row] + shift,
          row -> rows.measured()[sensorIndex][row],
          0,
          lastRow,
          groupSize);
      error.addRows(
          row -> times[row] + shift,
          row -> computeError(rows, row),
          rows.restartRows()[0] + 1,
          lastRow,
          groupSize);
      endTime = times[lastRow] + shift;
    }
    return Figure.of(
            stateName + " and the model's error",
            TIME_AXIS,
            axis,
            List.of(error.build("model - log", "model"), logged.build("log", "")))
        .withNote(
            "Gaps are rows that the fit does not use."
                + (offset > 0 ? " The episodes follow one another." : ""));
  }

  private Window findWorstWindow() {
    var worst = new Window(series.getFirst(), 0, 0);
    double maxError = -1;
    for (SimulatedSeries rows : series) {
      int simulationCount = rows.restartRows().length;
      int windowLength =
          Math.clamp(
              (long) DETAIL_MAX_ROW_COUNT * simulationCount / rows.times().length,
              1,
              DETAIL_SIMULATION_COUNT);
      for (int first = 0; first < simulationCount; first += windowLength) {
        int start = Math.max(0, Math.min(first, simulationCount - windowLength));
        var window = new Window(rows, start, Math.min(simulationCount, start + windowLength) - 1);
        double sumOfSquares = 0;
        for (int row = window.getStartRow() + 1; row <= window.getEndRow(); row++) {
          double error = computeError(rows, row);
          sumOfSquares += Double.isNaN(error) ? Double.POSITIVE_INFINITY : error * error;
        }
        if (sumOfSquares > maxError) {
          maxError = sumOfSquares;
          worst = window;
        }
      }
    }
    return worst;
  }

  private double computeError(SimulatedSeries rows, int row) {
    return rows.simulated()[sensorIndex][row] - rows.measured()[sensorIndex][row];
  }

  /// Returns the last row of a simulation, which is the first row of the next.
  private static int getEndRow(SimulatedSeries rows, int simulationIndex) {
    return simulationIndex + 1 < rows.restartRows().length
        ? rows.restartRows()[simulationIndex + 1]
        : rows.times().length - 1;
  }
}
