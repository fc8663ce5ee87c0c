package org.ctrlbench.experiments;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.CommonError;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.experiments.cli.CommandError;
import org.ctrlbench.experiments.study.Studies;
import org.ctrlbench.experiments.study.StudyError;
import org.ctrlbench.experiments.study.TrialConditions;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.experiments.table.Table;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.method.Method;
import org.ctrlbench.models.method.Methods;
import org.ctrlbench.models.run.PlantSpec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/// Runs budgets, scenarios and tests on the plant of [ScalarPlantStudy]. From (1, 0), the gain k
/// costs (1 + k²) / (2 (k − a)).
class ConditionsStudyTest {
  @TempDir Path directory;
  private Path task;

  @BeforeEach
  void writeTask() throws IOException {
    task =
        Files.writeString(
            directory.resolve("plant.toml"), ScalarPlantStudy.TASK + "starts.points = [[1, 0]]\n");
  }

  @Test
  void scoresOneTrainingOnEveryTestPlant() throws IOException {
    JsonNode rows = compare("--methods ipa --actual a=0.5 --test-actual a=-1,0.25").get("rows");
    assertEquals(3, rows.size());
    double k = readRecord(rows.get(0)).at("/gain/0/0").asDouble();
    assertEquals(0.5 + Math.sqrt(1.25), k, 1e-3);
    for (JsonNode row : rows) {
      double a = row.at("/actual/a").asDouble();
      assertEquals(computeCost(k, a), row.get("mean_cost").asDouble(), 1e-4);
      assertEquals(a == 0.5, row.get("trained_on").isNull());
      assertEquals(readRecord(rows.get(0)).get("model_hash"), readRecord(row).get("model_hash"));
    }
    assertEquals(0.5, rows.at("/1/trained_on/actual/a").asDouble());
    CliRunner.runForJson("replay", getOutput().resolve(rows.at("/1/record").asString()));
  }

  @Test
  void resumesTestWithoutTrainingAgain() throws IOException {
    JsonNode training = readRecord(compare("--methods ipa --actual a=0.5").at("/rows/0"));
    // A worker process scores the test, so the stored training must reach it.
    JsonNode rows =
        compare("--methods ipa --actual a=0.5 --test-actual a=0 --time-limit 600").get("rows");
    assertEquals(training, readRecord(rows.get(0)));
    assertEquals(training.get("train_seconds"), rows.at("/1/train_seconds"));
    assertEquals(training.get("model_hash"), readRecord(rows.get(1)).get("model_hash"));
  }

  @Test
  void givesTestTheStatusOfTrainingWithoutController() {
    JsonNode rows = compare("--methods ipa --budget episodes=0 --test-actual a=-1").get("rows");
    assertEquals(
        List.of("insufficient-data", "insufficient-data"), rows.findValuesAsString("status"));
    assertEquals(-1, rows.at("/1/actual/a").asDouble());
  }

  @Test
  void trainsPlantIndependentMethodOnceForAllBudgets() {
    JsonNode rows =
        compare("--methods lqr --budget seconds=5,15,60 --budget episodes=2").get("rows");
    assertEquals(
        List.of(5.0, 15.0, 60.0),
        rows.valueStream().map(row -> row.at("/budget/seconds").asDouble()).toList());
    for (JsonNode row : rows) {
      assertEquals(2, row.at("/budget/episodes").asInt());
      assertEquals(rows.at("/0/train_seconds"), row.get("train_seconds"));
    }
  }

  @Test
  void keepsEveryRunWithinItsBudget() {
    JsonNode output = compare("--methods ipa --actual a=0.5 --budget seconds=0,1000");
    assertEquals(
        List.of("insufficient-data", "ok"), output.get("rows").findValuesAsString("status"));
    assertEquals(0, output.at("/rows/0/counts/plant/seconds").asDouble());
    assertTrue(
        Files.exists(
            getOutput().resolve("figures/01-plant-with-a-0-5-cost-against-plant-seconds.csv")));
  }

