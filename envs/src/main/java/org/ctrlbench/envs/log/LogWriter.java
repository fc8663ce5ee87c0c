package org.ctrlbench.envs.log;

import java.io.IOException;
import java.io.Writer;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.ctrlbench.envs.plant.Equations;

/// Writes a log as comma-separated values that [LogReader] reads back without loss.
public final class LogWriter {
  private LogWriter() {}

  /// Writes the header and the rows. With several episodes, a last column numbers them from 1. A
  /// state without a sensor has no column.
  public static void writeCsv(Log log, Equations equations, Writer writer) throws IOException {
    boolean hasEpisodeColumn = log.getEpisodeStarts().nextSetBit(1) > 0;
    String headerSuffix = hasEpisodeColumn ? "," + CsvHeader.EPISODE_COLUMN + "\n" : "\n";
    List<Integer> unmeasuredStates =
        IntStream.range(0, equations.getStates().size())
            .filter(i -> !log.hasSignal(i))
            .boxed()
            .toList();
    writer.write(
        RequiredColumn.listRequiredColumns(equations, unmeasuredStates, LogFormat.DEFAULT).stream()
            .map(RequiredColumn::getPrimaryName)
            .collect(Collectors.joining(",", "", headerSuffix)));
    var line = new StringBuilder();
    int episodeNumber = 0;
    for (int row = 0; row < log.getRowCount(); row++) {
      line.setLength(0);
      line.append(log.getTime(row));
      for (int signalIndex = 0; signalIndex < log.getSignalCount(); signalIndex++) {
        if (log.hasSignal(signalIndex)) {
          line.append(',').append(log.getValue(signalIndex, row));
        }
      }
      if (hasEpisodeColumn) {
        episodeNumber += log.isEpisodeStart(row) ? 1 : 0;
        line.append(',').append(episodeNumber);
      }
      writer.append(line.append('\n'));
    }
  }
}
