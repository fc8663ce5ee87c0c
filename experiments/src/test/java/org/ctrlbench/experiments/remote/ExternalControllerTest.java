package org.ctrlbench.experiments.remote;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.CommonError;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.ExprPrinter;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.sim.Accuracy;
import org.ctrlbench.envs.sim.Controller;
import org.ctrlbench.envs.sim.Episode;
import org.ctrlbench.envs.sim.Recording;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.experiments.CliRunner;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.score.DiscreteController;
import org.ctrlbench.models.score.SampledStabilityAnalyzer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import tools.jackson.databind.JsonNode;

class ExternalControllerTest {
  private static final Path EXAMPLES = Path.of(System.getProperty("ctrlbench.root"), "examples");

  /// dx/dt = x + u, whose LQR gain is 1 + √2.
  private static final String SCALAR_TASK =
      """
      states = { x = { range = 1 } }
      inputs = { u = {} }
      dynamics = { x = "x + u" }
      cost = { Q = 1, R = 1, horizon = 6 }
      """;

  /// A program that runs the statement `%s` for the k-th state of each batch.
  private static final String SHELL_LOOP =
      "while read n; do for k in $(seq $n); do read x; %s; done; done";

  @TempDir Path directory;

  @Test
  void scoresExpressionsAtCostOfLyapunovEquation() throws IOException {
    // Under u = −3x, J = (1 + 9) x² / (2 (3 − 1)).
    Path controller = writeController("[terms]\nk = 3\n[control]\nu = '-k * x'");
    JsonNode output =
        CliRunner.runForJson("eval --from 1", writeTask(), "--controller", controller);
    assertEquals(2.5, output.path("mean_cost").asDouble(), 1e-6);
  }

  @Test
  void givesStatefulProgramOneIdForEachTrajectory() throws IOException {
    // The program applies u = −3x to the first sample of each id, and u = −2x to later ones.
    String program =
        "while read n; do for k in $(seq $n); do read id x; eval \"gain=\\${seen$id:-3} seen$id=2\";"
            + " awk \"BEGIN { printf \\\"%.17g\\n\\\", -$gain * $x }\"; done; done";
    double h = 0.5;
    double expected = 0;
    double x = 1;
    for (int k = 0; k < 12; k++) {
      // Within a sample, x = x₀ (gain − (gain − 1) eᵗ).
      double gain = k == 0 ? 3 : 2;
      double c = gain - 1;
      expected +=
          x
              * x
              * (2 * gain * gain * h
                  - 2 * gain * c * Math.expm1(h)
                  + c * c * Math.expm1(2 * h) / 2);
      x *= gain - c * Math.exp(h);
    }
    JsonNode output =
        CliRunner.runForJson(
            "eval --from 1 --from -1 --sample-time 0.5 --stateful",
            writeTask(),
            "--program",
            program);
    assertEquals(expected, output.path("mean_cost").asDouble(), 1e-5);
  }

  @Test
  void scoresZeroOrderHoldAtCostOfExactSolution() throws IOException {
    // Within a sample, x = x₀ (k − (k − 1) eᵗ) and u = −k x₀.
    double k = 3;
    double h = 0.35;
    double expected = 0;
    double x = 1;
    for (double t = 0; t < 6; t += h) {
      double s = Math.min(h, 6 - t);
      double unitCost =
          2 * k * k * s
              - 2 * k * (k - 1) * Math.expm1(s)
              + (k - 1) * (k - 1) * Math.expm1(2 * s) / 2;
      expected += x * x * unitCost;
      x *= k - (k - 1) * Math.exp(h);
    }
    JsonNode output =
        CliRunner.runForJson(
            "eval --from 1 --sample-time " + h,
            writeTask(),
            "--controller",
            writeController("control.u = '-3 * x'"));
    assertEquals(expected, output.path("mean_cost").asDouble(), 1e-6);
  }

