package org.ctrlbench.experiments.recording;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import java.util.stream.IntStream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.log.InputInterpolation;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.experiments.recording.LogGenerator.GeneratedLog;
import org.ctrlbench.experiments.recording.LogGenerator.LogEpisodeSpec;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.score.Evaluator;
import org.ctrlbench.models.score.Trajectory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class LogGeneratorTest {
  private static final Task INTEGRATOR =
      Tasks.parseTask(
          "integrator",
          """
          states.x.range = 1
          inputs.u.unit = "N"
          dynamics.x = "u"
          cost = { Q = 1, R = 1 }
          """);

  private static LogGenerator createGenerator(Task task, double sampleRateHz, double noise) {
    return new LogGenerator(
        Problem.of(task), task.equations().createNominalPlant(), sampleRateHz, noise, 0);
  }

  /// Returns the episode of u = −`gain` x from x = 1.
  private static LogEpisodeSpec createSpec(
      double gain, double duration, double probeFactor, InputInterpolation interpolation) {
    var policy = new Policy(INTEGRATOR.frame(), new LinearLaw(new double[][] {{gain}}));
    return new LogEpisodeSpec(policy, new double[] {1}, duration, probeFactor, interpolation);
  }

  @ParameterizedTest
  @EnumSource
  void matchesClosedFormTrajectory(InputInterpolation interpolation) {
    // With h = 0.1 and u = −2x, a row multiplies x by 1 − 2h under a hold, and by exp(−2h) without.
    double factor = interpolation == InputInterpolation.HELD ? 0.8 : Math.exp(-0.2);
    Log log =
        createGenerator(INTEGRATOR, 10, 0).recordEpisode(createSpec(2, 3, 0, interpolation)).log();
    assertEquals(31, log.getRowCount());
    for (int row = 0; row < log.getRowCount(); row++) {
      assertEquals(Math.pow(factor, row), log.getValue(0, row), 1e-9);
      assertEquals(-2 * Math.pow(factor, row), log.getValue(1, row), 1e-9);
    }
  }

  @ParameterizedTest
  @EnumSource
  void matchesEvaluatorOnHsv(InputInterpolation interpolation) {
    Task task = Tasks.load("hsv");
    LogGenerator generator = createGenerator(task, 20, 0);
    Problem problem = generator.problem();
    Policy policy = problem.createLqrPolicy();
    double[] x = problem.scales().initialStates().getFirst();
    Log log = generator.recordEpisode(new LogEpisodeSpec(policy, x, 5, 0, interpolation)).log();
    var continuous = new Evaluator(problem, problem.model(), 1);
    Evaluator evaluator =
        interpolation == InputInterpolation.HELD ? continuous.withSampleTime(0.05) : continuous;
    Trajectory expected =
        evaluator
            .simulateTrajectories(policy, List.of(x), new double[0], new double[] {5})
            .getFirst();
    for (int i = 0; i < x.length; i++) {
      double halfRange = task.equations().getStates().get(i).range().getHalfWidth();
      assertEquals(expected.states().getFirst()[i], log.getValue(i, 100), 1e-6 * halfRange);
    }
    assertEquals(expected.inputs().getFirst()[0], log.getValue(x.length, 100), 1e-6);
  }

  @Test
  void addsNoiseToLoggedStateOnly() {
    Log log =
        createGenerator(INTEGRATOR, 100, 0.1)
            .recordEpisode(createSpec(1, 20, 0, InputInterpolation.SMOOTH))
            .log();
    // u = −x is logged without noise, so the sum of the two columns is the noise.
    double meanSquare =
        IntStream.range(0, log.getRowCount())
            .mapToDouble(row -> Math.pow(log.getValue(0, row) + log.getValue(1, row), 2))
            .average()
            .orElseThrow();
    assertEquals(0.1, Math.sqrt(meanSquare), 0.005);
    assertEquals(-1 / Math.E, log.getValue(1, 100), 1e-9);
  }

  @Test
  void endsLogAtDivergence() {
    // x = exp(t) reaches 1,000 half-ranges at t = 6.9.
    GeneratedLog result =
        createGenerator(INTEGRATOR, 10, 0)
            .recordEpisode(createSpec(-1, 20, 0, InputInterpolation.SMOOTH));
    assertFalse(result.terminationMessage().isEmpty());
    assertEquals(70, result.log().getRowCount());
  }

  @ParameterizedTest
  @CsvSource({
    "0, 0, 1, 0, INVALID_SAMPLE_RATE",
    "10, -1, 1, 0, INVALID_NOISE",
    "10, 0, NaN, 0, INVALID_LOG_DURATION",
    "10, 0, 1, -1, INVALID_PROBE_FACTOR",
    "10, 0, 0.01, 0, INVALID_ROW_COUNT",
    "10, 0, 1e9, 0, INVALID_ROW_COUNT"
  })
  void rejectsInvalidArgument(
      double rate, double noise, double duration, double probeFactor, RecordingError expected) {
    var exception =
        assertThrows(
            BadInputException.class,
            () ->
                createGenerator(INTEGRATOR, rate, noise)
                    .recordEpisode(createSpec(1, duration, probeFactor, InputInterpolation.HELD)));
    assertEquals(expected, exception.getCode());
  }
}
