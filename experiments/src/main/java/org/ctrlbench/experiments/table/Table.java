package org.ctrlbench.experiments.table;

import java.util.ArrayList;
import java.util.List;
import java.util.SequencedMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.ctrlbench.numerics.Internal;

/// A table of plain text, which each [TableFormat] escapes as it requires.
///
/// @param notes sentences printed below the table
public record Table(String title, List<String> columns, List<List<Cell>> rows, List<String> notes) {
  /// The spaces between two columns in a terminal.
  static final int COLUMN_GAP = 2;

  /// A table with one row for each item, from a cell function for each column name.
  public static <T> Table ofItems(
      String title,
      SequencedMap<String, Function<T, Cell>> columns,
      List<T> items,
      List<String> notes) {
    List<List<Cell>> rows =
        items.stream()
            .map(item -> columns.values().stream().map(column -> column.apply(item)).toList())
            .toList();
    return new Table(title, List.copyOf(columns.keySet()), rows, notes);
  }

  /// Formats the table with aligned columns, for a terminal.
  public String toText() {
    return TableFormat.TEXT.formatTable(this);
  }

  /// Splits the table into consecutive blocks of columns whose text is at most `maxWidth` wide.
  /// Each block repeats the first column and has at least one other. The first block has the title,
  /// and the last one the notes.
  ///
  /// @param preferredColumn a column at which to start a block, if the table must be split
  @Internal
  public List<Table> splitColumns(int maxWidth, String preferredColumn) {
    int[] widths = computeColumnWidths();
    int preferredIndex = columns.indexOf(preferredColumn);
    var blocks = new ArrayList<Table>();
    int from = 1;
    do {
      int to = from;
      int width = widths[0];
      while (to < widths.length && (to == from || width + COLUMN_GAP + widths[to] <= maxWidth)) {
        width += COLUMN_GAP + widths[to++];
      }
      if (to < widths.length && from < preferredIndex && preferredIndex < to) {
        to = preferredIndex;
      }
      blocks.add(selectColumns(from, to));
      from = to;
    } while (from < widths.length);
    return blocks;
  }

  /// The maximum length of each column's name and displayed texts.
  int[] computeColumnWidths() {
    int[] widths = columns.stream().mapToInt(String::length).toArray();
    for (List<Cell> row : rows) {
      for (int k = 0; k < widths.length; k++) {
        widths[k] = Math.max(widths[k], row.get(k).text().length());
      }
    }
    return widths;
  }

  /// Returns the block of the first column and the columns from index `from` to `to`, exclusive.
  @Internal
  public Table selectColumns(int from, int to) {
    return new Table(
        from == 1 ? title : "",
        selectEntries(columns, from, to),
        rows.stream().map(row -> selectEntries(row, from, to)).toList(),
        to == columns.size() ? notes : List.of());
  }

  private static <T> List<T> selectEntries(List<T> line, int from, int to) {
    return Stream.concat(Stream.of(line.getFirst()), line.subList(from, to).stream()).toList();
  }

  /// For each column, whether all its cells are numeric. Such a column is right-aligned.
  boolean[] findNumericColumns() {
    boolean[] isNumeric = new boolean[columns.size()];
    for (int k = 0; k < isNumeric.length; k++) {
      int column = k;
      isNumeric[k] = !rows.isEmpty() && rows.stream().allMatch(row -> row.get(column).numeric());
    }
    return isNumeric;
  }
}
