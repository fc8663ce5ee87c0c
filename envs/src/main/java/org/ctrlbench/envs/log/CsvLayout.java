package org.ctrlbench.envs.log;

import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorLocation;

/// The field separator of a log file, and its header row.
///
/// @param headerLine counted from 1; without a header, the line before the first row of numbers
/// @param titleUnits the unit of each column, if a title row gives them; otherwise empty
record CsvLayout(char separator, long headerLine, CsvHeader header, List<String> titleUnits) {
  /// The header is searched for among this many initial rows.
  static final int MAX_TITLE_ROW_COUNT = 200;

  private static final char[] SEPARATORS = {',', ';', '\t', CsvRow.WHITESPACE};
  private static final int MAX_COLUMN_COUNT = 20_000;

  /// The first cell of the title row that has the units in a LabVIEW measurement file.
  private static final String UNIT_ROW_LABEL = "Y_Unit_Label";

  /// A layout that was found from the position of the numbers, whatever the headings are.
  ///
  /// @param score 2 for each number in the first data row, and −1 for each other cell
  private record NumericLayout(CsvLayout layout, int score) {}

  /// Finds the separator and the first row that match the most required columns.
  ///
  /// @throws BadInputException if the file has neither such a row nor a table of numbers
  static CsvLayout detectLayout(Path file, Charset charset, List<RequiredColumn> requiredColumns)
      throws IOException {
    boolean hasNamedColumn = requiredColumns.stream().anyMatch(column -> !column.isNumbered());
    var partialLayouts = new ArrayList<CsvLayout>();
    var numericLayouts = new ArrayList<NumericLayout>();
    for (char separator : SEPARATORS) {
      var rows = new ArrayList<CsvRow>();
      try (CsvReader<CsvRecord> reader = CsvRow.openReader(file, charset, separator)) {
        Iterator<CsvRecord> records = reader.iterator();
        for (int k = 0; k < MAX_TITLE_ROW_COUNT && records.hasNext(); k++) {
          CsvRow row = CsvRow.of(records.next(), separator);
          if (row.cells().size() > MAX_COLUMN_COUNT || row.isBlank()) {
            continue;
          }
          CsvLayout layout = create(separator, row, rows, requiredColumns);
          if (hasNamedColumn && layout.header.isComplete()) {
            return layout;
          }
          if (layout.header.countNamedMatches() > 0) {
            partialLayouts.add(layout);
          }
          rows.add(row);
        }
      }
      findNumericLayout(separator, rows, requiredColumns).ifPresent(numericLayouts::add);
    }
    // A title can contain a column's name too, so the numbers decide the separator and any tie.
    numericLayouts.stream()
        .max(Comparator.comparingInt(NumericLayout::score))
        .map(NumericLayout::layout)
        .ifPresent(numeric -> {
          partialLayouts.removeIf(layout -> layout.separator != numeric.separator);
          partialLayouts.addFirst(numeric);
        });
    if (partialLayouts.isEmpty()) {
      List<String> names = requiredColumns.stream().map(RequiredColumn::getPrimaryName).toList();
      throw new BadInputException(LogError.NO_HEADER, names)
          .withLocation(ErrorLocation.ofFile(file));
    }
    return Collections.max(
        partialLayouts, Comparator.comparingInt(layout -> layout.header.countNamedMatches()));
  }

  /// Returns the layout that starts at `row`, if that is a further header of this file.
  ///
  /// @param titleRows the rows since the last row of numbers
  Optional<CsvLayout> matchRepeatedHeader(CsvRow row, List<CsvRow> titleRows) {
    if (row.cells().size() > MAX_COLUMN_COUNT) {
      return Optional.empty();
    }
    return Optional.of(create(separator, row, titleRows, header.getRequiredColumns()))
        .filter(layout ->
            layout.header.hasSameHeadings(header)
                || (layout.header.isComplete() && layout.header.countNamedMatches() > 0));
  }

  /// Returns the cells of a row of headings or units.
  List<String> readLabels(CsvRow row) {
    return readLabels(separator, row);
  }

  private static List<String> readLabels(char separator, CsvRow row) {
    return (separator == CsvRow.WHITESPACE ? row.joinBracketedCells() : row).cells();
  }

  private static CsvLayout create(
      char separator, CsvRow row, List<CsvRow> titleRows, List<RequiredColumn> requiredColumns) {
    return new CsvLayout(
        separator,
        row.line(),
        new CsvHeader(readLabels(separator, row), requiredColumns),
        titleRows.reversed().stream()
            .filter(title -> title.getCell(0).equals(UNIT_ROW_LABEL))
            .findFirst()
            .map(title -> title.cells().stream().map(cell -> cell.replace(UNIT_ROW_LABEL, "")))
            .map(units -> units.toList())
            .orElse(List.of()));
  }

  /// Finds the first two consecutive rows with equally many numbers. The header is the row above
  /// them and above any rows of units, if it is wide enough.
  private static Optional<NumericLayout> findNumericLayout(
      char separator, List<CsvRow> rows, List<RequiredColumn> requiredColumns) {
    for (int k = 0; k + 1 < rows.size(); k++) {
      CsvRow row = rows.get(k);
      int score = scoreNumbers(row);
      if (score <= 0 || countNumbers(rows.get(k + 1)) != countNumbers(row)) {
        continue;
      }
      int headerIndex = k - 1;
      while (headerIndex > 0 && isUnitRow(readLabels(separator, rows.get(headerIndex)))) {
        headerIndex--;
      }
      boolean hasHeader =
          headerIndex >= 0
              && readLabels(separator, rows.get(headerIndex)).size() >= row.cells().size();
      CsvRow headerRow =
          hasHeader
              ? rows.get(headerIndex)
              : new CsvRow(row.line() - 1, Collections.nCopies(row.cells().size(), " "), false);
      return Optional.of(
          new NumericLayout(
              create(separator, headerRow, rows.subList(0, k), requiredColumns), score));
    }
    return Optional.empty();
  }

  private static int scoreNumbers(CsvRow row) {
    return 3 * countNumbers(row) - (int) row.cells().stream().filter(c -> !c.isBlank()).count();
  }

  private static int countNumbers(CsvRow row) {
    return row.isComment() ? 0 : (int) row.cells().stream().filter(DecimalParser::isNumber).count();
  }

  private static boolean isUnitRow(List<String> labels) {
    return labels.stream()
        .allMatch(label -> MeasurementUnit.parseUnit(CsvHeader.stripUnit(label)).isPresent());
  }
}
