package org.ctrlbench.models.score;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.ctrlbench.envs.sim.Outcome;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.score.StabilityFailure.SolverFailure;
import org.ctrlbench.models.score.StabilityFailure.SteadyOffset;
import org.ctrlbench.models.score.StabilityFailure.UnsettledEpisodes;
import org.ctrlbench.models.score.StabilityFailure.UnstableHiddenMode;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// The status of loops whose behavior shows only after the horizon.
class LongTermStatusTest {
  private static final String QUADROTOR =
      """
      parameters = { m = 0.5, J = 0.004, l = 0.15 }
      inputs = { T1 = { limit = [0, 4] }, T2 = { limit = [0, 4] } }
      equilibrium.y = 0
      cost.Q = "10*y^2 + 10*z^2 + phi^2 + vy^2 + vz^2 + 0.05*w^2 + 200*max(0, abs(phi) - 0.6)^2"
      cost.R = [0.5, 0.5]
      [states]
      y.range = 1
      z.range = 1
      phi.range = 0.5
      vy.range = 1
      vz.range = 1
      w.range = 2
      [dynamics]
      y = "vy"
      z = "vz"
      phi = "w"
      vy = "-(T1 + T2) * sin(phi) / m"
      vz = "(T1 + T2) * cos(phi) / m - 9.81"
      w = "l * (T2 - T1) / J"
      """;

  private static <T extends StabilityFailure> T getFailure(
      Status expectedStatus, Class<T> type, StabilityCheck check) {
    assertEquals(expectedStatus, check.getStatus(), check.getMessage());
    return assertInstanceOf(type, check.failure().orElseThrow());
  }

  private static StabilityCheck checkHiddenState(String hiddenDerivative, double initialValue) {
    return ScoringFixture.parseTask(
            """
            states = { x = { range = 1 }, h = { range = 1 } }
            inputs.u = {}
            dynamics = { x = "-x + u", h = "%s" }
            design.states.s = "x"
            cost = { Q = 1, R = 1 }
            starts.points = [[0.1, %s]]
            """
                .formatted(hiddenDerivative, initialValue),
            Map.of())
        .checkLqr();
  }

  /// Returns a mass with u = −x − v, where `force` is added to u.
  private static StabilityCheck checkOscillator(String force, double initialPosition) {
    var fixture =
        ScoringFixture.parseTask(
            """
            parameters.a = 0
            states = { x = { range = 1 }, v = { range = 1 } }
            inputs.u = {}
            dynamics = { x = "v", v = "u + a * (%s)" }
            cost = { Q = [1, 1], R = 1, horizon = 3 }
            starts.points = [[%s, 0]]
            """
                .formatted(force, initialPosition),
            Map.of("a", 1.0));
    return fixture.evaluator().check(fixture.createLinearPolicy(1, 1));
  }

  @ParameterizedTest
  @CsvSource({"100, 0.1", "100, 1e-4", "1e5, 0.1"})
  void detectsSlowDivergenceWithinSettlingDistance(double range, double rate) {
    // With |u| ≤ 1 the region of attraction is |x| < 1.
    var fixture =
        ScoringFixture.parseTask(
            """
            states.x.range = %s
            inputs.u.limit = 1
            dynamics.x = "%s * (x + u)"
            cost = { Q = 1, R = 1, horizon = 5 }
            starts.points = [[2], [-2], [0.5]]
            """
                .formatted(range, rate),
            Map.of());
    StabilityCheck check = fixture.checkLqr();
    var failure = getFailure(Status.UNSTABLE, UnsettledEpisodes.class, check);
    assertEquals(Outcome.ESCAPED, failure.firstUnsettled().outcome());
    assertEquals(List.of(false, false, true), check.score().getSuccesses());
    assertNotNull(check.score().meanCost());
    assertEquals(
        check.score().getSuccesses(),
        fixture.evaluator().score(fixture.problem().createLqrPolicy()).getSuccesses());
  }

  @Test
  void detectsLimitCycleAroundStableTrim() {
    // The damping is negative for amplitudes from about 0.016 to 0.4, so the state leaves 2 %.
    StabilityCheck check =
        checkOscillator("1.2 * v * (x^2 + v^2) / (5e-5 + x^2 + v^2) - v^3", 0.02);
    EpisodeResult episode =
        getFailure(Status.UNSTABLE, UnsettledEpisodes.class, check).firstUnsettled();
    assertEquals(Outcome.COMPLETED, episode.outcome());
    assertFalse(episode.longTerm().atRest());
  }

  @Test
  void passesLimitCycleWithinSettlingDistance() {
    StabilityCheck check =
        checkOscillator("2 * v * (x^2 + v^2) / (1e-6 + x^2 + v^2) - 3000 * v^3", 0.01);
    assertEquals(Status.OK, check.getStatus(), check.getMessage());
    assertFalse(check.score().episodes().getFirst().longTerm().atRest());
  }

