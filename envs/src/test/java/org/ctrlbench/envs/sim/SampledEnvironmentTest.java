package org.ctrlbench.envs.sim;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.ArrayList;
import java.util.stream.IntStream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.scenario.ScenarioError;
import org.ctrlbench.envs.task.Task;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SampledEnvironmentTest extends EnvironmentContract {
  private static final double SAMPLE_TIME = 0.05;

  @Override
  Environment createEnvironment(Task task) {
    return SimulatedEnvironmentTest.createSimulation(
        task, Scenario.NOMINAL.withSampleTime(SAMPLE_TIME));
  }

  /// A geometric series of the means of successive samples.
  @Override
  double computeExpectedQuarticIntegral() {
    double decay = Math.exp(-SAMPLE_TIME);
    return SAMPLE_TIME
        * Math.pow((1 + decay) / 2, 4)
        * (1 - Math.exp(-8))
        / (1 - Math.pow(decay, 4));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 6, 30, 60})
  void callsControllerOncePerSampleForAnyIntervalLength(int intervalCount) {
    var callTimes = new ArrayList<Double>();
    Controller controller =
        (time, x, _, u, _) -> {
          callTimes.add(time);
          u[0] = -2 * x[0];
        };
    Episode episode = startEpisode("u", 1);
    double finalState = Double.NaN;
    for (int k = 0; k < intervalCount; k++) {
      finalState = episode.advance(controller, 3.0 / intervalCount, RECORDING).end().state()[0];
    }
    assertEquals(IntStream.range(0, 60).mapToObj(k -> k * SAMPLE_TIME).toList(), callTimes);
    // Each sample multiplies x by 1 − 2h.
    assertEquals(Math.pow(0.9, 60), finalState, 1e-13);
  }

  @ParameterizedTest
  @CsvSource({"0.001, 1", "0.06, 1", "0.08, 2", "0.5, 10"})
  void roundsDurationToWholeSamples(double seconds, int sampleCount) {
    Interval interval =
        startEpisode("u", 0).advance((_, _, _, u, _) -> u[0] = 1, seconds, RECORDING);
    assertEquals(sampleCount * SAMPLE_TIME, interval.getDurationSeconds());
    assertEquals(sampleCount * SAMPLE_TIME, interval.end().state()[0], 1e-13);
    assertEquals(sampleCount + 1, interval.measurements().size());
    assertEquals(sampleCount, interval.nodes().size());
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, -1, Double.NaN, Double.POSITIVE_INFINITY})
  void rejectsInvalidSampleTime(double seconds) {
    var exception =
        assertThrows(BadInputException.class, () -> Scenario.NOMINAL.withSampleTime(seconds));
    assertEquals(ScenarioError.INVALID_SAMPLE_TIME, exception.getCode());
  }
}
