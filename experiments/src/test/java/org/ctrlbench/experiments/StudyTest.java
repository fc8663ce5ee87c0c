package org.ctrlbench.experiments;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.CommonError;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.envs.task.TaskError;
import org.ctrlbench.experiments.storage.StorageError;
import org.ctrlbench.experiments.storage.TrialRepository;
import org.ctrlbench.experiments.study.Studies;
import org.ctrlbench.experiments.study.Study;
import org.ctrlbench.experiments.study.StudyError;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.method.SettingError;
import org.ctrlbench.models.method.Status;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class StudyTest {
  private static final String STUDY =
      """
      title = "Small"
      tasks = [{ task = "sos", starts = [[1, 1], [-1, 0.5]] }]
      actual = { nu = [1, 1.25] }
      seeds = 3

      [[methods]]
      method = "lqr"
      seeds = 1

      [[methods]]
      method = "ipa"
      settings = { policy = "greedy" }
      sweep = { iterations = [1, 8] }

      [[tables]]
      title = "Custom"
      columns = ["metric", "value"]
      rows = [["cost", { label = "ipa iterations=8", value = "cost" }], ["ok", { label = "lqr", value = "status", statistic = "count", matches = "ok" }]]
      """;

  private static final int TRIAL_COUNT = 2 * (1 + 2 * 3);

  @TempDir Path directory;
  private Path study;
  private Path output;

  @BeforeEach
  void writeStudy() throws IOException {
    study = Files.writeString(directory.resolve("study.toml"), STUDY);
    output = directory.resolve("out");
  }

  @Test
  void listsEveryCombinationInDryRunWithoutWriting() {
    JsonNode listing = CliRunner.runForJson("run --dry-run --out", output, study);
    assertEquals(TRIAL_COUNT, listing.path("trials").size());
    assertFalse(Files.exists(output));
  }

  @Test
  void computesEqualRowsForAnyThreadOrShardCount() {
    JsonNode expected = runForRows("run --threads 1 --out", directory.resolve("serial"), study);
    assertEquals(
        expected, runForRows("run --threads 2 --out", directory.resolve("parallel"), study));
    List<Path> shards = Stream.of("a", "b", "c").map(directory::resolve).toList();
    for (int index = 0; index < shards.size(); index++) {
      CliRunner.runForJson("run --shard " + (index + 1) + "/3 --out", shards.get(index), study);
    }
    CliRunner.runForError(StorageError.TRIALS_MISSING, "report", shards.getFirst());
    assertEquals(expected, runForRows("report", shards.toArray()));
  }

  @Test
  void writesRowsOfCommandLineFromJava() {
    var results = Experiments.runStudy(Studies.read(study), output);
    assertTrue(Files.exists(output.resolve("report.html")));
    assertEquals(
        runForRows("run --out", directory.resolve("command"), study),
        StudyOutputReader.removeTimings(Json.parse(Json.formatIndented(results.rows()))));
  }

  @Test
  void repeatsOnlyMissingCorruptOrChangedTrials() throws IOException {
    JsonNode expected = CliRunner.runForJson("run --out", output, study);
    assertEquals(expected, CliRunner.runForJson("report", output));
    Path record = output.resolve(expected.at("/rows/3/record").asString());
    Files.writeString(record, "{\"format_version\": 1, \"key");
    Files.writeString(output.resolve(expected.at("/rows/4/model").asString()), "PK");
    assertEquals(2, runPendingTrials());
    assertEquals(
        StudyOutputReader.removeTimings(expected.required("rows")),
        runForRows("run --out", output, study));
    Files.writeString(study, STUDY.replace("[1, 8]", "[2, 8]"));
    String stderr = CliRunner.runCommand("run --out", output, study).stderr();
    assertTrue(stderr.contains("8 of 14"), stderr);
    Files.writeString(study, STUDY.replace("Small", "Another"));
    var error = CliRunner.runForError(StorageError.OTHER_STUDY, "run --out", output, study);
    assertEquals("Small", error.getField("title"));
  }

  @Test
  void sharesPlantIndependentTrainingAmongPlants() {
    JsonNode rows = CliRunner.runForJson("run --out", output, study).path("rows");
    assertEquals(rows.at("/0/train_seconds"), rows.at("/1/train_seconds"));
    assertEquals(rows.at("/1/lqr_mean_cost"), rows.at("/1/mean_cost"));
    assertTrue(rows.at("/1/mean_cost").asDouble() > rows.at("/0/mean_cost").asDouble());
  }

  @Test
  void appliesCommandLineOptionsToEveryTrial() throws IOException {
    Files.writeString(study, "tasks = \"sos\"\nmethods = [\"lqr\", \"ipa\"]");
    String options = " --preset paper --set iterations=2 --actual nu=1.25 --out";
    assertEquals(
        runForRows("compare sos --methods lqr,ipa" + options, directory.resolve("compare")),
        runForRows("run" + options, output, study));
    Files.writeString(study, STUDY);
    CliRunner.runForError(StudyError.PARAMETER_ALREADY_SET, "run --actual nu=2", study);
    var error = CliRunner.runForError(CommonError.UNKNOWN_NAME, "run --set iteration=2", study);
    assertEquals("iteration", error.getField("name"));
  }

  @Test
  void fillsCustomTableFromResults() {
    JsonNode rows = CliRunner.runForJson("run --out", output, study).at("/tables/0/rows");
    // The mean of V* = x1² / 2 + x2² over the two initial states.
    assertEquals(1.125, rows.at("/0/1/exact").asDouble(), 1e-4);
    assertEquals("1", rows.at("/1/1/text").asString());
  }

  @Test
  void keepsFractionInStatisticOfIntegers() throws IOException {
    Files.writeString(
        study,
        """
        tasks = [{ task = "sos", starts = [[1, 1]], optimum = false }]
        methods = [{ method = "lqr", seeds = [0, 1] }]
        [[tables]]
        title = "Seeds"
        query = { label = "lqr", value = "seed" }
        columns = ["mean", "deviation"]
        rows = [[{}, { statistic = "deviation" }]]
        """);
    JsonNode row = CliRunner.runForJson("run --out", output, study).at("/tables/0/rows/0");
    assertEquals(0.5, row.at("/0/exact").asDouble());
    assertEquals(Math.sqrt(0.5), row.at("/1/exact").asDouble(), 1e-12);
  }

  @Test
  void reportsDivergenceFromInitialStateOfStudy() throws IOException {
    // With |u| ≤ 1, dx/dt = x + u cannot return from x = 2.
    Path task =
        Files.writeString(
            directory.resolve("saturated.toml"),
            """
            states.x.range = 0.5
            inputs.u.limit = 1
            dynamics.x = "x + u"
            cost = { Q = 1, R = 1, horizon = 20 }
            """);
    JsonNode result = CliRunner.runForJson("compare --methods lqr --from 2 --out", output, task);
    assertEquals("diverged", result.at("/tables/0/rows/0/1/text").asString());
    assertEquals("diverged", result.at("/rows/0/status").asString());
    assertFalse(result.at("/rows/0/message").asString().isEmpty());
    Path record = output.resolve(result.at("/rows/0/record").asString());
    assertEquals(Status.OK, TrialRepository.readRecordFile(record).run().status());
  }

  @Test
  void replaysRecordAndDetectsModifiedSeed() throws IOException {
    JsonNode result = CliRunner.runForJson("run --out", output, study);
    Path record = output.resolve(result.at("/rows/13/record").asString());
    assertEquals(0, CliRunner.runForJson("replay", record).path("differences").size());
    Files.writeString(record, Files.readString(record).replace("\"seed\" : 2", "\"seed\" : 5"));
    assertEquals(1, CliRunner.runCommand("replay", record).exitCode());
    CliRunner.runForError(StorageError.RECORD_UNREADABLE, "replay", output.resolve("study.json"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          seeds = 3        | seed = 3                | 4  | UNKNOWN_NAME           | name       | seed
          "sos"            | "so"                    | 2  | UNKNOWN_TASK           | name       | so
          nu = [           | mu = [                  | 3  | UNKNOWN_NAME           | name       | mu
          { iterations     | { iteration             | 10 | UNKNOWN_NAME           | name       | iteration
          label = "lqr"    | label = "LQR"           | 18 | UNKNOWN_NAME           | name       | LQR
          value = "cost"   | value = "cost.over_lgr" | 18 | UNKNOWN_NAME           | name       | cost.over_lgr
          value = "cost"   | value = "step.x1.rise"  | 18 | UNKNOWN_NAME           | name       | step.x1.rise
          method = "lqr"   | method = "ipa"          | 10 | DUPLICATE_LABEL        | label      | ipa
          seeds = 3        | seeds = 150000          | 10 | TOO_MANY_TRIALS        | maxCount   | 200000
          seeds = 3        | seeds = 0               | 4  | INVALID_SEED_COUNT     | count      | 0.0
          seeds = 3        | seeds = 1.5             | 4  | NOT_AN_INTEGER       | value      | 1.5
          seeds = 1        | from = "random"         | 8  | TRAINING_BOX_MISSING   | task       | sos
          [1, 8]           | 8                       | 13 | SWEEP_NOT_A_LIST       | key        | iterations
          0.5]] }          | 0.5]] }, "sos"          | 2  | DUPLICATE_TASK         | name       | sos
          ["metric",       | [                       | 18 | TOO_MANY_CELLS         | cellCount  | 2
          starts =         | steps = { output = "x1", command = 1, seconds = 1 }, starts =    | 2 | COMMAND_WITHOUT_INTEGRATOR | output | x1
          starts =         | steps = { output = "x1", from = [0, 1], seconds = 1 }, starts =  | 2 | ZERO_STEP | output | x1
          """)
  void reportsErrorCodeAndLine(
      String original, String replacement, int line, String code, String field, String value)
      throws IOException {
    BadInputException error = readInvalidStudy(original, replacement);
    assertEquals(code, error.getCode().name(), error.getMessage());
    assertEquals(value, error.getField(field).toString());
    ErrorLocation.FileLocation location = error.findFileLocation().orElseThrow();
    assertEquals(study.toString(), location.file());
    assertEquals(line, location.line(), error.getMessage());
  }

  @Test
  void reportsPositionOfInvalidStateOrSetting() throws IOException {
    BadInputException stateError = readInvalidStudy("[-1, 0.5]", "[-1]");
    assertEquals(TaskError.WRONG_STATE_LENGTH, stateError.getCode());
    assertEquals(2, stateError.findFileLocation().orElseThrow().line());
    BadInputException settingError = readInvalidStudy("[1, 8]", "[1, 0]");
    assertEquals(SettingError.OUT_OF_RANGE, settingError.getCode());
    assertEquals(10, settingError.findFileLocation().orElseThrow().line());
    assertEquals(
        List.of(
            ErrorLocation.ofPosition(study.toString(), 3, 12), ErrorLocation.ofKey("actual.mu")),
        readInvalidStudy("nu = [", "mu = [").getLocations());
  }

  @Test
  void suggestsClosestMetricPath() throws IOException {
    BadInputException error = readInvalidStudy("value = \"cost\"", "value = \"cost.over_lgr\"");
    assertTrue(error.getField("hint").toString().contains("'cost.over_lqr'"), error.getMessage());
  }

  @Test
  void readsOrRejectsStudyWithRandomlyReplacedValue() throws IOException {
    var random = new SplittableRandom(9);
    List<String> replacements =
        List.of("0", "-1", "1e30", "nan", "[]", "{}", "[[]]", "[{}]", "\"\"", "\"x\"", "true");
    String measurements =
        """
        map = { count = 3, labels = ["lqr"] }, \
        steps = [{ output = "x1", from = [1, 1], seconds = 1 }], \
        random_starts = { count = 2, box = { x1 = 1 }, success = [{ time = 1, within = { x1 = 1 } }] }, \
        """;
    String text = STUDY.replace("starts = ", measurements + "starts = ");
    for (int repetition = 0; repetition < 600; repetition++) {
      int startIndex = text.indexOf("= ", random.nextInt(text.lastIndexOf("= "))) + 2;
      Files.writeString(
          study,
          text.substring(0, startIndex)
              + replacements.get(random.nextInt(replacements.size()))
              + text.substring(findValueEnd(text, startIndex)));
      try {
        assertFalse(Studies.read(study).trials().isEmpty());
      } catch (BadInputException error) {
        assertTrue(error.getMessage().startsWith(study.toString()), error.getMessage());
      }
    }
  }

  @Test
  void readsBuiltInStudiesAndSuite() {
    assertEquals(
        List.of(191, 1944, 243, 24),
        Studies.BUILT_IN.stream().map(name -> Studies.loadBuiltIn(name).trials().size()).toList());
    Path suite = Path.of(System.getProperty("ctrlbench.root"), "suite", "study.toml");
    assertFalse(Studies.read(suite).trials().isEmpty());
  }

  @Test
  void returnsCopiesOfInitialStates() throws IOException {
    Files.writeString(study, STUDY.replace("seeds = 1", "from = [1, 2]"));
    Study parsed = Studies.read(study);
    parsed.getTask("sos").initialStates().getFirst()[0] = 9;
    parsed.trials().getFirst().initialState()[0] = 9;
    assertArrayEquals(new double[] {1, 1}, parsed.getTask("sos").initialStates().getFirst());
    assertArrayEquals(new double[] {1, 2}, parsed.trials().getFirst().initialState());
  }

  /// Returns the index after the TOML value that starts at `startIndex`.
  private static int findValueEnd(String text, int startIndex) {
    int index = startIndex;
    for (int depth = 0; depth > 0 || ",}]\n".indexOf(text.charAt(index)) < 0; index++) {
      switch (text.charAt(index)) {
        case '[', '{' -> depth++;
        case ']', '}' -> depth--;
        default -> {}
      }
    }
    return index;
  }

  private BadInputException readInvalidStudy(String original, String replacement)
      throws IOException {
    Files.writeString(study, STUDY.replace(original, replacement));
    CliRunner result = CliRunner.runCommand("run --dry-run", study);
    assertEquals(2, result.exitCode(), result.stderr());
    return result.error().orElseThrow();
  }

  private int runPendingTrials() {
    return CliRunner.runForJson("run --shard 1/1 --out", output, study)
        .required("trials_run")
        .asInt();
  }

  /// Runs a command, and returns its rows without their timings.
  private static JsonNode runForRows(String commandLine, Object... arguments) {
    return StudyOutputReader.removeTimings(
        CliRunner.runForJson(commandLine, arguments).required("rows"));
  }
}
