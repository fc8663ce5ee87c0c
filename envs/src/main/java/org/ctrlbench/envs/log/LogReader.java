package org.ctrlbench.envs.log;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.CsvRecord;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Iterator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.CommonError;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.envs.plant.Equations;
import org.jspecify.annotations.Nullable;

/// Reads a text file of separated values as a [Log]. An error's location has the line and the index
/// of the cell.
public final class LogReader {
  private static final int MAX_FILE_GIGABYTES = 4;

  private final Path file;
  private final LogFormat format;
  private final List<String> stateNames;

  /// The signal of each required column that follows the time.
  private final int[] signalIndices;

  private final DecimalParser decimalParser = new DecimalParser();
  private final TimeParser timeParser = new TimeParser(decimalParser);
  private final Log.Builder builder;
  private final Set<String> notes = new LinkedHashSet<>();
  private final double[] rowValues;
  private RowDecoder decoder;
  private int repeatedHeaderCount;

  /// The text and the truncated row since the last data row. They are valid only before a repeated
  /// header or the end of the file; otherwise `deferredError` is thrown.
  private final List<CsvRow> skippedRows = new ArrayList<>();

  private @Nullable BadInputException deferredError;

  // The state after the previous data row. Times are in units of timeUnitSeconds.
  private final double[] signalValues;
  private String episodeLabel = "";
  private boolean followsHeader;
  private double timeUnitSeconds;
  private double episodeStartTime;
  private double previousTime;

  private LogReader(
      Path file, Equations equations, Collection<Integer> unmeasuredStates, LogFormat format)
      throws IOException {
    this.file = file;
    this.format = format;
    this.stateNames = equations.getStateNames();
    List<RequiredColumn> requiredColumns =
        RequiredColumn.listRequiredColumns(equations, unmeasuredStates, format);
    this.rowValues = new double[requiredColumns.size()];
    this.signalValues = new double[stateNames.size() + equations.getInputs().size()];
    Arrays.fill(signalValues, Double.NaN);
    this.signalIndices =
        IntStream.range(0, signalValues.length)
            .filter(k -> !unmeasuredStates.contains(k))
            .toArray();
    this.builder = new Log.Builder(String.valueOf(file.getFileName()), signalValues.length);
    CsvLayout layout = CsvLayout.detectLayout(file, format.charset(), requiredColumns);
    this.decoder = new RowDecoder(file, layout, decimalParser, timeParser, notes);
  }

  /// Reads a log with the states and inputs of `equations`.
  ///
  /// @throws BadInputException with a [LogError] if the content is invalid
  public static Log read(Path file, Equations equations) {
    return read(file, equations, List.of());
  }

  /// Reads a log that has no column for the states whose indices are in `unmeasuredStates`. Their
  /// values are NaN.
  ///
  /// @throws BadInputException with a [LogError] if the content is invalid
  public static Log read(Path file, Equations equations, Collection<Integer> unmeasuredStates) {
    return read(file, equations, unmeasuredStates, LogFormat.DEFAULT);
  }

  /// Reads a log whose headings, time or encoding `format` gives.
  ///
  /// @throws BadInputException with a [LogError] if the content is invalid
  public static Log read(
      Path file, Equations equations, Collection<Integer> unmeasuredStates, LogFormat format) {
    try {
      if (!Files.isRegularFile(file)) {
        throw addFileLocation(new BadInputException(CommonError.FILE_NOT_FOUND), file);
      }
      if (Files.size(file) > (long) MAX_FILE_GIGABYTES << 30) {
        throw addFileLocation(
            new BadInputException(LogError.FILE_TOO_LARGE, MAX_FILE_GIGABYTES), file);
      }
      return new LogReader(file, equations, unmeasuredStates, format).readRows();
    } catch (CsvParseException e) {
      String reason =
          e.getMessage() + ". " + Objects.requireNonNullElse(e.getCause(), e).getMessage();
      throw addFileLocation(new BadInputException(LogError.INVALID_CSV, reason).withCause(e), file);
    } catch (IOException | UncheckedIOException e) {
      throw addFileLocation(new BadInputException(CommonError.FILE_UNREADABLE, e), file);
    }
  }

