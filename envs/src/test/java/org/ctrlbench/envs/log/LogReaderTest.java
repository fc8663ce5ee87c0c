package org.ctrlbench.envs.log;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.io.IOException;
import java.io.StringWriter;
import java.nio.ReadOnlyBufferException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorLocation.FileLocation;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.numerics.linalg.Matrices;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class LogReaderTest {
  private static final Equations PENDULUM = Tasks.load("pendulum").equations();
  private static final String PLAIN_CSV =
      "t,theta,omega,torque\n0,0.5,-1.5,2\n0.25,1.0,3.0,-0.25\n";

  @TempDir Path directory;

  static Stream<String> listVariants() {
    return Stream.of(
        PLAIN_CSV,
        "\ufeff" + PLAIN_CSV.replace("\n", "\r\n"),
        PLAIN_CSV.replace('\n', '\r'),
        PLAIN_CSV.replace(',', ';').replace('.', ','),
        "sep=;\n" + PLAIN_CSV.replace(',', ';'),
        PLAIN_CSV.replace(',', '\t'),
        PLAIN_CSV.toUpperCase(Locale.ROOT),
        "Rig 3, theta sweep\n\nOperator;\"A. N. Other\"\n" + PLAIN_CSV.replace("\n", "\n,,,\n\n"),
        "# " + PLAIN_CSV + "# end of run\n",
        PLAIN_CSV.replace(",", " , ").replace('-', '\u2212').strip(),
        "\"t\",\"theta\",\"omega\",\"torque\"\n0,\"0,5\",\"-1,5\",2\n\"0,25\",1,3,\"-0,25\"\n",
        ",torque,note,omega,theta_ref,Time,theta\n0,2,\"a,\nb\",-1.5,9,1700000000,5E-1\n1,-.25,,+3,9,1700000000.25,1,\n",
        "Time (ms),theta [deg],omega_rpm,torque / mN m\n100,28.64788975654116,-14.32394487827058,2000\n350,57.29577951308232,28.64788975654116,-250\n",
        "time_s,theta_rad,omega_deg_s,torque_Nm\n0,0.5,-85.94366926962348,2\n0.25,1,171.88733853924697,-0.25\n",
        "t,theta,omega,torque\n[min],mrad,rad s^-1,N·m\n0,500,-1.5,2\n0.004166666666666667,1000,3,-0.25\n");
  }

  @ParameterizedTest
  @MethodSource("listVariants")
  void readsVariantLikePlainCsv(String text) throws IOException {
    Log log = readLog(text);
    assertEquals(2, log.getRowCount());
    assertArrayEquals(new double[] {0, 0.25}, new double[] {log.getTime(0), log.getTime(1)}, 1e-13);
    assertArrayEquals(new double[] {0.5, -1.5, 2}, readRow(log, 0), 1e-13);
    assertArrayEquals(new double[] {1, 3, -0.25}, readRow(log, 1), 1e-13);
  }

  /// FastCSV rejects each of these by default.
  @ParameterizedTest
  @ValueSource(
      strings = {
        "Title with fewer fields\n" + PLAIN_CSV,
        "Title,with,more,fields,than,the,header\n" + PLAIN_CSV,
        "\"Run 3\" on the small rig\n" + PLAIN_CSV,
        PLAIN_CSV + "# comment with fewer fields\n",
        PLAIN_CSV + "# comment,\"with an unclosed quote\n",
        "\"t\";\"theta\";\"omega\";\"torque\"\n0;0.5;-1.5;2\n0.25;1.0;3.0;-0.25\n"
      })
  void readsFileThatIsNotStrictCsv(String text) throws IOException {
    readsVariantLikePlainCsv(text);
  }

  /// Each case has the text, the error code, the line, the column and the fields.
  static Stream<Arguments> listInvalidFiles() {
    return Stream.of(
        arguments(
            PLAIN_CSV.replace("3.0", "n/a"),
            LogError.NOT_FINITE_NUMBER,
            3,
            3,
            Map.of("cell", "n/a")),
        arguments(
            PLAIN_CSV.replace("3.0", "NaN"),
            LogError.NOT_FINITE_NUMBER,
            3,
            3,
            Map.of("cell", "NaN")),
        arguments(
            PLAIN_CSV.replace("3.0", "3d"), LogError.NOT_FINITE_NUMBER, 3, 3, Map.of("cell", "3d")),
        arguments(PLAIN_CSV.replace("3.0", ""), LogError.EMPTY_CELL, 3, 3, Map.of()),
        arguments(
            PLAIN_CSV.replace("3.0", "3e31"),
            LogError.VALUE_TOO_LARGE,
            3,
            3,
            Map.of("value", 3e31, "maxMagnitude", 1e30)),
        arguments(
            PLAIN_CSV + "#N/A,1,1,1\n", LogError.NOT_FINITE_NUMBER, 4, 1, Map.of("cell", "#N/A")),
        arguments(
            PLAIN_CSV + "\n0.1,0,0,0\n",
            LogError.TIME_DECREASES,
            5,
            1,
            Map.of("previousTime", 0.25, "time", 0.1)),
        arguments(
            PLAIN_CSV + "0.25,0,0,0\n",
            LogError.TIME_REPEATS,
            4,
            1,
            Map.of("time", 0.25, "state", "theta")),
        arguments(
            PLAIN_CSV + "0.5,1.1\n0.75,0,0,0",
            LogError.TOO_FEW_CELLS,
            4,
            3,
            Map.of("actualCount", 2)),
        arguments(
            PLAIN_CSV + "12:61:01,0,0,0\n",
            LogError.INVALID_TIME,
            4,
            1,
            Map.of("cell", "12:61:01")),
        arguments(
            PLAIN_CSV + "1,\"1,234.5\",0,0\n",
            LogError.THOUSANDS_SEPARATOR,
            4,
            2,
            Map.of("cell", "1,234.5")),
        arguments(
            PLAIN_CSV + "1,\"1,234\",0,0\n",
            LogError.MIXED_DECIMAL_MARKS,
            4,
            2,
            Map.of("cellWithPoint", "0.5", "cellWithComma", "1,234")),
        arguments(
            PLAIN_CSV.replace('.', ','),
            LogError.TOO_MANY_COMMAS,
            2,
            5,
            Map.of("expectedCount", 4)),
        arguments(
            PLAIN_CSV.replace(',', ';') + "1;0;0;0;0\n",
            LogError.TOO_MANY_CELLS,
            4,
            5,
            Map.of("expectedCount", 4)),
        arguments(
            PLAIN_CSV.replace("theta", "theta (furlong)"),
            LogError.INCOMPATIBLE_UNIT,
            1,
            2,
            Map.of("unit", "furlong", "expectedUnit", "rad")),
        arguments(
            PLAIN_CSV.replace("omega", "omega (deg)"),
            LogError.INCOMPATIBLE_UNIT,
            1,
            3,
            Map.of("unit", "deg", "expectedUnit", "rad/s")),
        arguments(
            PLAIN_CSV.replace("torque", "torque (MN m)"),
            LogError.INCOMPATIBLE_UNIT,
            1,
            4,
            Map.of("unit", "MN m", "expectedUnit", "N m")),
        arguments(
            PLAIN_CSV.replace("theta", "theta (\ufffd)"),
            LogError.UNDECODABLE_TEXT,
            1,
            2,
            Map.of("text", "\ufffd")),
        arguments(
            PLAIN_CSV.replace("omega", "speed"),
            LogError.MISSING_STATE_COLUMN,
            1,
            0,
            Map.of("name", "omega", "header", "t, theta, speed, torque")),
        arguments(
            PLAIN_CSV.replace("t,", "k,"),
            LogError.MISSING_TIME_COLUMN,
            1,
            0,
            Map.of("name", "t", "header", "k, theta, omega, torque")),
        arguments(
            PLAIN_CSV.replace("torque", "torque,theta (deg)"),
            LogError.AMBIGUOUS_COLUMNS,
            1,
            0,
            Map.of(
                "firstColumn", 2, "secondColumn", 5, "name", "theta", "key", "log.columns.theta")),
        arguments(
            "t,theta (deg),omega,torque\ns,rad,,\n0,0,0,0\n",
            LogError.CONFLICTING_UNITS,
            2,
            2,
            Map.of("unit", "rad")),
        arguments("t,theta,omega,torque\n", LogError.NO_ROWS, 0, 0, Map.of()),
        arguments(
            "0,0.5,-1.5,2\n",
            LogError.NO_HEADER,
            0,
            0,
            Map.of("columns", List.of("t", "theta", "omega", "torque"))),
        arguments(
            "",
            LogError.NO_HEADER,
            0,
            0,
            Map.of("columns", List.of("t", "theta", "omega", "torque"))));
  }

  @ParameterizedTest
  @MethodSource("listInvalidFiles")
  void reportsErrorCodeLocationAndFields(
      String text, LogError code, int line, int column, Map<String, Object> fields) {
    BadInputException error = assertThrows(BadInputException.class, () -> readLog(text));
    assertEquals(code, error.getCode());
    assertEquals(
        new FileLocation(directory.resolve("log.csv").toString(), line, column),
        error.findFileLocation().orElseThrow());
    assertEquals(fields, error.getFields());
  }

  @Test
  void distinguishesNamesThatDifferOnlyInCase() throws IOException {
    String task =
        """
        states = { T = { range = 1 }, v = { range = 1 } }
        inputs = { V = {} }
        dynamics = { T = "v", v = "V" }
        cost = { Q = [1, 1], R = 1 }
        """;
    Path file = Files.writeString(directory.resolve("log.csv"), "V,v,t,T\n1,2,3,4\n");
    Log log = LogReader.read(file, Tasks.parseTask("cases", task).equations());
    assertArrayEquals(new double[] {4, 2, 1}, readRow(log, 0));
  }

  @Test
  void readsWrittenEpisodesWithoutLoss() throws IOException {
    var random = new SplittableRandom(1);
    var builder = new Log.Builder("episodes", 3);
    for (int row = 0; row < 3000; row++) {
      if (row % 1000 == 0) {
        builder.startEpisode();
      }
      builder.addRow(
          row % 1000 / 7.0, random.doubles(3).map(x -> Math.tan(3 * x) * 1e-7).toArray());
    }
    Log expected = builder.build(List.of());
    var text = new StringWriter();
    LogWriter.writeCsv(expected, PENDULUM, text);
    Log actual = readLog(text.toString());
    assertEquals(expected.getEpisodeStarts(), actual.getEpisodeStarts());
    assertEquals(expected.getTimes(), actual.getTimes());
    for (int signalIndex = 0; signalIndex < 3; signalIndex++) {
      assertEquals(expected.getSignal(signalIndex), actual.getSignal(signalIndex));
    }
  }

  @Test
  void returnsImmutableLog() throws IOException {
    Log log = readLog(PLAIN_CSV);
    assertThrows(ReadOnlyBufferException.class, () -> log.getSignal(0).put(0, 1));
    assertThrows(ReadOnlyBufferException.class, () -> log.getTimes().put(0, 1));
    assertThrows(IndexOutOfBoundsException.class, () -> log.getValue(0, 2));
    log.getEpisodeStarts().set(1);
    assertEquals(1, log.getEpisodeStarts().cardinality());
  }

  @Test
  void readsOrRejectsMutatedFilesWithoutCrashing() throws IOException {
    var random = new SplittableRandom(2);
    List<String> corpus =
        Stream.concat(listVariants(), InstrumentLogTest.listInstrumentFiles()).toList();
    String alphabet = ":TZ,;\t\n\r\"#%()[]/^_.-+ 019eEtsm°\0\ufeff";
    int rejectedCount = 0;
    int iterationCount = Boolean.getBoolean("long") ? 20_000 : 2000;
    for (int iteration = 0; iteration < iterationCount; iteration++) {
      var text = new StringBuilder(corpus.get(random.nextInt(corpus.size())));
      for (int editCount = 1 + random.nextInt(4); editCount > 0; editCount--) {
        int index = random.nextInt(text.length());
        String replacement =
            random.nextInt(4) == 0 ? "" : "" + alphabet.charAt(random.nextInt(alphabet.length()));
        text.replace(index, index + random.nextInt(3), replacement);
      }
      try {
        Log log = readLog(text.toString());
        for (int row = 0; row < log.getRowCount(); row++) {
          assertTrue(Matrices.isFinite(readRow(log, row)), text.toString());
        }
        for (int row = 1; row < log.getRowCount(); row++) {
          assertTrue(log.isEpisodeStart(row) || log.getStepSeconds(row - 1) >= 0, text.toString());
          assertTrue(Double.isFinite(log.getTime(row)), text.toString());
        }
      } catch (BadInputException _) {
        rejectedCount++;
      }
    }
    assertTrue(
        rejectedCount > 0.25 * iterationCount && rejectedCount < 0.95 * iterationCount,
        "rejected: " + rejectedCount);
  }

  private Log readLog(String text) throws IOException {
    return LogReader.read(Files.writeString(directory.resolve("log.csv"), text), PENDULUM);
  }

  private static double[] readRow(Log log, int row) {
    return IntStream.range(0, log.getSignalCount())
        .mapToDouble(k -> log.getValue(k, row))
        .toArray();
  }
}