  @Test
  void replacesTrainingScenarioInTest() {
    JsonNode rows =
        compare("--methods lqr --actual a=-1 --scenario input_gain=0.5 --test-scenario ideal")
            .get("rows");
    // The cost charges the applied input, so the effective gain is 0.5.
    assertEquals(1.25 / 3, rows.at("/0/mean_cost").asDouble(), 1e-4);
    assertEquals(0.5, rows.at("/1/mean_cost").asDouble(), 1e-4);
    assertEquals(0.5, rows.at("/1/trained_on/scenario/input_gain").asDouble());
  }

  @Test
  void expandsConditionsOfStudyFile() throws IOException {
    Files.writeString(directory.resolve("slow.toml"), "input_delay = 0.1");
    Path file =
        writeStudy(
            """
            scenario = ["slow.toml", { sample_time = 0.05 }]
            budget = { episodes = [1, 10] }
            test = [{ scenario = "ideal" }, { actual = { a = [-1, -2] } }]
            methods = ["lqr", { method = "ipa", scenario = {}, budget = {}, test = [] }]
            """);
    List<TrialSpec> trials = Studies.read(file).trials();
    assertEquals(2 * 2 * 4 + 1, trials.size());
    ScenarioSpec slow = ScenarioSpec.parse("input_delay=0.1");
    assertEquals(
        List.of(
            new PlantSpec(Map.of(), slow),
            new PlantSpec(Map.of(), ScenarioSpec.IDEAL),
            new PlantSpec(Map.of("a", -1.0), slow),
            new PlantSpec(Map.of("a", -2.0), slow)),
        trials.stream().limit(4).map(TrialSpec::getScoredPlant).toList());
    assertEquals(
        new TrialConditions("plant", PlantSpec.NOMINAL, null, Budget.UNLIMITED),
        trials.getLast().getConditions());
    // --budget replaces the two budgets, so their trials merge.
    assertEquals(
        2 * 4 + 1,
        CliRunner.runForJson("run --dry-run --budget seconds=9", file).get("trials").size());
    CliRunner.runForError(
        StudyError.SCENARIO_KEY_ALREADY_SET, "run --dry-run --sample-time 0.1", file);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          budget = { episode = 3 }                     | UNKNOWN_NAME
          budget = { episodes = [1, 2.5] }             | FRACTIONAL_BUDGET
          budget = { seconds = -1 }                    | INVALID_BUDGET
          budget = { seconds = [] }                    | INVALID_BUDGET_COUNT
          scenario = { input_delay = -1 }              | NEGATIVE_SCENARIO_VALUE
          scenario = { measurement_noise = { z = 1 } } | UNKNOWN_NAME
          test = [{}]                                  | EMPTY_TEST
          test = { actual = { b = 1 } }                | UNKNOWN_NAME
          """)
  void rejectsInvalidConditionWithItsPosition(String line, String expectedCode) throws IOException {
    Path file = writeStudy(line + "\nmethods = [\"lqr\"]");
    BadInputException error = assertThrows(BadInputException.class, () -> Studies.read(file));
    assertEquals(expectedCode, error.getCode().toString());
    assertEquals(2, error.findFileLocation().orElseThrow().line());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          train --method lqr --budget episodes=1,2 | BUDGET_LIST
          train --method lqr --budget 10           | INVALID_ASSIGNMENT
          train --method lqr --device tpu          | UNKNOWN_NAME
          compare --budget samples=10              | UNKNOWN_NAME
          compare --budget seconds=abc             | INVALID_NUMBER
          compare --test-actual b=1                | UNKNOWN_NAME
          compare --test-scenario input_delay=-1   | NEGATIVE_SCENARIO_VALUE
          compare --test-scenario measured=z       | UNKNOWN_NAME
          """)
  void rejectsInvalidOptionBeforeWritingOutput(String commandLine, String expectedCode) {
    CliRunner result = CliRunner.runCommand(commandLine + " --out", getOutput(), task);
    assertEquals(expectedCode, result.error().orElseThrow().getCode().toString());
    assertFalse(Files.exists(getOutput()));
  }