  @Test
  void reportsMaxStableSampleTimeInEvalAndExport() throws IOException {
    // k − (k − 1) eʰ = −1 at h = ln(1 + √2) = 0.881.
    double expected = Math.log(1 + Math.sqrt(2));
    Path model = directory.resolve("lqr.ctrl");
    CliRunner.runForJson("train --method lqr", writeTask(), "--out", model);
    JsonNode exportOutput =
        CliRunner.runForJson("export --to c", model, "--out", directory.resolve("control.c"));
    assertEquals(expected, exportOutput.path("longest_sample_time").asDouble(), 1e-9);
    JsonNode evalOutput = CliRunner.runForJson("eval --sample-time 0.7", model);
    assertEquals(expected, evalOutput.path("longest_sample_time").asDouble(), 1e-9);
    assertEquals(1, CliRunner.runCommand("eval --sample-time 0.89", model).exitCode());
    assertEquals(2, CliRunner.runCommand("eval --sample-time 0", model).exitCode());
  }

  @Test
  void destabilizesDiscreteControllerAtReportedSampleTime() {
    Task hsv = Tasks.load("hsv");
    Problem problem = Problem.of(hsv);
    double maxSampleTime =
        SampledStabilityAnalyzer.of(problem, problem.model(), problem.createLqrPolicy())
            .findMaxStableSampleTime();
    assertTrue(simulateFinalDistance(hsv, problem, 0.97 * maxSampleTime) < 1e-6);
    assertTrue(simulateFinalDistance(hsv, problem, 1.03 * maxSampleTime) > 1e-3);
  }

  @Test
  void scoresExampleFileAndExampleProgramEqually() {
    assumeTrue(
        Stream.of(System.getenv("PATH").split(":", -1))
            .anyMatch(entry -> Files.isExecutable(Path.of(entry, "python3"))),
        "python3 is not on PATH");
    JsonNode expected =
        CliRunner.runForJson("eval pendulum --controller", EXAMPLES.resolve("pendulum_pd.toml"));
    JsonNode actual =
        CliRunner.runForJson(
            "eval pendulum --program", "python3 '" + EXAMPLES.resolve("pendulum_pd.py") + "'");
    assertEquals(expected.path("mean_cost").asDouble(), actual.path("mean_cost").asDouble(), 1e-6);
  }

  @Test
  void scoresLqrInDesignCoordinatesAtCostOfLqr() throws IOException {
    Problem problem = Problem.of(Tasks.load("hsv"));
    List<Expr> errors =
        problem.coordinates().getFeedbackStateNames().stream()
            .map(ExprFactory::createVariable)
            .toList();
    var text = new StringBuilder("[control]\n");
    for (int j = 0; j < 2; j++) {
      Expr feedback = ExprFactory.createLinearCombination(problem.lqr().K()[j], errors);
      text.append("v%s = '-(%s)'\n".formatted(j + 1, ExprPrinter.printExpression(feedback)));
    }
    JsonNode output =
        CliRunner.runForJson(
            "eval hsv --actual nu=0.75 --controller", writeController(text.toString()));
    assertEquals(51.954, output.path("mean_cost").asDouble(), 1e-3);
  }

  static Stream<Arguments> createFaultyPrograms() {
    return Stream.of(
        Arguments.of("exit 3", RemoteError.EXITED),
        Arguments.of(SHELL_LOOP.formatted("echo hello"), RemoteError.INVALID_RESPONSE),
        Arguments.of(SHELL_LOOP.formatted("echo NaN"), RemoteError.INVALID_RESPONSE),
        Arguments.of(SHELL_LOOP.formatted("echo 1 2"), RemoteError.INVALID_RESPONSE),
        Arguments.of(SHELL_LOOP.formatted("echo $k"), RemoteError.NOT_DETERMINISTIC),
        Arguments.of("cat /dev/zero", RemoteError.LINE_TOO_LONG));
  }

  @ParameterizedTest
  @MethodSource("createFaultyPrograms")
  void reportsProtocolViolation(String command, RemoteError expectedCode) {
    Problem problem = Problem.of(Tasks.parseTask("scalar", SCALAR_TASK));
    var controller =
        new SubprocessController(problem, command, Duration.ofMinutes(1), "the timeout");
    var failure = assertThrows(LearningFailure.class, () -> controller.applyToPolicy(_ -> true));
    assertEquals(Status.FAILED, failure.getStatus());
    assertEquals(expectedCode, failure.getCode());
  }

