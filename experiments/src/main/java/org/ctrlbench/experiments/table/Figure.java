package org.ctrlbench.experiments.table;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// The data of a chart: either series, or a heat map over a grid. NaN marks a missing value.
///
/// @param note sentences printed below the chart; may be empty
public record Figure(
    String title, Axis x, Axis y, List<Series> series, @Nullable Grid grid, String note) {
  /// A figure without a note.
  public Figure(String title, Axis x, Axis y, List<Series> series, @Nullable Grid grid) {
    this(title, x, y, series, grid, "");
  }

  /// An axis whose name includes the unit.
  public record Axis(String name, boolean logarithmic) {
    public static Axis of(String name, String unit) {
      return new Axis(unit.isEmpty() ? name : "%s (%s)".formatted(name, unit), false);
    }
  }

  /// How a series is drawn.
  public enum Style {
    LINE,
    MARKED_LINE,
    POINTS,
    HOLLOW_POINTS,
    /// A horizontal reference line at `y[0]`.
    LEVEL
  }

  /// One line or set of points. The arrays are copied on construction and on access.
  ///
  /// @param method selects the color, which is the same in every figure; empty for grey
  /// @param low with `high`, the bounds of a band around the line; empty for no band
  public record Series(
      String name,
      String method,
      Style style,
      double[] x,
      double[] y,
      double[] low,
      double[] high) {
    public Series {
      x = x.clone();
      y = y.clone();
      low = low.clone();
      high = high.clone();
    }

    public static Series of(String name, String method, Style style, double[] x, double[] y) {
      return new Series(name, method, style, x, y, new double[0], new double[0]);
    }

    public static Series ofLevel(String name, String method, double value) {
      return of(name, method, Style.LEVEL, new double[0], new double[] {value});
    }

    @Override
    public double[] x() {
      return x.clone();
    }

    @Override
    public double[] y() {
      return y.clone();
    }

    @Override
    public double[] low() {
      return low.clone();
    }

    @Override
    public double[] high() {
      return high.clone();
    }
  }

  /// Values over a uniform grid. The arrays are copied on construction and on access.
  ///
  /// @param values the value at (`x[i]`, `y[j]`) has the index `i * y.length + j`
  /// @param signed whether the color scale is diverging, with 0 at its centre
  public record Grid(String name, double[] x, double[] y, float[] values, boolean signed) {
    public Grid {
      x = x.clone();
      y = y.clone();
      values = values.clone();
    }

    @Override
    public double[] x() {
      return x.clone();
    }

    @Override
    public double[] y() {
      return y.clone();
    }

    @Override
    public float[] values() {
      return values.clone();
    }
  }

  public static Figure of(String title, Axis x, Axis y, List<Series> series) {
    return new Figure(title, x, y, series, null);
  }

  public Figure withNote(String newNote) {
    return new Figure(title, x, y, series, grid, newNote);
  }

  /// Returns the plotted values, one row for each point.
  public Table toTable() {
    return grid == null ? tabulateSeries() : tabulateGrid(grid);
  }

  private Table tabulateSeries() {
    var rows = new ArrayList<List<Cell>>();
    for (Series line : series) {
      for (int k = 0; k < line.y.length; k++) {
        rows.add(
            List.of(
                Cell.of(line.name),
                createCell(line.x, k),
                createCell(line.y, k),
                createCell(line.low, k),
                createCell(line.high, k)));
      }
    }
    return new Table(title, List.of("series", x.name(), y.name(), "low", "high"), rows, List.of());
  }

  private Table tabulateGrid(Grid heatMap) {
    var rows = new ArrayList<List<Cell>>();
    for (int k = 0; k < heatMap.values.length; k++) {
      // Widening through the decimal text writes 0.1f as 0.1, not as 0.10000000149.
      double value = Double.parseDouble(Float.toString(heatMap.values[k]));
      rows.add(
          List.of(
              Cell.ofExact(heatMap.x[k / heatMap.y.length]),
              Cell.ofExact(heatMap.y[k % heatMap.y.length]),
              Cell.ofExact(value)));
    }
    return new Table(title, List.of(x.name(), y.name(), heatMap.name), rows, List.of());
  }

  private static Cell createCell(double[] values, int index) {
    return index < values.length ? Cell.ofExact(values[index]) : Cell.NONE;
  }
}
