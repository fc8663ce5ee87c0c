package org.ctrlbench.envs.log;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.CommonError;
import org.ctrlbench.envs.ErrorCode;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.task.Tasks;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Reads the forms that loggers and instruments write. Each has the two rows of [#PLAIN_CSV].
class InstrumentLogTest {
  private static final Equations PENDULUM = Tasks.load("pendulum").equations();
  private static final String HEADER = "t,theta,omega,torque\n";
  private static final String FIRST_ROW = "0,0.5,-1.5,2\n";
  private static final String SECOND_ROW = "0.25,1.0,3.0,-0.25\n";
  private static final String PLAIN_CSV = HEADER + FIRST_ROW + SECOND_ROW;
  private static final String LABVIEW_TITLE =
      """
      Channels\t3\t\t\t
      Samples\t1\t1\t1\t
      Y_Unit_Label\tmrad\trad/s\tNm\t
      ***End_of_Header***\t\t\t\t
      X_Value\ttheta\tomega\ttorque\tComment
      """;

  @TempDir Path directory;

  static Stream<String> listInstrumentFiles() {
    return Stream.of(
        PLAIN_CSV.replace(',', ' '),
        "#  " + PLAIN_CSV.replace(",", " \t  ").replace("\n", "\n   "),
        "% time [ms]  theta (rad)  omega  torque [N m]\n0  0.5  -1.5  2\n250  1  3  -0.25\n",
        "t theta omega torque\n[s] [mrad] [rad/s] [N m]\n---- ---- ---- ----\n0 500 -1.5 2\n0.25 1000 3 -0.25\n",
        HEADER + "-,-,-,-\n" + FIRST_ROW + SECOND_ROW,
        HEADER + "--------\n" + FIRST_ROW + SECOND_ROW,
        HEADER + FIRST_ROW + "# gains, kp, kd, changed\n# a 3\" pulley,\"unclosed\n" + SECOND_ROW,
        HEADER + FIRST_ROW + "#0.1,9,9,9\n% paused\n// resumed\n" + SECOND_ROW,
        "id,t,theta,omega,torque\n#1," + FIRST_ROW + "#2," + SECOND_ROW,
        HEADER + FIRST_ROW + HEADER + SECOND_ROW,
        "# " + HEADER + FIRST_ROW + "# " + HEADER + SECOND_ROW,
        HEADER + FIRST_ROW + "0.1,0.\nLogger v2 ready\ntorque,t,omega,theta\n-0.25,0.25,3,1\n",
        HEADER + "ms,,,\n" + FIRST_ROW + HEADER + "250,1,3,-0.25\n",
        PLAIN_CSV + "End of log\nMean,0.75,0.75,0.875\n",
        PLAIN_CSV + "\0\0\0\0",
        "LabVIEW Measurement\t\nTime\t10:00:00.5\n"
            + (LABVIEW_TITLE + "0\t500\t-1.5\t2\n\n" + LABVIEW_TITLE + "0.25\t1000\t3\t-0.25\n"),
        "X_Value\ttheta\tX_Value\tomega\tX_Value\ttorque\n0\t0,5\t0\t-1,5\t0\t2\n0,25\t1\t0,25\t3\t0,25\t-0,25\n",
        "theta,omega,torque,time\n0.5,-1.5,2,10:00:00.00\n1,3,-0.25,10:00:00.25\n",
        replaceTimes("0 sec", "0.25 sec"),
        replaceTimes("750ms", "1s"),
        replaceTimes("2026-03-01T10:00:00.000", "2026-03-01T10:00:00.250"),
        replaceTimes("2026-12-31 23:59:59.875Z", "2027-01-01 00:00:00.125Z"),
        replaceTimes("2026-10-25T02:59:59.875+02:00", "2026-10-25T02:00:00.125+01:00"),
        replaceTimes("28-Feb-2026 23:59:59.875", "01-Mar-2026 00:00:00.125"),
        replaceTimes("01/02/2026 11:59:59.875 PM", "01/03/2026 12:00:00.125 AM"),
        replaceTimes("23:59:59.875", "00:00:00.125"),
        replaceTimes("0 days 23:59:59.875000", "1 days 00:00:00.125000"),
        replaceTimes("10:00:00", "10:00:00.25").replace("t,", "Time (UTC),"));
  }

  @ParameterizedTest
  @MethodSource("listInstrumentFiles")
  void readsInstrumentFileLikePlainCsv(String text) throws IOException {
    assertHasPlainRows(readLog(text, LogFormat.DEFAULT));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"0.5", "0.5,0.01", "0.5,0.01,2,", "0.5,0.01,2,-", "0.5,0.01,2,1e", "0.5,0.0\0\0"})
  void dropsPartialLastLineWithNote(String lastLine) throws IOException {
    Log log = readLog(PLAIN_CSV + lastLine, LogFormat.DEFAULT);
    assertHasPlainRows(log);
    assertEquals(List.of("the last line (4) was dropped: it is incomplete"), log.getNotes());
  }

  @Test
  void dropsLastLineThatEndsWithinFixedFormatNumber() throws IOException {
    String text =
        IntStream.range(0, 20)
            .mapToObj(row -> String.format(Locale.ROOT, "%d,0,0,%.3e\n", row, 1.234e-5))
            .collect(Collectors.joining("", HEADER, ""));
    assertEquals(20, readLog(text.strip(), LogFormat.DEFAULT).getRowCount());
    assertEquals(20, readLog(text + "20,0,0,1.234", LogFormat.DEFAULT).getRowCount());
  }

  @Test
  void startsEpisodeWhereTimeRestartsAfterRepeatedHeader() throws IOException {
    Log log = readLog(PLAIN_CSV + PLAIN_CSV, LogFormat.DEFAULT);
    assertArrayEquals(new int[] {0, 2}, log.getEpisodeStarts().stream().toArray());
    assertEquals(0.25, log.getTime(3));
  }

  static Stream<Arguments> listFilesWithSettings() {
    String rows = FIRST_ROW + SECOND_ROW;
    Map<String, String> numbers = Map.of("theta", "2", "omega", "3", "torque", "4");
    return Stream.of(
        arguments(
            "Run 7\nmillis;Angle [mrad];Rate;Motor cmd;theta\n0;500;-1,5;2;9\n250;1000;3;-0,25;9\n",
            selectColumns(
                Map.of("theta", "Angle", "omega", "rate", "torque", "Motor cmd"), "millis (ms)")),
        arguments(
            "t,Angle (mrad),Angle (raw),omega,torque\n0,500,9,-1.5,2\n0.25,1000,9,3,-0.25\n",
            selectColumns(Map.of("theta", "Angle (mrad)"), null)),
        arguments(
            "t,enc_mrad,omega,cmd_A\n0,500,-1.5,2\n0.25,1000,3,-0.25\n",
            selectColumns(Map.of("theta", "enc_mrad", "torque", "cmd_A"), null)),
        arguments(
            "t,omega,theta,torque\n" + rows,
            selectColumns(Map.of("theta", "omega", "omega", "theta"), null)),
        arguments(rows, selectColumns(numbers, "1")),
        arguments("Rig 3\n" + rows.replace(',', ' '), selectColumns(numbers, "1")),
        arguments(
            "a,b,c,d\ns,mrad,rad/s,Nm\n0,500,-1.5,2\n0.25,1000,3,-0.25\n",
            selectColumns(numbers, "1")),
        arguments(
            "t,theta,theta,omega,torque\n0,9,0.5,-1.5,2\n0.25,9,1,3,-0.25\n",
            selectColumns(Map.of("theta", "3"), null)),
        arguments("theta,omega,torque\n0.5,-1.5,2\n1,3,-0.25\n", withSampleTime(0.25)),
        arguments(PLAIN_CSV.replace("0.25,1.0", "0,1.0"), withSampleTime(0.25)));
  }

  @ParameterizedTest
  @MethodSource("listFilesWithSettings")
  void readsFileWithSettingsLikePlainCsv(String text, LogFormat format) throws IOException {
    assertHasPlainRows(readLog(text, format));
  }

  @ParameterizedTest
  @ValueSource(strings = {"windows-1252", "UTF-16LE"})
  void decodesWithNamedEncodingOnly(String encoding) throws IOException {
    Charset charset = LogFormat.findCharset(encoding);
    String text =
        "t,theta [°],omega,torque\n0,28.64788975654116,-1.5,2\n0.25,57.29577951308232,3,-0.25\n";
    Path file = Files.writeString(directory.resolve("log.csv"), text, charset);
    var error = assertThrows(BadInputException.class, () -> LogReader.read(file, PENDULUM));
    assertTrue(error.getMessage().contains("log.encoding"), error.getMessage());
    var format = new LogFormat(Map.of(), Optional.empty(), OptionalDouble.empty(), charset);
    assertHasPlainRows(LogReader.read(file, PENDULUM, List.of(), format));
  }

  /// Each case has the text, the format, the error code and the line.
  static Stream<Arguments> listInvalidFiles() {
    LogFormat plain = LogFormat.DEFAULT;
    return Stream.of(
        arguments(
            HEADER + FIRST_ROW + "ERROR 7\n" + SECOND_ROW, plain, LogError.NOT_FINITE_NUMBER, 3),
        arguments(
            "t Set Point theta omega torque spare\n0 9 0.5 -1.5 2 9\n0.25 9 1 3 -0.25 9\n",
            plain,
            LogError.CELL_COUNT_MISMATCH,
            2),
        arguments(replaceTimes("0 kg", "1 kg"), plain, LogError.INVALID_TIME, 2),
        arguments(
            replaceTimes("2026-02-30T10:00:00", "2026-02-30T10:00:01"),
            plain,
            LogError.INVALID_TIME,
            2),
        arguments(
            replaceTimes("01/02/2026 10:00:00", "02/02/2026 10:00:01"),
            plain,
            LogError.AMBIGUOUS_DATE,
            3),
        arguments(replaceTimes("10:00:01", "10:00:00"), plain, LogError.TIME_DECREASES, 3),
        arguments(
            PLAIN_CSV,
            selectColumns(Map.of("theta", "angle"), null),
            LogError.MISSING_SELECTED_COLUMN,
            1),
        arguments(PLAIN_CSV, selectColumns(Map.of(), "5"), LogError.MISSING_SELECTED_COLUMN, 1),
        arguments(
            PLAIN_CSV,
            selectColumns(Map.of("theta", "2", "omega", "2"), null),
            LogError.COLUMN_SELECTED_TWICE,
            1));
  }

  @ParameterizedTest
  @MethodSource("listInvalidFiles")
  void reportsErrorCodeAndLine(String text, LogFormat format, ErrorCode code, int line) {
    var error = assertThrows(BadInputException.class, () -> readLog(text, format));
    assertEquals(code, error.getCode());
    assertEquals(line, error.findFileLocation().orElseThrow().line());
  }

  @Test
  void listsColumnsAndNamesSettingIfNoHeadingMatches() {
    String text = "Sweep of theta\nk;Angle;Rate;Cmd\n0;0,5;-1,5;2\n1;1;3;-0,25\n";
    var timeError = assertThrows(BadInputException.class, () -> readLog(text, LogFormat.DEFAULT));
    assertEquals(LogError.MISSING_TIME_COLUMN, timeError.getCode());
    assertEquals("k, Angle, Rate, Cmd", timeError.getFields().get("header"));
    assertTrue(timeError.getMessage().contains("log.sample_time"));
    var stateError = assertThrows(BadInputException.class, () -> readLog(text, withSampleTime(1)));
    assertTrue(stateError.getMessage().contains("log.columns.theta="), stateError.getMessage());
  }

  @Test
  void rejectsInvalidSettings() throws IOException {
    Path file = Files.writeString(directory.resolve("log.csv"), PLAIN_CSV);
    LogFormat omegaColumn = selectColumns(Map.of("omega", "3"), null);
    assertFalse(LogReader.read(file, PENDULUM, List.of(1)).hasSignal(1));
    assertCode(
        LogError.COLUMN_FOR_UNMEASURED_STATE,
        () -> LogReader.read(file, PENDULUM, List.of(1), omegaColumn));
    assertCode(
        CommonError.UNKNOWN_NAME,
        () -> LogReader.read(file, PENDULUM, List.of(), selectColumns(Map.of("Theta", "2"), null)));
    assertCode(LogError.BLANK_HEADING, () -> selectColumns(Map.of(), " "));
    assertCode(LogError.INVALID_SAMPLE_TIME, () -> withSampleTime(0));
    assertCode(LogError.UNKNOWN_ENCODING, () -> LogFormat.findCharset("no such"));
    assertCode(
        LogError.CONFLICTING_TIME_SETTINGS,
        () ->
            new LogFormat(
                Map.of(), Optional.of("t"), OptionalDouble.of(1), StandardCharsets.UTF_8));
  }

  private static void assertCode(ErrorCode expected, Runnable action) {
    assertEquals(expected, assertThrows(BadInputException.class, action::run).getCode());
  }

  private static String replaceTimes(String firstTime, String secondTime) {
    return HEADER + firstTime + ",0.5,-1.5,2\n" + secondTime + ",1.0,3.0,-0.25\n";
  }

  private static LogFormat selectColumns(Map<String, String> columns, String timeColumn) {
    return new LogFormat(
        columns, Optional.ofNullable(timeColumn), OptionalDouble.empty(), StandardCharsets.UTF_8);
  }

  private static LogFormat withSampleTime(double seconds) {
    return new LogFormat(
        Map.of(), Optional.empty(), OptionalDouble.of(seconds), StandardCharsets.UTF_8);
  }

  private Log readLog(String text, LogFormat format) throws IOException {
    Path file = Files.writeString(directory.resolve("log.csv"), text);
    return LogReader.read(file, PENDULUM, List.of(), format);
  }

  private static void assertHasPlainRows(Log log) {
    assertEquals(2, log.getRowCount());
    assertEquals(1, log.getEpisodeStarts().cardinality());
    double[][] expected = {{0, 0.5, -1.5, 2}, {0.25, 1, 3, -0.25}};
    for (int row = 0; row < 2; row++) {
      double[] actual = {
        log.getTime(row), log.getValue(0, row), log.getValue(1, row), log.getValue(2, row)
      };
      assertArrayEquals(expected[row], actual, 1e-13);
    }
  }
}
