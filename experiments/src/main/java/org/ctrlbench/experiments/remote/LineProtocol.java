package org.ctrlbench.experiments.remote;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.ctrlbench.numerics.linalg.Matrices;

/// The text protocol of a controller program. A request is a line with a count n, followed by n
/// lines of numbers. The response is n lines of numbers, separated by whitespace or commas.
final class LineProtocol {
  private static final int MAX_LINE_LENGTH = 10_000;
  private static final Pattern SEPARATOR = Pattern.compile("[\\s,]+");

  private LineProtocol() {}

  /// @param integerCount the number of leading entries of a row that are written as integers
  static String formatRequest(List<double[]> rows, int integerCount) {
    var request = new StringBuilder().append(rows.size()).append('\n');
    for (double[] row : rows) {
      for (int index = 0; index < row.length; index++) {
        request
            .append(
                index < integerCount
                    ? Long.toString((long) row[index])
                    : Double.toString(row[index]))
            .append(index + 1 < row.length ? ' ' : '\n');
      }
    }
    return request.toString();
  }

  /// Reads one line of `inputCount` finite numbers for each of `requestRows`.
  static List<double[]> readResponse(
      ChildProcess.LineSource lines, List<double[]> requestRows, int inputCount)
      throws IOException, ChildProcessException {
    var inputs = new ArrayList<double[]>();
    for (double[] requestRow : requestRows) {
      String line = lines.readLine(MAX_LINE_LENGTH).strip();
      double[] input = parseNumbers(line);
      if (input.length != inputCount || !Matrices.isFinite(input)) {
        throw new ChildProcessException(RemoteError.INVALID_RESPONSE, line, requestRow, inputCount);
      }
      inputs.add(input);
    }
    return inputs;
  }

  /// Returns an empty array if a token is not a number.
  private static double[] parseNumbers(String line) {
    try {
      return SEPARATOR.splitAsStream(line).mapToDouble(Double::parseDouble).toArray();
    } catch (NumberFormatException _) {
      return new double[0];
    }
  }
}
