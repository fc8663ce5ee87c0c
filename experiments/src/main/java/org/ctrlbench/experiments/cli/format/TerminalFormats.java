package org.ctrlbench.experiments.cli.format;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.experiments.table.Cell;
import org.ctrlbench.experiments.table.Table;
import org.jspecify.annotations.Nullable;

/// Number and matrix formats that several commands print.
final class TerminalFormats {
  /// An entry below this fraction of its row's maximum is round-off error, and is printed as 0.
  private static final double RELATIVE_ZERO_TOLERANCE = 1e-14;

  private TerminalFormats() {}

  static String formatMatrix(
      String title, double[][] matrix, List<String> rowNames, List<String> columnNames) {
    var rows = new ArrayList<List<Cell>>();
    for (int i = 0; i < matrix.length; i++) {
      double zeroTolerance =
          RELATIVE_ZERO_TOLERANCE * Arrays.stream(matrix[i]).map(Math::abs).max().orElse(0);
      var row = new ArrayList<>(List.of(Cell.of("  " + rowNames.get(i))));
      for (double entry : matrix[i]) {
        row.add(createNumberCell(Math.abs(entry) < zeroTolerance ? 0 : entry, 6));
      }
      rows.add(row);
    }
    var columns = new ArrayList<>(List.of(""));
    columns.addAll(columnNames);
    return new Table(title, columns, rows, List.of()).toText();
  }

  /// A number without trailing zeros.
  static Cell createNumberCell(double value, int significantDigits) {
    return new Cell(
        NumberFormats.formatNumber(value, significantDigits), Double.toString(value), true);
  }

  /// Formats the duration that a cost covers, to follow a count of initial states.
  static String formatHorizon(double seconds, boolean isStated) {
    return isStated
        ? " over " + NumberFormats.formatNumber(seconds) + " s"
        : " until the loop settles";
  }

  static String formatCost(@Nullable Double cost) {
    return cost == null ? "diverged" : Cell.ofNumber(cost, 5).text();
  }
}
