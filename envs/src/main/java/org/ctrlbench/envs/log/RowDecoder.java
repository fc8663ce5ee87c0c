package org.ctrlbench.envs.log;

import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import java.util.Set;
import java.util.regex.Pattern;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.envs.log.CsvHeader.Column;

/// Converts the rows below one header to the values of the required columns, in the task's units.
final class RowDecoder {
  private static final double MAX_MAGNITUDE = 1e30;

  /// The start of a number or a timestamp.
  private static final Pattern VALUE_PREFIX = Pattern.compile("[-+\u2212\\d.,:eET\\s]*");

  /// A last cell counts as cut off after this many rows in which it had more decimals.
  private static final int MIN_FIXED_FORMAT_ROW_COUNT = 10;

  final CsvLayout layout;

  private final Path file;
  private final List<RequiredColumn> requiredColumns;
  private final List<Column> columns;
  private final boolean hasTimeColumn;
  private final int lastColumnIndex;
  private final int episodeColumnIndex;
  private final DecimalParser decimalParser;
  private final TimeParser timeParser;
  private final Set<String> notes;

  /// For each column, its unit as written; and the factor, which is NaN until a number needs it.
  private final String[] units;

  private final double[] conversionFactors;

  // The shape of the rows so far.
  private int rowCount;
  private int previousCellCount;
  private int minFractionLength = Integer.MAX_VALUE;
  private int maxFractionLength;

  /// @param notes receives the conversions and the unused columns
  /// @throws BadInputException if a column is missing or ambiguous
  RowDecoder(
      Path file,
      CsvLayout layout,
      DecimalParser decimalParser,
      TimeParser timeParser,
      Set<String> notes) {
    this.file = file;
    this.layout = layout;
    this.decimalParser = decimalParser;
    this.timeParser = timeParser;
    this.notes = notes;
    CsvHeader header = layout.header();
    this.requiredColumns = header.getRequiredColumns();
    this.columns = BadInputException.at(locateCell(layout.headerLine(), 0), header::resolveColumns);
    this.hasTimeColumn = requiredColumns.getFirst().isTime();
    this.lastColumnIndex = columns.stream().mapToInt(Column::index).max().orElseThrow();
    this.episodeColumnIndex = header.findEpisodeColumnIndex();
    this.units = columns.stream().map(Column::unit).toArray(String[]::new);
    this.conversionFactors = new double[columns.size()];
    Arrays.fill(conversionFactors, Double.NaN);
    applyUnits(layout.titleUnits(), layout.headerLine());
    List<String> unusedHeadings = header.listUnusedHeadings();
    if (!unusedHeadings.isEmpty()) {
      notes.add(
          "columns not used: " + MessageFormats.truncateText(String.join(", ", unusedHeadings)));
    }
  }

  /// Returns the decoder of the rows below a repeated header. Equal headings keep their units,
  /// since a row of units need not be repeated with them.
  RowDecoder continueAfterHeader(CsvLayout newLayout) {
    var next = new RowDecoder(file, newLayout, decimalParser, timeParser, notes);
    if (newLayout.header().hasSameHeadings(layout.header()) && newLayout.titleUnits().isEmpty()) {
      System.arraycopy(units, 0, next.units, 0, units.length);
    }
    next.previousCellCount = previousCellCount;
    return next;
  }

  /// Reads `row` as units if it precedes the data and has no digit at the start of a required cell.
  ///
  /// @return whether it did
  boolean readUnitRow(CsvRow row) {
    if (rowCount > 0 || columns.stream().anyMatch(c -> startsWithValue(row.getCell(c.index())))) {
      return false;
    }
    List<String> labels = layout.readLabels(row);
    // A single cell is a line of text or a rule.
    if (labels.size() > 1) {
      checkCellCount(new CsvRow(row.line(), labels, false));
      applyUnits(labels, row.line());
    }
    return true;
  }