  @Test
  void selectsDefaultMethodsByModelError() {
    for (String options :
        List.of("a=0", "a=0 --sample-time 0.1", "a=0.5", "a=0 --scenario input_gain=2")) {
      boolean hasModelError = options.contains("0.5") || options.contains("gain");
      List<String> expected =
          Methods.loadAll().stream()
              .filter(method -> method.getDefaultSelection().isSelected(hasModelError))
              .map(Method::name)
              .toList();
      JsonNode trials =
          CliRunner.runForJson("compare --dry-run --actual " + options, task).get("trials");
      assertEquals(expected, trials.findValuesAsString("method"), options);
    }
  }

  @Test
  void appliesOptionsToComponentsThatTestDoesNotReplace() throws IOException {
    Path file =
        writeStudy("methods = [\"lqr\"]\ntest.scenario = [\"ideal\", { input_delay = 0.1 }]");
    JsonNode trials =
        CliRunner.runForJson("run --dry-run --actual a=-1 --sample-time 0.05", file).get("trials");
    assertEquals(3, trials.size());
    assertEquals(
        Json.toTree(new PlantSpec(Map.of("a", -1.0), ScenarioSpec.IDEAL)), trials.at("/1/test"));
    assertEquals(0.05, trials.at("/2/test/scenario/sample_time").asDouble());
  }

  @Test
  void keepsOtherRowsIfLearnerExits() throws IOException {
    Path file = writeStudy("methods = [\"lqr\", \"mine\"]\ntest.actual.a = -1");
    CliRunner.runForError(CommonError.UNKNOWN_NAME, "run --dry-run", file);
    CliRunner.runForError(
        CommandError.LEARNER_NOT_IN_STUDY,
        "run --dry-run --learner mine=a --learner other=b",
        file);
    JsonNode rows =
        CliRunner.runForJson(1, "run --out", getOutput(), file, "--learner", "mine=exit 3")
            .get("rows");
    assertEquals(List.of("lqr", "lqr", "mine", "mine"), rows.findValuesAsString("method"));
    assertEquals(List.of("ok", "ok", "failed", "failed"), rows.findValuesAsString("status"));
    CliRunner.runForError(
        StudyError.LEARNER_MISSING,
        "run --dry-run",
        writeStudy("methods = [{ learner = \"mine\" }]"));
  }

  @Test
  void marksControllerThatCannotRunOnTestPlantAsNotApplicable() {
    // LQR does not feed y back, so it needs no sensor for it.
    JsonNode rows = compare("--methods lqr --test-scenario measured=x").get("rows");
    assertEquals(List.of("ok", "ok"), rows.findValuesAsString("status"));
    rows =
        compare(
                "--methods lqr --scenario measured=x --sample-time 0.1 --test-scenario sample_time=0.2")
            .get("rows");
    assertEquals(List.of("ok", "not-applicable"), rows.findValuesAsString("status"));
    // The marginal mode x cannot be observed from y.
    assertEquals(
        2, CliRunner.runCommand("compare --dry-run --test-scenario measured=y", task).exitCode());
  }

  @Test
  void reportsStandardErrorOnlyUnderNoise() {
    JsonNode output =
        compare("--methods lqr --scenario measurement_noise=0.01 --test-scenario ideal");
    double standardError = output.at("/rows/0/mean_cost_standard_error").asDouble();
    assertTrue(standardError > 0);
    assertTrue(output.at("/rows/1/mean_cost_standard_error").isNull());
    Table table = Json.MAPPER.treeToValue(output.at("/tables/0"), Table.class);
    assertEquals(standardError, ScalarPlantStudy.getNumber(table, 0, "standard error"));
  }

  private static double computeCost(double k, double a) {
    return (1 + k * k) / (2 * (k - a));
  }

  private JsonNode compare(String options) {
    return CliRunner.runForJson("compare --threads 1 " + options + " --out", getOutput(), task);
  }

  private Path writeStudy(String text) throws IOException {
    return Files.writeString(directory.resolve("study.toml"), "tasks = [\"plant.toml\"]\n" + text);
  }

  private JsonNode readRecord(JsonNode row) throws IOException {
    return Json.parse(Files.readString(getOutput().resolve(row.get("record").asString())));
  }

  private Path getOutput() {
    return directory.resolve("out");
  }
}