  private Log readRows() throws IOException {
    CsvLayout layout = decoder.layout;
    try (CsvReader<CsvRecord> reader =
        CsvRow.openReader(file, format.charset(), layout.separator())) {
      Iterator<CsvRecord> records = reader.iterator();
      while (records.hasNext()) {
        CsvRow row = CsvRow.of(records.next(), layout.separator());
        if (row.line() > layout.headerLine() && !row.isBlank()) {
          readRow(row, !records.hasNext());
        }
      }
    }
    if (builder.getRowCount() == 0) {
      throw Objects.requireNonNullElseGet(
          deferredError, () -> addFileLocation(new BadInputException(LogError.NO_ROWS), file));
    }
    if (!skippedRows.isEmpty()) {
      CsvRow first = skippedRows.getFirst();
      notes.add(
          skippedRows.size() > 1
              ? "the last %d lines were dropped: they are not rows of data"
                  .formatted(skippedRows.size())
              : "the last line (%d) was dropped: it is %s"
                  .formatted(first.line(), decoder.isText(first) ? "text" : "incomplete"));
    }
    if (repeatedHeaderCount > 0) {
      notes.add(
          MessageFormats.formatCount(repeatedHeaderCount, "repeated header")
              + " skipped, with any text or incomplete line before one");
    }
    return builder.build(List.copyOf(notes));
  }

  private void readRow(CsvRow row, boolean isLast) {
    if (row.isComment() && !decoder.startsWithRowLabel(row)) {
      // Only a comment with as many cells as a header is examined, since matching is slow.
      if (row.cells().size() >= rowValues.length) {
        readRepeatedHeader(row);
      }
      return;
    }
    if (isLast && decoder.isTruncated(row)) {
      skippedRows.add(row);
      return;
    }
    try {
      decoder.decodeRow(row, rowValues);
    } catch (BadInputException e) {
      if (!readRepeatedHeader(row) && !decoder.readUnitRow(row)) {
        deferError(row, e);
      }
      return;
    }
    if (deferredError != null) {
      throw deferredError;
    }
    addRow(row);
  }

  /// Continues with the columns of `row` if it is a header, and returns whether it is.
  private boolean readRepeatedHeader(CsvRow row) {
    Optional<CsvLayout> layout = decoder.layout.matchRepeatedHeader(row, skippedRows);
    if (layout.isEmpty()) {
      return false;
    }
    decoder = decoder.continueAfterHeader(layout.get());
    repeatedHeaderCount++;
    followsHeader = true;
    skippedRows.clear();
    deferredError = null;
    return true;
  }

  private void deferError(CsvRow row, BadInputException error) {
    BadInputException firstError = Objects.requireNonNullElse(deferredError, error);
    boolean isSkippable =
        decoder.isText(row) || (skippedRows.isEmpty() && decoder.isTruncated(row));
    if (!isSkippable || skippedRows.size() == CsvLayout.MAX_TITLE_ROW_COUNT) {
      throw firstError;
    }
    deferredError = firstError;
    skippedRows.add(row);
  }

  /// Adds `rowValues`, which were decoded from `row`.
  private void addRow(CsvRow row) {
    int firstSignalColumn = rowValues.length - signalIndices.length;
    double time = firstSignalColumn == 0 ? builder.getRowCount() : rowValues[0];
    double unitSeconds = format.sampleTimeSeconds().orElse(decoder.getTimeUnitSeconds());
    String label = decoder.getEpisodeLabel(row);
    // A logger that restarts writes its header again, and its clock starts again.
    boolean startsEpisode =
        builder.getRowCount() == 0
            || (!label.isBlank() && !label.equals(episodeLabel))
            || (followsHeader && (time <= previousTime || unitSeconds != timeUnitSeconds));
    followsHeader = false;
    if (startsEpisode) {
      builder.startEpisode();
      episodeLabel = label;
      episodeStartTime = time;
      timeUnitSeconds = unitSeconds;
    } else if (time < previousTime) {
      throw decoder.addTimeLocation(
          new BadInputException(LogError.TIME_DECREASES, previousTime, time), row);
    }
    boolean repeatsTime = !startsEpisode && time == previousTime;
    for (int k = 0; k < signalIndices.length; k++) {
      int signalIndex = signalIndices[k];
      double value = rowValues[firstSignalColumn + k];
      if (repeatsTime && signalIndex < stateNames.size() && value != signalValues[signalIndex]) {
        throw decoder.addTimeLocation(
            new BadInputException(LogError.TIME_REPEATS, time, stateNames.get(signalIndex)), row);
      }
      signalValues[signalIndex] = value;
    }
    previousTime = time;
    builder.addRow((time - episodeStartTime) * timeUnitSeconds, signalValues);
  }

  private static BadInputException addFileLocation(BadInputException error, Path file) {
    return error.withLocation(ErrorLocation.ofFile(file));
  }
}
