package org.ctrlbench.experiments;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.CommonError;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.experiments.statistics.Statistics;
import org.ctrlbench.experiments.storage.OutputDirectory;
import org.ctrlbench.experiments.storage.TrialSummary;
import org.ctrlbench.experiments.study.Studies;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.experiments.table.Table;
import org.ctrlbench.experiments.trial.TrialRecord;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.store.ModelFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/// Opens files of format version 1, as release 0.1.0 wrote them. The fixtures are never
/// regenerated.
class StoredFilesTest {
  private static final Path FIXTURE_DIRECTORY =
      Path.of(System.getProperty("ctrlbench.root"), "experiments/src/test/resources/format-1");
  private static final OutputDirectory RESULTS =
      new OutputDirectory(FIXTURE_DIRECTORY.resolve("results"));

  @TempDir Path directory;

  static Stream<Path> listModelFiles() {
    return Stream.concat(
        StudyOutputReader.listFiles(RESULTS.path().resolve("models")).stream().map(File::toPath),
        Stream.of(FIXTURE_DIRECTORY.resolve("from-log.ctrl")));
  }

  @Test
  void readsTaskFile() {
    Task task = Tasks.readTask(FIXTURE_DIRECTORY.resolve("task.toml"));
    assertArrayEquals(new double[] {Math.PI / 6, 0}, task.frame().getTrim().x(), 1e-12);
    // The trim torque balances gravity: −4 sin(π / 6).
    assertArrayEquals(new double[] {-2}, task.frame().getTrim().u(), 1e-9);
    assertEquals(List.of("sum", "angle", "rate"), task.getCoordinates().getFeedbackStateNames());
    // LQR's gain on an integral is √(4 / 0.25).
    JsonNode summary = CliRunner.runForJson("show", FIXTURE_DIRECTORY.resolve("task.toml"));
    assertEquals(4, summary.findValue("K").at("/0/0").asDouble(), 1e-9);
  }

  @Test
  void readsSameTrialsFromStudyFileAndManifest() {
    List<TrialSpec> trials = Studies.read(FIXTURE_DIRECTORY.resolve("study.toml")).trials();
    assertEquals(5, trials.size());
    assertEquals(Json.toTree(RESULTS.readManifest().study().trials()), Json.toTree(trials));
  }

  @Test
  void readsEveryKeyOfTrialRecords() throws IOException {
    for (String key : RESULTS.readManifest().keys()) {
      JsonNode actual =
          Json.parse(Json.formatIndented(RESULTS.getTrials().findRecord(key).orElseThrow()));
      // Version 1 did not count measurements.
      assertEquals(0, ((ObjectNode) actual.at("/counts/plant")).remove("measurements").asInt());
      Json.parse(Files.readString(RESULTS.path().resolve(OutputDirectory.getRecordFileName(key))))
          .propertyStream()
          .filter(entry -> !entry.getKey().equals("checksum"))
          .forEach(entry -> assertEquals(entry.getValue(), actual.get(entry.getKey())));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{\"format_version\" : 1, \"key\" : ",
        "{\"format_version\" : \"one\", \"checksum\" : []}",
        "{\"format_version\" : {}, \"checksum\" : {}}",
        "[1] 2"
      })
  void treatsMalformedRecordAsMissing(String content) throws IOException {
    Files.createDirectory(directory.resolve("records"));
    Files.writeString(directory.resolve(OutputDirectory.getRecordFileName("a")), content);
    assertTrue(new OutputDirectory(directory).getTrials().findRecord("a").isEmpty());
  }

  @ParameterizedTest
  @MethodSource("listModelFiles")
  void reproducesRecordedCost(Path file) {
    double expectedCost = ModelFile.load(file).record().meanCost();
    assertEquals(
        1,
        CliRunner.runForJson("eval", file).required("mean_cost").asDouble() / expectedCost,
        1e-5);
  }

  @Test
  void reportsOutputDirectoryWithoutTraining() throws IOException {
    JsonNode rows =
        CliRunner.runForJson("report --out", directory, RESULTS.path()).required("rows");
    assertEquals(5, rows.size());
    assertTrue(
        Files.readString(directory.resolve("report.html")).contains("One model of each kind"));
    // The records have no successes, so the report scores their models again.
    for (JsonNode row : rows) {
      JsonNode stored =
          Json.parse(Files.readString(RESULTS.path().resolve(row.required("record").asString())));
      assertEquals(stored.required("status"), row.required("status"));
      assertEquals(
          1, row.required("mean_cost").asDouble() / stored.required("mean_cost").asDouble(), 1e-5);
      assertEquals(1, row.required("success_rate").asDouble());
      assertTrue(row.required("median_cost").isNumber());
    }
    assertEquals(1, rows.at("/0/lqr_ratio").asDouble(), 1e-12);
  }

  @Test
  void derivesSuccessOfStoredTrialWithoutModelFromItsStatus() {
    String key = RESULTS.readManifest().keys().getFirst();
    TrialSpec spec = RESULTS.readManifest().study().trials().getFirst();
    ObjectNode tree = Json.toObjectNode(RESULTS.getTrials().findRecord(key).orElseThrow());
    TrialSummary passed =
        TrialSummary.of(
            spec, RESULTS.getTrials(), Json.MAPPER.treeToValue(tree, TrialRecord.class));
    assertEquals(1, passed.getSuccessRate());
    assertArrayEquals(passed.costs(), passed.getSuccessfulCosts());
    TrialSummary unstable =
        TrialSummary.of(
            spec,
            RESULTS.getTrials(),
            Json.MAPPER.treeToValue(tree.put("status", "unstable"), TrialRecord.class));
    assertEquals(Double.NaN, unstable.getSuccessRate());
    assertEquals(0, Statistics.countNumbers(unstable.getSuccessfulCosts()));
  }

  @Test
  void showsLogAsDataSourceOfModel() throws IOException {
    Files.copy(FIXTURE_DIRECTORY.resolve("task.toml"), directory.resolve("task.toml"));
    Files.copy(FIXTURE_DIRECTORY.resolve("from-log.ctrl"), directory.resolve("from-log.ctrl"));
    Path study =
        Files.writeString(
            directory.resolve("study.toml"),
            """
            tasks = [{ task = "task.toml", optimum = false }]
            methods = [{ method = "ipa", model = "from-log.ctrl" }]
            """);
    JsonNode tree =
        CliRunner.runForJson("run --out", directory.resolve("out"), study).at("/tables/0");
    Table table = Json.MAPPER.treeToValue(tree, Table.class);
    assertEquals("log", ScalarPlantStudy.getCell(table, 0, "data").text());
  }

  @ParameterizedTest
  @CsvSource({"show, task.toml", "run --dry-run, study.toml"})
  void rejectsLaterFormatVersion(String command, String name) throws IOException {
    String text = Files.readString(FIXTURE_DIRECTORY.resolve(name));
    Path laterVersionFile =
        Files.writeString(
            directory.resolve(name), text.replace("version = 1", "version = 3\nnew_key = 0"));
    BadInputException error =
        CliRunner.runForError(CommonError.UNSUPPORTED_FORMAT_VERSION, command, laterVersionFile);
    assertEquals(laterVersionFile.toString(), error.findFileLocation().orElseThrow().file());
    assertEquals(3, ((Number) error.getField("version")).intValue());
  }
}