  @ParameterizedTest
  @CsvSource({"1, 1e-4, 0.03", "1e-4, 1, 0.03"})
  void stopsEarlyOnSlowModeWithinSettlingDistance(
      double stiffness, double damping, double initialPosition) {
    // The time constants are 20,000 s for the oscillation and 10,000 s for the creep.
    StabilityCheck check =
        checkOscillator("%s * x + %s * v".formatted(1 - stiffness, 1 - damping), initialPosition);
    assertEquals(Status.OK, check.getStatus(), check.getMessage());
    assertTrue(check.score().episodes().getFirst().getEndTime() < 100);
    assertEquals(ScoreError.LARGE_TAIL_COST, check.getWarnings().getFirst().code());
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "cost.horizon = 15"})
  void boundsSimulationOfIntegratorAgainstFriction(String horizonToml) {
    StabilityCheck check =
        ScoringFixture.parseTask(
                """
                states = { x = { range = 1 }, v = { range = 1 } }
                inputs.u = {}
                dynamics = { x = "v", v = "u - 0.05 * sign(v)" }
                integrators.z.of = "x"
                cost.Q = { x = 1, v = 1, z = 1 }
                cost.R = 1
                starts.points = [[1, 0], [-0.3, 0.5]]
                """
                    + horizonToml,
                Map.of())
            .checkLqr();
    assertEquals(Status.OK, check.getStatus(), check.getMessage());
    assertTrue(check.score().episodes().stream().allMatch(episode -> episode.getEndTime() < 500));
  }

  @Test
  void detectsSlowCreepToOffset() {
    // The state starts at 1 % and creeps to 20 % with a time constant of 1,000 s.
    var fixture = ScoringFixture.of("u", "cost.horizon = 5\nstarts.points = [[0.02]]");
    StabilityCheck check =
        fixture.evaluator().check(fixture.createPolicy((x, _, u) -> u[0] = 1e-3 * (0.4 - x[0])));
    assertEquals(0.4, getFailure(Status.OFFSET, SteadyOffset.class, check).value(), 1e-4);
  }

  @Test
  void detectsSecondEquilibriumBehindNarrowBarrier() {
    var fixture =
        ScoringFixture.of(
            "-x + u + 3 * max(0, 1 - abs(x - 0.5) / 0.01)", "starts.points = [[0.8], [0.7]]");
    var failure = getFailure(Status.UNSTABLE, UnsettledEpisodes.class, fixture.checkLqr());
    assertEquals(2, failure.unsettledCount());
    assertEquals(0.5076, failure.firstUnsettled().states().getLast()[0], 1e-4);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.5, 1e-3})
  void detectsUnstableHiddenPole(double pole) {
    StabilityCheck check = checkHiddenState(pole + " * h + x", 0);
    var failure = getFailure(Status.UNSTABLE, UnstableHiddenMode.class, check);
    assertEquals("h", failure.stateName());
    assertEquals(pole, failure.realPart(), 1e-9);
    assertEquals(0, check.score().getSuccessRate());
  }

  @ParameterizedTest
  @CsvSource({"h^3 + x, 0.1", "-h + h^3 + x, 1.1", "0.1 * h * (h^2 - 1) / (h^2 + 1) + x, 1.5"})
  void detectsNonlinearGrowthOfHiddenState(String derivative, double initialValue) {
    var failure =
        getFailure(
            Status.UNSTABLE, UnsettledEpisodes.class, checkHiddenState(derivative, initialValue));
    assertFalse(failure.firstUnsettled().settled());
  }

  @ParameterizedTest
  @ValueSource(strings = {"x", "-0.001 * h + x", "-h + x"})
  void passesNeutralOrStableHiddenState(String derivative) {
    assertEquals(Optional.empty(), checkHiddenState(derivative, 0.9).failure());
  }

  @Test
  void namesStateThatRestsOffTrim() {
    // The extra weight of 0.4905 N balances the gain 2 √10 N/m on z.
    StabilityCheck check = ScoringFixture.parseTask(QUADROTOR, Map.of("m", 0.55)).checkLqr();
    var offset = getFailure(Status.OFFSET, SteadyOffset.class, check);
    assertEquals("z", offset.stateName());
    assertEquals(-0.4905 / (2 * Math.sqrt(10)), offset.value(), 1e-5);
    assertEquals(ScoreError.STEADY_OFFSET, offset.getDetail().code());
    // The start that tumbles on the nominal plant does so here too.
    assertEquals(31, offset.offsetCount());
    assertEquals(
        1,
        assertInstanceOf(UnsettledEpisodes.class, offset.otherFailure().orElseThrow())
            .unsettledCount());
  }

  @Test
  void reportsDivergenceOfManyStartsDespiteOffset() {
    var fixture = ScoringFixture.of("x + u", "inputs.u.limit = 1");
    StabilityCheck check =
        fixture.evaluator().check(fixture.createPolicy((x, _, u) -> u[0] = 0.4 - 3 * x[0]));
    assertEquals(6, getFailure(Status.UNSTABLE, UnsettledEpisodes.class, check).unsettledCount());
  }

  @Test
  void reportsStictionBeyondSettlingDistanceAsOffset() {
    // Friction holds the mass wherever |x| ≤ 0.3.
    var offset =
        getFailure(Status.OFFSET, SteadyOffset.class, checkOscillator("-0.3 * sign(v)", 0.2));
    assertEquals("x", offset.stateName());
    assertEquals(0.2, offset.value(), 1e-9);
  }

  @Test
  void reportsOneLostStartInSuccessRate() {
    StabilityCheck check = ScoringFixture.parseTask(QUADROTOR, Map.of()).checkLqr();
    assertEquals(Status.UNSTABLE, check.getStatus());
    assertEquals(31.0 / 32, check.score().getSuccessRate());
    assertTrue(check.score().getMedianCost() < 20);
  }

  @Test
  void reportsStepLimitOfSolverAsFailed() {
    // The loop is stable, but away from the trim its gain oscillates 1e9 times per unit of x.
    var fixture = ScoringFixture.of("u", "starts.points = [[1]]");
    StabilityCheck check =
        fixture
            .evaluator()
            .check(
                fixture.createPolicy(
                    (x, _, u) -> u[0] = -x[0] * (x[0] > 0.5 ? 2 + Math.sin(1e9 * x[0]) : 1)));
    var failure = getFailure(Status.FAILED, SolverFailure.class, check);
    assertTrue(failure.firstFailed().outcome().isSolverLimit());
    assertEquals(ScoreError.SOLVER_LIMIT, failure.getDetail().code());
  }
}