  /// Writes the value of each required column to `values`. The time is in units of
  /// [#getTimeUnitSeconds].
  ///
  /// @throws BadInputException if the row is invalid
  void decodeRow(CsvRow row, double[] values) {
    checkCellCount(row);
    for (int k = 0; k < columns.size(); k++) {
      values[k] = readValue(row, k);
    }
    rowCount++;
    previousCellCount = row.cells().size();
    int fractionLength = measureFractionLength(row.getCell(lastColumnIndex));
    minFractionLength = Math.min(minFractionLength, fractionLength);
    maxFractionLength = Math.max(maxFractionLength, fractionLength);
  }

  /// Returns the unit of the decoded times. They are scaled after the first one is subtracted,
  /// which keeps the differences of large tick counts exact.
  double getTimeUnitSeconds() {
    return Double.isNaN(conversionFactors[0]) ? 1 : conversionFactors[0];
  }

  String getEpisodeLabel(CsvRow row) {
    return episodeColumnIndex < 0 ? "" : row.getCell(episodeColumnIndex);
  }

  /// Returns whether the first cell is a label such as `#12` in an unused column, which starts no
  /// comment.
  boolean startsWithRowLabel(CsvRow row) {
    return row.cells().size() == layout.header().getCellCount()
        && columns.stream().noneMatch(column -> column.index() == 0)
        && row.getCell(0).matches("#\\d+");
  }

  /// Returns whether `row` is text, such as a title or a footer, rather than data with an error.
  boolean isText(CsvRow row) {
    String cell = row.getCell(columns.getFirst().index()).strip();
    return !startsWithValue(cell) && !cell.startsWith("#");
  }

  /// Returns whether `row` appears to end within a required cell or before one, as the last line
  /// does when a logger stops while it writes.
  boolean isTruncated(CsvRow row) {
    int cellCount = row.cells().size();
    if (previousCellCount == 0) {
      return false;
    }
    if (cellCount > lastColumnIndex + 1) {
      return layout.separator() == CsvRow.WHITESPACE && cellCount < previousCellCount;
    }
    if (cellCount < previousCellCount) {
      return true;
    }
    String cell = row.getCell(lastColumnIndex).replace("\0", "");
    boolean isTime = hasTimeColumn && columns.getFirst().index() == lastColumnIndex;
    boolean hasValue =
        DecimalParser.isNumber(row.getCell(lastColumnIndex))
            || (isTime && TimeParser.isFormattedTime(cell));
    return hasValue
        ? rowCount >= MIN_FIXED_FORMAT_ROW_COUNT
            && minFractionLength == maxFractionLength
            && measureFractionLength(cell) < minFractionLength
        : VALUE_PREFIX.matcher(cell).matches();
  }

  /// Locates `error` at the time of `row`.
  BadInputException addTimeLocation(BadInputException error, CsvRow row) {
    return addCellLocation(error, row.line(), columns.getFirst());
  }

  private void applyUnits(List<String> labels, long line) {
    for (int k = 0; k < columns.size(); k++) {
      Column column = columns.get(k);
      String unit =
          column.index() < labels.size() ? CsvHeader.stripUnit(labels.get(column.index())) : "";
      if (unit.isEmpty() || column.isUnitConfigured()) {
        continue;
      }
      if (!column.unit().isEmpty()
          && MeasurementUnit.findConversionFactor(column.unit(), unit).orElse(0) != 1) {
        throw addCellLocation(
            new BadInputException(LogError.CONFLICTING_UNITS, unit), line, column);
      }
      units[k] = unit;
      conversionFactors[k] = Double.NaN;
    }
  }

