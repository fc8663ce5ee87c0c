package org.ctrlbench.envs.sim;

import static org.ctrlbench.envs.scenario.TestScenarios.SPRING;
import static org.ctrlbench.envs.scenario.TestScenarios.SPRING_TEXT;
import static org.ctrlbench.envs.scenario.TestScenarios.resolve;
import static org.ctrlbench.envs.sim.EnvironmentContract.RECORDING;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.ctrlbench.envs.log.EpisodeLogger;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.scenario.TestScenarios;
import org.ctrlbench.envs.task.Task;
import org.ejml.simple.SimpleMatrix;
import org.hipparchus.stat.StatUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScenarioSimulationTest {
  private static final double TRIM_INPUT = 1.5;
  private static final double[] START = {1.5, -1};
  private static final Controller FEEDBACK =
      (_, x, _, u, _) -> u[0] = TRIM_INPUT - 0.4 * (x[0] - 1) - 0.3 * x[1];

  /// The exact solution for the spring, in deviations from its trim. The state is (x, v, a, c): the
  /// plant, the actuator's lag and the command that has arrived.
  private static final class ExactLoop {
    private final SimpleMatrix generator;
    private final Scenario scenario;
    private final List<SimpleMatrix> statesAtArrival = new ArrayList<>();
    private final SimpleMatrix initialState =
        new SimpleMatrix(new double[] {START[0] - 1, START[1], 0, 0});

    ExactLoop(Scenario scenario) {
      double tau = scenario.getActuatorTimeConstant();
      double b = 2 * scenario.getInputGain();
      double rate = tau > 0 ? 1 / tau : 0;
      this.scenario = scenario;
      this.generator =
          new SimpleMatrix(
              new double[][] {
                {0, 1, 0, 0},
                {-3, -0.4, tau > 0 ? b : 0, tau > 0 ? 0 : b},
                {0, 0, -rate, rate},
                {0, 0, 0, 0}
              });
    }

    /// Returns measurement k, and sends its command. Call it for k = 0, 1, 2, ….
    double[] runSample(int k) {
      SimpleMatrix measured =
          getState(k * scenario.getSampleTime() - scenario.getMeasurementDelay());
      SimpleMatrix state = getState(getArrivalTime(k));
      state.set(3, -0.4 * measured.get(0) - 0.3 * measured.get(1));
      statesAtArrival.add(state);
      return new double[] {1 + measured.get(0), measured.get(1)};
    }

    private double getArrivalTime(int k) {
      return k * scenario.getSampleTime() + scenario.getInputDelay();
    }

    private SimpleMatrix getState(double time) {
      for (int k = statesAtArrival.size() - 1; k >= 0; k--) {
        if (getArrivalTime(k) <= time) {
          return computeExponential(time - getArrivalTime(k)).mult(statesAtArrival.get(k));
        }
      }
      return computeExponential(Math.max(0, time)).mult(initialState);
    }

    /// exp(M t) − I by Taylor's series at t / 2³⁰ and repeated squaring, plus I.
    private SimpleMatrix computeExponential(double seconds) {
      SimpleMatrix step = generator.scale(seconds * 0x1p-30);
      SimpleMatrix result = step.plus(step.mult(step).scale(0.5));
      for (int k = 0; k < 30; k++) {
        result = result.scale(2).plus(result.mult(result));
      }
      return result.plus(SimpleMatrix.identity(4));
    }
  }

  private static List<Measurement> measure(
      Task task, Scenario scenario, Controller controller, double[] start, double seconds) {
    Interval interval =
        task.createEnvironment(scenario).start(start).advance(controller, seconds, RECORDING);
    assertTrue(interval.completed());
    return interval.measurements();
  }

  static List<String> createTimings() {
    // Sample time, input delay, measurement delay, lag and gain. 0.3 / 0.1 is rounded down.
    var timings =
        new ArrayList<>(
            List.of(
                "0.1 0 0 0 1",
                "0.1 0.3 0 0 1",
                "0.1 0 0.3 0 1",
                "0.1 0.03 0.07 0 1",
                "0.1 0.25 0.15 0.2 0.7",
                "0.1 0.099999 0.000001 0 1",
                "0.1 0.13 0 1e-6 1.3"));
    var random = new SplittableRandom(1);
    for (int k = 0; k < 12; k++) {
      timings.add(
          "%s %s %s %s %s"
              .formatted(
                  random.nextDouble(0.02, 0.2),
                  random.nextDouble(0.4),
                  random.nextDouble(0.4),
                  k % 2 * random.nextDouble(0.01, 0.3),
                  random.nextDouble(0.5, 1.5)));
    }
    return timings;
  }

  @ParameterizedTest
  @MethodSource("createTimings")
  void matchesExactDiscretizationForAnyIntervalLengths(String timing) {
    String[] values = timing.split(" ", -1);
    Scenario scenario =
        resolve(
            SPRING,
            "sample_time=" + values[0],
            "input_delay=" + values[1],
            "measurement_delay=" + values[2],
            "actuator_time_constant=" + values[3],
            "input_gain=" + values[4]);
    var exact = new ExactLoop(scenario);
    List<double[]> expected = IntStream.rangeClosed(0, 36).mapToObj(exact::runSample).toList();
    Episode episode = SPRING.createEnvironment(scenario).start(START);
    int firstSample = 0;
    for (int sampleCount = 1; sampleCount <= 8; sampleCount++) {
      Interval interval =
          episode.advance(FEEDBACK, sampleCount * scenario.getSampleTime(), RECORDING);
      for (int k = 0; k <= sampleCount; k++) {
        assertArrayEquals(
            expected.get(firstSample + k), interval.measurements().get(k).state(), 1e-8);
      }
      firstSample += sampleCount;
    }
  }

  /// For dx/dt = u, x is the integral of the disturbance.
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          shape=step, start=0.3                            | 3.4
          shape=pulse, start=0.33, duration=0.001          | 0.002
          shape=pulse, start=0, duration=0.7               | 1.4
          shape=sine, start=1.5, duration=1                | 0.6366197723675814
          shape=sine, start=0.21, duration=0.25, period=1  | 0.3183098861837907
          """)
  void integratesDisturbanceWithAndWithoutHold(String fields, double expected) {
    Task task = EnvironmentContract.createTask("u", "");
    String disturbance = "disturbances={input=u, amplitude=2, " + fields + "}";
    for (String other : List.of("input_gain=3", "sample_time=0.1", "input_delay=0.013")) {
      Interval interval =
          task.createEnvironment(resolve(task, disturbance, other))
              .start(new double[1])
              .advance(EnvironmentContract.ZERO_INPUT, 2, RECORDING);
      assertEquals(expected, interval.end().state()[0], 1e-9, other);
      assertEquals(0, interval.end().input()[0]);
    }
  }

  @Test
  void appliesLagAndGainToLimitedCommandInContinuousTime() {
    // The command is limited to 1, so dx/dt = 3 (1 − exp(−2t)).
    Task task = EnvironmentContract.createTask("u", "inputs.u.limit = 1");
    Episode episode =
        task.createEnvironment(resolve(task, "actuator_time_constant=0.5", "input_gain=3"))
            .start(new double[1]);
    Controller controller = (_, _, _, u, derivative) -> u[0] = derivative[0] = 7;
    episode.advance(controller, new double[1], 0.4, RECORDING);
    Sample end = episode.advance(controller, new double[1], 0.6, RECORDING).end();
    assertEquals(3 + 1.5 * Math.expm1(-2), end.state()[0], 1e-10);
    assertEquals(-3 * Math.expm1(-2), end.rate()[0], 1e-10);
    assertArrayEquals(new double[] {1}, end.input());
    assertArrayEquals(new double[] {4.2}, end.controllerState(), 1e-12);
  }

  @Test
  void drawsNoiseWithStatedVarianceOnceForEachSample() {
    // Differences of measurements of dx/dt = u have the variance h² σᵤ² + 2 σₓ².
    Task task = EnvironmentContract.createTask("u", "");
    for (double sigma : new double[] {0, 0.1}) {
      Scenario scenario =
          resolve(task, "sample_time=0.5", "input_noise.u=0.4", "measurement_noise.x=" + sigma);
      List<Measurement> rows =
          measure(task, scenario, EnvironmentContract.ZERO_INPUT, new double[1], 10_000);
      double[] differences =
          IntStream.range(1, rows.size())
              .mapToDouble(k -> rows.get(k).state()[0] - rows.get(k - 1).state()[0])
              .toArray();
      double expected = 0.04 + 2 * sigma * sigma;
      assertEquals(expected, StatUtils.variance(differences), 0.04 * expected);
      assertEquals(0, StatUtils.mean(differences), 0.005);
    }
  }

  @Test
  void selectsNoiseBySeedAndEpisodeIndexOnly() {
    Scenario scenario = resolve(SPRING, "measurement_noise=0.01", "input_noise=0.01");
    Environment environment = SPRING.createEnvironment(scenario);
    double[] expected =
        environment.startIndexedEpisode(START, 5).advance(FEEDBACK, 1, RECORDING).end().state();
    Episode split = environment.startIndexedEpisode(START, 5);
    split.advance(FEEDBACK, 0.3, RECORDING);
    assertArrayEquals(expected, split.advance(FEEDBACK, 0.7, RECORDING).end().state());
    for (Episode other :
        List.of(
            environment.startIndexedEpisode(START, 6),
            SPRING.createEnvironment(scenario.withSeed(1)).startIndexedEpisode(START, 5))) {
      assertNotEquals(expected[0], other.advance(FEEDBACK, 1, RECORDING).end().state()[0]);
    }
  }

  @Test
  void returnsOnlyQuantizedMeasurementsInEverySample() {
    Scenario scenario = resolve(SPRING, "measured=x", "quantization.x=0.25", "sample_time=0.1");
    Controller constant = (_, _, _, u, _) -> u[0] = TRIM_INPUT;
    List<Measurement> exact =
        measure(SPRING, resolve(SPRING, "sample_time=0.1"), constant, START, 3);
    Interval interval =
        new DesignEnvironment(SPRING.createEnvironment(scenario), SPRING.frame())
            .start(SPRING.frame().toDesignState(START))
            .advance(EnvironmentContract.ZERO_INPUT, 3, RECORDING);
    for (int k = 0; k < exact.size(); k++) {
      assertArrayEquals(
          new double[] {Math.round(4 * exact.get(k).state()[0]) / 4.0, Double.NaN},
          interval.measurements().get(k).state());
    }
    for (Sample sample : List.of(interval.start(), interval.nodes().get(3), interval.end())) {
      assertEquals(Double.NaN, sample.state()[1]);
      assertEquals(0, sample.rate().length);
    }
  }

  @Test
  void returnsNoTrueStateAfterDivergence() {
    Task task = EnvironmentContract.createTask("x^2 + u", "");
    Episode episode =
        task.createEnvironment(resolve(task, "sample_time=0.3", "quantization.x=3"))
            .start(new double[] {1});
    Interval interval = episode.advance(EnvironmentContract.ZERO_INPUT, 3, RECORDING);
    assertEquals(Outcome.ESCAPED, interval.outcome());
    // x(0.9) = 10 is the last sample.
    assertArrayEquals(new double[] {9}, interval.end().state());
    Interval next = episode.advance(EnvironmentContract.ZERO_INPUT, 3, RECORDING);
    assertEquals(Outcome.ESCAPED, next.outcome());
    assertEquals(0, next.getDurationSeconds());
    assertArrayEquals(new double[] {9}, next.end().state());
  }

  /// A plant file whose further state is a lag, listed first and not at 0 in its trim.
  @ParameterizedTest
  @ValueSource(strings = {"input_gain=1", "input_delay=0.031"})
  void simulatesFurtherStateOfPlantFileLikeEquivalentLag(String other) {
    String text =
        "states.w.range = 9\nequilibrium.w.guess = 1\ndynamics.w = \"5*(u - w)\"\n"
            + SPRING_TEXT.replace("2*u", "2*w");
    ScenarioSpec spec = ScenarioSpec.parse(other).with("plant", Map.of("name", "p", "text", text));
    var results = new ArrayList<double[]>();
    for (Scenario scenario :
        List.of(resolve(SPRING, spec), resolve(SPRING, other, "actuator_time_constant=0.2"))) {
      Environment environment = SPRING.createEnvironment(scenario.withParameters(Map.of("k", 4.0)));
      results.add(environment.start(START).advance(FEEDBACK, 2, RECORDING).end().state());
    }
    assertArrayEquals(results.get(1), results.get(0), 1e-9);
  }

  @Test
  void startsOnlyAtTrimOrTaskStartsUnderResetRule() {
    Scenario scenario = resolve(SPRING, "reset=starts");
    var environment = new DesignEnvironment(SPRING.createEnvironment(scenario), SPRING.frame());
    List<double[]> starts = environment.getSpec().allowedStarts();
    assertEquals(1 + TestScenarios.STARTS.size(), starts.size());
    for (double[] y : starts) {
      assertArrayEquals(
          y, environment.start(y).advance(FEEDBACK, 0.1, RECORDING).start().state(), 1e-12);
    }
    var exception =
        assertThrows(
            EnvironmentArgumentException.class, () -> environment.start(new double[] {0.5, 1e-6}));
    assertEquals(EnvironmentError.START_NOT_ALLOWED, exception.getDetail().code());
  }

  @Test
  void logsEachSampleOnceWithItsHeldCommand() {
    Environment environment = SPRING.createEnvironment(resolve(SPRING, "sample_time=0.1"));
    var logger = new EpisodeLogger("log", 2, 1);
    for (int episodeIndex = 0; episodeIndex < 2; episodeIndex++) {
      Episode episode = environment.start(START);
      logger.startEpisode();
      logger.addInterval(episode.advance((_, _, _, u, _) -> u[0] = 1, 0.2, RECORDING));
      logger.addInterval(episode.advance((_, _, _, u, _) -> u[0] = 2, 0.1, RECORDING));
    }
    Log log = logger.buildLog();
    assertArrayEquals(new int[] {0, 4}, log.getEpisodeStarts().stream().toArray());
    assertArrayEquals(
        new double[] {1, 1, 2, 2, 1, 1, 2, 2},
        IntStream.range(0, log.getRowCount()).mapToDouble(row -> log.getValue(2, row)).toArray());
    assertEquals(0.3, log.getTime(7), 1e-15);
  }
}
