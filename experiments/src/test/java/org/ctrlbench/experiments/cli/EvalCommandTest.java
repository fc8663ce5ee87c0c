package org.ctrlbench.experiments.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.ctrlbench.experiments.CliRunner;
import org.ctrlbench.models.score.ScoreError;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class EvalCommandTest {
  /// On dx/dt = u, this controller has stable equilibria at 0 and ±0.7, and unstable ones at ±0.3.
  private static final String BISTABLE_CONTROLLER =
      "[control]\nu = \"-2 * x * (x^2 - 0.09) * (x^2 - 0.49)\"";

  private static final String INTEGRATOR_TASK =
      "states.x.range = 1\ninputs.u = {}\ndynamics.x = \"u\"\ncost = { Q = 1, R = 1 }";

  @TempDir Path directory;
  private Path taskFile;
  private Path modelFile;

  @BeforeEach
  void writeTaskFile() throws IOException {
    taskFile = Files.writeString(directory.resolve("integrator.toml"), INTEGRATOR_TASK);
    modelFile = directory.resolve("m.ctrl");
  }

  @ParameterizedTest
  @ValueSource(strings = {"eval", "eval --sample-time 0.01"})
  void failsControllerThatSettlesAtAnotherEquilibrium(String command) throws IOException {
    JsonNode output = CliRunner.runForJson(1, command, taskFile, "--controller", writeController());
    // The trim is stable and no trajectory diverges, so only the settling test can fail.
    assertEquals(-2 * 0.09 * 0.49, output.required("rightmost_pole").asDouble(), 1e-4);
    assertTrue(output.required("mean_cost").isNumber());
    assertEquals(0.3, output.at("/sampled_convergence/share").asDouble(), 0.011);
    assertFalse(output.required("message").asString().isEmpty());
  }

  @Test
  void usesTrainingScenarioUnlessReplaced() {
    JsonNode record =
        CliRunner.runForJson(
            "train --method lqr --seed 7 --scenario input_delay=0.25 --scenario input_noise=0.1 --out",
            modelFile,
            taskFile);
    JsonNode output = CliRunner.runForJson("eval", modelFile);
    for (String key : List.of("mean_cost", "mean_cost_standard_error", "draws", "margins")) {
      assertEquals(record.required(key), output.required(key), key);
    }
    assertEquals(output.required("mean_cost"), output.required("lqr_mean_cost"));
    JsonNode replaced = CliRunner.runForJson("eval --scenario input_gain=2", modelFile);
    assertEquals("{\"input_gain\":2.0}", replaced.required("scenario").toString());
    assertFalse(replaced.has("mean_cost_standard_error"));
  }

  @Test
  void idealScenarioEqualsTaskWithoutScenario() throws IOException {
    Path controllerFile = writeController();
    JsonNode expected = CliRunner.runForJson(1, "eval", taskFile, "--controller", controllerFile);
    Files.writeString(
        taskFile, INTEGRATOR_TASK + "\nscenario = { input_delay = 0.2, measurement_noise = 0.01 }");
    assertEquals(
        expected,
        CliRunner.runForJson(1, "eval --scenario ideal", taskFile, "--controller", controllerFile));
  }

  @Test
  void runsOutputFeedbackAtItsOwnSampleTime() {
    CliRunner.runForJson(
        "train --method lqr --sample-time 0.07 --scenario measured=['theta'] --out",
        modelFile,
        "pendulum");
    String command = "eval --from 1,0 --scenario input_delay=0.01";
    assertEquals(0.07, CliRunner.runForJson(command, modelFile).required("sample_time").asDouble());
    CliRunner.runForError(
        ScoreError.SAMPLE_TIME_MISMATCH, command + " --sample-time 0.02", modelFile);
  }

  @Test
  void scoresRequestedStateThatDoesNotSettle() throws IOException {
    // x = 0.7 is an equilibrium with u = 0, so the cost rate is constant.
    JsonNode output =
        CliRunner.runForJson("eval --from 0.7", taskFile, "--controller", writeController());
    assertEquals(
        0.49 * output.required("horizon").asDouble(), output.at("/costs/0").asDouble(), 1e-4);
  }

  @ParameterizedTest
  @CsvSource({"1.9, 0", "2.1, 1"})
  void failsSampleTimeAboveStabilityLimit(double sampleTime, int expectedExitCode) {
    // u = −x with a hold of h gives x[k + 1] = (1 − h) x[k], which is stable for h < 2.
    CliRunner.runForJson("train --method lqr --out", modelFile, taskFile);
    JsonNode output =
        CliRunner.runForJson(
            expectedExitCode, "eval --from 0.5 --sample-time " + sampleTime, modelFile);
    assertEquals(2, output.required("longest_sample_time").asDouble(), 0.01);
  }

  @Test
  void usesPlantOfTrainingByDefault() {
    JsonNode record =
        CliRunner.runForJson(
            "train sos --method ipa --actual nu=1.25 --from -0.1,0.05 --out", modelFile);
    assertEquals(
        record.required("mean_cost"),
        CliRunner.runForJson("eval", modelFile).required("mean_cost"));
  }

  @Test
  void matchesOptimalCostFromRequestedStates() {
    CliRunner.runForJson("train sos --method ipa --out", modelFile);
    JsonNode output = CliRunner.runForJson("eval --from -1,0.5 --from [0,1/2]", modelFile);
    // V* = x1² / 2 + x2²
    assertEquals(0.75, output.at("/costs/0").asDouble(), 1e-4);
    assertEquals(0.25, output.at("/costs/1").asDouble(), 1e-4);
    assertEquals(0.5, output.required("optimal_mean_cost").asDouble(), 1e-12);
    assertEquals(1, output.at("/sampled_convergence/share").asDouble());
  }

  @Test
  void exitsWithOneForSavedUnstableController() {
    JsonNode record =
        CliRunner.runForJson(1, "train jet --method lqr --actual nu=-3 --out", modelFile);
    assertEquals("unstable", record.required("status").asString());
    JsonNode output = CliRunner.runForJson(1, "eval", modelFile);
    assertTrue(output.required("mean_cost").isNull());
    assertTrue(output.at("/costs/0").isNull());
  }

  private Path writeController() throws IOException {
    return Files.writeString(directory.resolve("bistable.toml"), BISTABLE_CONTROLLER);
  }
}