  private double readValue(CsvRow row, int k) {
    Column column = columns.get(k);
    boolean isTime = hasTimeColumn && k == 0;
    double value;
    try {
      if (column.index() >= row.cells().size()) {
        throw new BadInputException(LogError.TOO_FEW_CELLS, row.cells().size());
      }
      String cell = row.getCell(column.index());
      if (isTime && TimeParser.isFormattedTime(cell)) {
        return checkMagnitude(timeParser.parseSeconds(cell)) / getTimeUnitSeconds();
      }
      value = checkMagnitude(decimalParser.parseCell(cell));
    } catch (BadInputException e) {
      throw addCellLocation(e, row.line(), column);
    }
    if (Double.isNaN(conversionFactors[k])) {
      conversionFactors[k] = resolveConversionFactor(k);
    }
    return isTime ? value : value * conversionFactors[k];
  }

  private static double checkMagnitude(double value) {
    if (Math.abs(value) > MAX_MAGNITUDE) {
      throw new BadInputException(LogError.VALUE_TOO_LARGE, value, MAX_MAGNITUDE);
    }
    return value;
  }

  private double resolveConversionFactor(int k) {
    String unit = units[k];
    if (unit.isEmpty()) {
      return 1;
    }
    RequiredColumn required = requiredColumns.get(k);
    String name = required.getPrimaryName();
    OptionalDouble factor = MeasurementUnit.findConversionFactor(unit, required.unit());
    if (factor.isEmpty()) {
      BadInputException error =
          unit.contains("\ufffd")
              ? new BadInputException(LogError.UNDECODABLE_TEXT, unit)
              : required.unit().isEmpty()
                  ? new BadInputException(LogError.TASK_HAS_NO_UNIT, name, unit)
                  : new BadInputException(LogError.INCOMPATIBLE_UNIT, unit, required.unit());
      throw addCellLocation(error, layout.headerLine(), columns.get(k));
    }
    if (factor.getAsDouble() != 1) {
      String target = required.unit().isEmpty() ? "" : " to " + required.unit();
      notes.add("%s converted from %s%s".formatted(name, unit, target));
    }
    return factor.getAsDouble();
  }

  /// With spaces as the separator, an empty cell or a heading of two words shifts the columns, so
  /// the counts must be equal.
  private void checkCellCount(CsvRow row) {
    int expectedCount = layout.header().getCellCount();
    int cellCount = row.cells().size();
    if (layout.separator() == CsvRow.WHITESPACE && cellCount != expectedCount) {
      throw new BadInputException(LogError.CELL_COUNT_MISMATCH, cellCount, expectedCount)
          .withLocation(locateCell(row.line(), 0));
    }
    for (int index = expectedCount; index < cellCount; index++) {
      if (!row.getCell(index).isBlank()) {
        LogError code =
            layout.separator() == ',' ? LogError.TOO_MANY_COMMAS : LogError.TOO_MANY_CELLS;
        throw new BadInputException(code, expectedCount)
            .withLocation(locateCell(row.line(), index + 1));
      }
    }
  }

  /// `1/s` is a unit, although it starts with a digit.
  private static boolean startsWithValue(String cell) {
    return cell.strip().matches("(?s)(?!1/\\p{L})[-+\u2212]?[.,]?\\d.*");
  }

  /// Returns the number of characters after the decimal mark; 0 if there is none.
  private static int measureFractionLength(String cell) {
    int markIndex = Math.max(cell.lastIndexOf('.'), cell.lastIndexOf(','));
    return markIndex < 0 ? 0 : cell.length() - markIndex - 1;
  }

  private BadInputException addCellLocation(BadInputException error, long line, Column column) {
    ErrorLocation position = locateCell(line, column.index() + 1);
    String heading = MessageFormats.truncateText(column.heading());
    return error.withLocations(
        heading.isEmpty()
            ? List.of(position)
            : List.of(position, ErrorLocation.ofContext("column '%s'".formatted(heading))));
  }

  private ErrorLocation locateCell(long line, int columnNumber) {
    return ErrorLocation.ofPosition(
        file.toString(), Math.clamp(line, 0, Integer.MAX_VALUE), columnNumber);
  }
}
