package org.ctrlbench.models.score;

import static org.ctrlbench.models.score.ScoringFixture.createStates;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.Map;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.sim.Outcome;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class EvaluatorTest {
  /// With |u| ≤ 1, dx/dt = x + u can be stabilized only from |x| < 1.
  private static final String LIMITED_INPUT = "inputs.u.limit = 1\ncost.horizon = 20";

  @Test
  void matchesIndependentLqrCostsOnCubicPlant() {
    var fixture = ScoringFixture.of("x - x^3 + u", "");
    Score score =
        fixture.evaluator().score(fixture.problem().createLqrPolicy(), createStates(0.5, 1, 2));
    assertArrayEquals(new double[] {0.555763, 1.825921, 4.583425}, score.getCostsOrNaN(), 5e-6);
  }

  @ParameterizedTest
  @CsvSource({"1, 30.171", "0.9, 35.195", "0.75, 51.954"})
  void measuresHsvCostFromActualTrimOnAnyThreadCount(double nu, double expectedCost) {
    Task task = Tasks.load("hsv");
    Problem problem = Problem.of(task);
    Scenario scenario = Scenario.of(Map.of("nu", nu));
    Score score = Evaluator.of(task, problem, scenario, 1).score(problem.createLqrPolicy());
    assertEquals(expectedCost, score.meanCost(), 1e-3);
    assertEquals(
        score.getCosts(),
        Evaluator.of(task, problem, scenario, 2).score(problem.createLqrPolicy()).getCosts());
  }

  @Test
  void isolatesDivergentEpisode() {
    var fixture = ScoringFixture.of("x + u", LIMITED_INPUT);
    Policy lqr = fixture.problem().createLqrPolicy();
    Score score = fixture.evaluator().score(lqr, createStates(0.2, 1.5));
    assertEquals(0.04 * (1 + Math.sqrt(2)), score.getCosts().getFirst(), 1e-7);
    assertNull(score.getCosts().getLast());
    assertNull(score.meanCost());
    assertEquals(Outcome.ESCAPED, score.episodes().getLast().outcome());
    assertEquals(100, fixture.evaluator().scoreRegionSample(lqr).getUnsettledEpisodes().size());
  }

  @Test
  void appliesPlantLimitToPolicyWithoutLimits() {
    Policy unlimited = ScoringFixture.of("x + u", "").createLinearPolicy(3);
    Evaluator evaluator = ScoringFixture.of("x + u", LIMITED_INPUT).evaluator();
    assertNull(evaluator.score(unlimited, createStates(1.5)).meanCost());
  }

  @Test
  void matchesClosedFormCostUnderHold() {
    // With dx/dt = u = −2 xₖ and h = ¼, a sample costs (7/48 + 1) xₖ² and halves x.
    var fixture = ScoringFixture.of("u", "cost.horizon = 10");
    Score score =
        fixture
            .evaluator()
            .withSampleTime(0.25)
            .score(fixture.createLinearPolicy(2), createStates(1));
    assertEquals((7.0 / 48 + 1) / (1 - 0.25), score.meanCost(), 1e-9);
  }

  @Test
  void appliesHoldToTrajectories() {
    // With dx/dt = u = −3 xₖ and h = 0.9, a sample multiplies x by −1.7. Without a hold x decays.
    var fixture = ScoringFixture.of("u", "");
    Evaluator evaluator = fixture.evaluator().withSampleTime(0.9);
    double[] times = {0, 0.45, 0.9, 2.7};
    Policy policy = fixture.createLinearPolicy(3);
    Trajectory trajectory =
        evaluator.simulateTrajectories(policy, createStates(1), new double[0], times).getFirst();
    assertArrayEquals(
        new double[] {1, -0.35, -1.7, -4.913},
        trajectory.states().stream().mapToDouble(x -> x[0]).toArray(),
        1e-9);
    assertArrayEquals(
        new double[] {-3, -3, 5.1, 14.739},
        trajectory.inputs().stream().mapToDouble(u -> u[0]).toArray(),
        1e-9);
    assertEquals(
        -4.913,
        evaluator
            .estimateTrajectories(policy, createStates(1), times)
            .getFirst()
            .states()
            .getLast()[0],
        1e-6);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, 1e-9, 1e9, Double.NaN})
  void rejectsSampleTimeOutOfRange(double seconds) {
    Evaluator evaluator = ScoringFixture.of("u", "").evaluator();
    var exception = assertThrows(BadInputException.class, () -> evaluator.withSampleTime(seconds));
    assertEquals(ScoreError.SAMPLE_TIME_OUT_OF_RANGE, exception.getCode());
  }
}
