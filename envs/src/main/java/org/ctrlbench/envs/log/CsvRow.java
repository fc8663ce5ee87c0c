package org.ctrlbench.envs.log;

import de.siegmar.fastcsv.reader.CommentStrategy;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;

/// One row of a log file.
///
/// @param line counted from 1
/// @param cells those of a comment start with its comment character, unless spaces separate them
record CsvRow(long line, List<String> cells, boolean isComment) {
  /// Stands for any run of spaces and tabs.
  static final char WHITESPACE = ' ';

  /// `#N/A`, `#DIV/0!` and the like, or the `####` of a column that is too narrow.
  private static final Pattern SPREADSHEET_ERROR = Pattern.compile("#(N/A|[A-Z/0]+[!?]|#+)");

  private static final String OPENING_BRACKETS = "([{";
  private static final String CLOSING_BRACKETS = ")]}";
  private static final int MAX_BRACKETED_LENGTH = 200;

  // FastCSV has no replacement for allowExtraCharsAfterClosingQuote, which title rows need.
  @SuppressWarnings("removal")
  static CsvReader<CsvRecord> openReader(Path file, Charset charset, char separator)
      throws IOException {
    return CsvReader.builder()
        .fieldSeparator(separator)
        .detectBomHeader(true)
        .commentStrategy(CommentStrategy.READ)
        // Title rows need not be valid CSV. Data rows are checked cell by cell.
        .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
        .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
        .allowExtraCharsAfterClosingQuote(true)
        .allowUnclosedQuote(true)
        .ofCsvRecord(file, charset);
  }

  static CsvRow of(CsvRecord record, char separator) {
    // NumPy and MATLAB write the header as a comment, so a comment has cells too.
    List<String> fields =
        record.isComment()
            ? Arrays.asList(
                ("#" + record.getField(0).replace("\"", "")).split(String.valueOf(separator), -1))
            : record.getFields();
    List<String> cells = separator == WHITESPACE ? splitAtWhitespace(fields) : fields;
    String first = cells.isEmpty() ? "" : cells.getFirst().stripLeading();
    boolean isComment =
        first.startsWith("%")
            || first.startsWith("//")
            || (first.startsWith("#") && !(cells.size() > 1 && isValueCell(first, cells.get(1))));
    boolean hasMarkerCell = isComment && separator == WHITESPACE && first.matches("[#%/]+");
    return new CsvRow(
        record.getStartingLineNumber(),
        hasMarkerCell ? cells.subList(1, cells.size()) : cells,
        isComment);
  }

  /// Returns the cell at `index`, or "" beyond the end of the row.
  String getCell(int index) {
    return index < cells.size() ? cells.get(index) : "";
  }

  boolean isBlank() {
    return getCell(0).isBlank() && cells.stream().allMatch(String::isBlank);
  }

  /// Returns this row with each unit in brackets joined to the name before it, as in `torque [N
  /// m]`, which splitting at spaces has separated.
  CsvRow joinBracketedCells() {
    var joined = new ArrayList<String>();
    for (String cell : cells) {
      String previous = joined.isEmpty() ? "" : joined.getLast();
      boolean continuesCell =
          !previous.isEmpty()
              && previous.length() < MAX_BRACKETED_LENGTH
              && (countCharacters(previous, OPENING_BRACKETS)
                      > countCharacters(previous, CLOSING_BRACKETS)
                  || (OPENING_BRACKETS.indexOf(cell.charAt(0)) >= 0
                      && countCharacters(previous, OPENING_BRACKETS) == 0));
      joined.add(continuesCell ? joined.removeLast() + " " + cell : cell);
    }
    return new CsvRow(line, joined, isComment);
  }

  private static boolean isValueCell(String cell, String nextCell) {
    return SPREADSHEET_ERROR.matcher(cell).matches()
        && (DecimalParser.isNumber(nextCell) || SPREADSHEET_ERROR.matcher(nextCell).matches());
  }

  private static long countCharacters(String text, String characters) {
    return text.chars().filter(c -> characters.indexOf(c) >= 0).count();
  }

  private static List<String> splitAtWhitespace(List<String> fields) {
    var cells = new ArrayList<String>();
    for (String field : fields) {
      for (String cell : field.split("\t", -1)) {
        if (!cell.isEmpty()) {
          cells.add(cell);
        }
      }
    }
    return cells;
  }
}
