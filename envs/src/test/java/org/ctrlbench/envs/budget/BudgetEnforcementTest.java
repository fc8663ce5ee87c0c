package org.ctrlbench.envs.budget;

import static org.ctrlbench.envs.scenario.TestScenarios.SPRING;
import static org.ctrlbench.envs.scenario.TestScenarios.resolve;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.sim.Accuracy;
import org.ctrlbench.envs.sim.Controller;
import org.ctrlbench.envs.sim.Environment;
import org.ctrlbench.envs.sim.Episode;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.Outcome;
import org.ctrlbench.envs.sim.PlantUsage;
import org.ctrlbench.envs.sim.Recording;
import org.ctrlbench.envs.sim.Sample;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class BudgetEnforcementTest {
  private static final Recording RECORDING = Recording.integrals(Accuracy.of(1e-6, 1e-8));
  private static final Controller CONSTANT_INPUT = (_, _, _, u, _) -> u[0] = 1;
  private static final double[] START = {1.5, 0};

  private static MeteredEnvironment createEnvironment(Budget budget, String... scenario) {
    return new MeteredEnvironment(SPRING.createEnvironment(resolve(SPRING, scenario)), budget);
  }

  private static void assertExhausted(String key, Executable action) {
    assertEquals(
        key, assertThrows(BudgetExhaustedException.class, action).getDetail().getField("key"));
  }

  @Test
  void refusesEpisodeBeyondBudget() {
    MeteredEnvironment environment = createEnvironment(Budget.UNLIMITED.with("episodes", 2));
    environment.start(START);
    environment.start(START);
    assertExhausted("episodes", () -> environment.start(START));
    assertExhausted("episodes", () -> environment.reserveEpisodes(1, 0));
    assertEquals(2, environment.getUsage().episodes());
  }

  @Test
  void spendsSecondsExactlyDespiteRounding() {
    MeteredEnvironment environment =
        createEnvironment(Budget.UNLIMITED.with("seconds", 60), "sample_time=0.1");
    Episode episode = environment.start(START);
    for (int k = 0; k < 600; k++) {
      // Each of these lasts a whole sample.
      episode.advance(CONSTANT_INPUT, 1e-9, RECORDING);
    }
    assertExhausted("seconds", () -> episode.advance(CONSTANT_INPUT, 1e-9, RECORDING));
    assertEquals(new PlantUsage(1, 600, 60, 601), environment.getUsage());
  }

  @Test
  void withholdsContinuousIntervalWithTooManyNodes() {
    MeteredEnvironment environment = createEnvironment(Budget.UNLIMITED.with("measurements", 10));
    assertExhausted(
        "measurements", () -> environment.start(START).advance(CONSTANT_INPUT, 5, RECORDING));
    assertEquals(new PlantUsage(1, 0, 5, 2), environment.getUsage());
  }

  @Test
  void chargesIntervalWhoseControllerThrows() {
    MeteredEnvironment environment = createEnvironment(Budget.UNLIMITED, "sample_time=0.1");
    Controller controller =
        (time, _, _, _, _) -> {
          if (time > 1.85) {
            throw new IllegalStateException("the controller failed");
          }
        };
    Episode episode = environment.start(START);
    assertThrows(IllegalStateException.class, () -> episode.advance(controller, 2, RECORDING));
    assertEquals(new PlantUsage(1, 0, 2, 21), environment.getUsage());
  }

  @ParameterizedTest
  @ValueSource(doubles = {-5, Double.NaN, Double.NEGATIVE_INFINITY, 100})
  void ignoresInvalidDurationOfExternalEnvironment(double endTime) {
    double[] none = {};
    var interval =
        new Interval(
            new Sample(0, 0, START, none, none, none),
            new Sample(endTime, 0, START, none, none, none),
            List.of(),
            -7,
            Outcome.ESCAPED);
    Environment external = _ -> (_, _, _, _) -> interval;
    var environment = new MeteredEnvironment(external, Budget.UNLIMITED.with("seconds", 3));
    Episode episode = environment.start(START);
    episode.advance(CONSTANT_INPUT, 2, new Recording(RECORDING.accuracy(), 0, true));
    assertExhausted("seconds", () -> episode.advance(CONSTANT_INPUT, 2, RECORDING));
    assertEquals(new PlantUsage(1, 0, 2, 2), environment.getUsage());
  }

  @Test
  void givesSameNoiseAndExhaustionInAnyOrder() {
    double[][] results = new double[2][4];
    for (int order = 0; order < 2; order++) {
      MeteredEnvironment environment =
          createEnvironment(Budget.UNLIMITED.with("seconds", 8), "measurement_noise=0.01");
      List<EpisodeReservation> reservations = environment.reserveEpisodes(4, 1);
      for (int k : order == 0 ? List.of(0, 1, 2, 3) : List.of(3, 2, 1, 0)) {
        Episode episode = reservations.get(k).start(START);
        results[order][k] = episode.advance(CONSTANT_INPUT, 1.5, RECORDING).end().state()[0];
        assertExhausted("seconds", () -> episode.advance(CONSTANT_INPUT, 1, RECORDING));
        assertExhausted("episodes", () -> reservations.get(k).start(START));
      }
      assertEquals(2, environment.getRemainingBudget().maxPlantSeconds(), 1e-12);
    }
    assertArrayEquals(results[0], results[1]);
    assertEquals(4, Arrays.stream(results[0]).distinct().count());
  }

  @ParameterizedTest
  @ValueSource(strings = {"input_gain=1", "input_delay=0.03"})
  void neverOverrunsBudgetUnderConcurrentRequests(String scenario) {
    var budget = new Budget(30, 12.5, 400);
    MeteredEnvironment environment = createEnvironment(budget, scenario);
    double returnedSeconds =
        IntStream.range(0, 60)
            .parallel()
            .mapToDouble(seed -> {
              double seconds = new SplittableRandom(seed).nextDouble(0.01, 2);
              try {
                return environment
                    .start(START)
                    .advance(CONSTANT_INPUT, seconds, RECORDING)
                    .getDurationSeconds();
              } catch (BudgetExhaustedException _) {
                return 0;
              }
            })
            .sum();
    PlantUsage usage = environment.getUsage();
    assertEquals(30, usage.episodes());
    assertTrue(returnedSeconds > 1 && returnedSeconds <= usage.seconds() * (1 + 1e-6));
    assertTrue(usage.seconds() <= 12.5 && usage.measurements() <= 400);
  }

  @ParameterizedTest
  @CsvSource({
    "episodes, -1, INVALID_BUDGET",
    "seconds, NaN, INVALID_BUDGET",
    "seconds, Infinity, INVALID_BUDGET",
    "measurements, 2.5, FRACTIONAL_BUDGET",
    "samples, 1, UNKNOWN_NAME"
  })
  void rejectsInvalidLimit(String key, double value, String code) {
    var exception = assertThrows(BadInputException.class, () -> Budget.UNLIMITED.with(key, value));
    assertEquals(code, exception.getCode().name());
  }

  @Test
  void roundTripsThroughMap() {
    Budget budget = Budget.fromMap(Map.of("seconds", 2.5, "episodes", 3));
    assertEquals(new Budget(3, 2.5, Long.MAX_VALUE), Budget.fromMap(budget.toMap()));
    assertFalse(budget.isUnlimited());
  }

  @Test
  void rejectsNegativeCharge() {
    var meter = new BudgetMeter(Budget.UNLIMITED);
    assertThrows(
        IllegalArgumentException.class, () -> meter.chargeUsage(new PlantUsage(0, 0, -1, 0)));
  }
}