  @Test
  void reportsFaultyProgramsAsFailedRowsBesideOtherRows() throws IOException {
    String hangingProgram = "sleep 60";
    String exitingProgram = "echo missing library >&2; exit 3";
    String invalidProgram = SHELL_LOOP.formatted("echo hello");
    Path output = directory.resolve("out");
    JsonNode rows =
        CliRunner.runForJson(
                1,
                "compare --methods lqr --from 1 --timeout 2",
                writeTask(),
                "--out",
                output,
                "--controller",
                writeController("control.u = '-3 * x'"),
                "--program",
                hangingProgram,
                "--program",
                exitingProgram,
                "--program",
                invalidProgram)
            .path("rows");
    assertEquals(1 + Math.sqrt(2), findRow(rows, "lqr").path("mean_cost").asDouble(), 1e-6);
    assertEquals(0, findRow(rows, "lqr").at("/counts/samples").asInt(-1));
    JsonNode controllerRow = findRow(rows, "custom");
    assertEquals(2.5, controllerRow.path("mean_cost").asDouble(), 1e-6);
    assertTrue(controllerRow.path("counts").isNull());
    assertTrue(controllerRow.path("train_seconds").isNull());
    assertTrue(Files.readString(output.resolve("report.html")).contains(">unknown<"));
    assertFailedRow(rows, hangingProgram, ErrorDetail.of(RemoteError.TIMEOUT, 2.0).message());
    assertFailedRow(rows, exitingProgram, ErrorDetail.of(RemoteError.EXITED, 3).message());
    assertFailedRow(rows, hangingProgram, "--timeout");
    assertFailedRow(rows, exitingProgram, "missing library");
    assertFailedRow(rows, invalidProgram, "'hello'");
    assertEquals(0, CliRunner.runCommand("report", output).exitCode());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "control.u = \"-3 * y\" | name | y",
        "control.w = 1 | name | w",
        "[control] | input | u",
        "program = \"echo 1\" | name | program"
      })
  void rejectsInvalidControllerFile(String text, String field, String expectedValue)
      throws IOException {
    Path controller = writeController(text);
    BadInputException error =
        CliRunner.runForError(
            field.equals("name") ? CommonError.UNKNOWN_NAME : RemoteError.MISSING_INPUT,
            "eval",
            writeTask(),
            "--controller",
            controller);
    assertEquals(expectedValue, error.getField(field));
    assertEquals(controller.toString(), error.findFileLocation().orElseThrow().file());
  }

  /// Returns the normalized distance from the trim after up to 400 samples of period `h`, starting
  /// from a small perturbation.
  private static double simulateFinalDistance(Task task, Problem problem, double h) {
    var controller = new DiscreteController(problem.createLqrPolicy());
    double[] x = problem.frame().toPhysicalState(new double[] {0, 1e-5, 0, 1e-5, 0, 0, 0});
    double[] controllerState = controller.createInitialState(x);
    Episode episode = task.createEnvironment(Scenario.NOMINAL).start(x);
    Recording recording = Recording.endpoints(Accuracy.of(1e-10, 1e-12));
    double distance = 0;
    for (int sample = 0; sample < 400 && distance < 1e-2; sample++) {
      DiscreteController.StepOutput step =
          controller.computeStep(x, controllerState, h, new double[2]);
      Controller hold = (_, _, _, u, _) -> System.arraycopy(step.input(), 0, u, 0, u.length);
      x = episode.advance(hold, h, recording).end().state();
      controllerState = step.nextControllerState();
      distance =
          problem.scales().region().computeNormalizedDistance(problem.frame().toDesignState(x));
    }
    return distance;
  }

  private static void assertFailedRow(JsonNode rows, String label, String expectedText) {
    JsonNode row = findRow(rows, label);
    assertEquals("failed", row.path("status").asString());
    assertTrue(row.path("message").asString().contains(expectedText), row::toString);
  }

  private static JsonNode findRow(JsonNode rows, String label) {
    return rows.valueStream()
        .filter(row -> row.path("label").asString().equals(label))
        .findFirst()
        .orElseThrow();
  }

  private Path writeTask() throws IOException {
    return Files.writeString(directory.resolve("scalar.toml"), SCALAR_TASK);
  }

  private Path writeController(String text) throws IOException {
    return Files.writeString(directory.resolve("custom.toml"), text);
  }
}
