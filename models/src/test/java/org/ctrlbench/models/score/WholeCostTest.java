package org.ctrlbench.models.score;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.policy.Policy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// The cost of a task that states no horizon.
class WholeCostTest {
  private static final String SPRING =
      """
      parameters = { mass = 1.0, pull = 2.0, stiffness = 1.0 }
      states = { x = { range = [-2, 2] }, v = { range = [-3, 3] } }
      inputs.force = {}
      dynamics = { x = "v", v = "(pull * x - stiffness * x^3 - 0.2 * v + force) / mass" }
      cost = { Q = [1, 0.1], R = [0.2] }
      """;

  private static final String MASS =
      """
      parameters = { mass = 1, friction = 0 }
      states = { x = { range = 1 }, v = { range = 1 } }
      inputs.u = {}
      dynamics = { x = "v", v = "(u - friction * sign(v)) / mass" }
      starts.points = [[1, 0]]
      cost.Q = [1, 1]
      cost.R = 1
      """;

  private static ScoringFixture createScalarFixture(String derivative, double a, String extraToml) {
    return ScoringFixture.parseTask(
        """
        parameters.a = 1
        states.x.range = 1
        inputs.u = {}
        dynamics.x = "%s"
        starts.points = [[1]]
        cost.Q = 1
        cost.R = 1
        %s
        """
            .formatted(derivative, extraToml),
        Map.of("a", a));
  }

  @Test
  void chargesSlowTailOfHeavyPlant() {
    var fixture = ScoringFixture.parseTask(SPRING, Map.of("mass", 30.0));
    StabilityCheck check = fixture.checkLqr();
    assertEquals(Status.OK, check.getStatus());
    assertEquals(443.38, check.score().meanCost(), 0.01);
    assertEquals(List.of(), check.getWarnings());
    List<double[]> initialStates = fixture.problem().scales().initialStates();
    Policy lqr = fixture.problem().createLqrPolicy();
    assertEquals(443.38, fixture.evaluator().estimateScore(lqr, initialStates).meanCost(), 0.2);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.1, 1e-3, 1e-6})
  void chargesWholeCostOfArbitrarilySlowPole(double a) {
    // u = −x gives x = exp(−a t), and ∫ 2 x² dt = 1 / a.
    StabilityCheck check = createScalarFixture("a * u", a, "").checkLqr();
    assertEquals(Status.OK, check.getStatus());
    assertEquals(1, a * check.score().meanCost(), 2e-5);
  }

  @ParameterizedTest
  @ValueSource(doubles = {100, 1e5})
  void chargesWholeCostOfLightlyDampedLoop(double mass) {
    // For m x'' + c x' + x = 0 from rest: ∫ x² = (m + c²) / 2c, ∫ v² = 1 / 2c and ∫ x v = −½.
    double c = Math.sqrt(3);
    double expected = (mass + c * c) / c + (1 + c * c) / (2 * c) - c;
    StabilityCheck check = ScoringFixture.parseTask(MASS, Map.of("mass", mass)).checkLqr();
    assertEquals(Status.OK, check.getStatus());
    assertEquals(1, check.score().meanCost() / expected, 1e-4);
  }

  @Test
  void chargesSlowModeOfSmallAmplitude() {
    // With u = −k x − v, the slow pole is near −k. From v = 0.001 the state creeps back from 0.1 %
    // of its range, while a fast transient hides the motion. ∫ x² = v₀² / 2k and ∫ v² = v₀² / 2.
    double k = 1e-4;
    var fixture = ScoringFixture.parseTask(MASS, Map.of());
    Score score =
        fixture
            .evaluator()
            .score(fixture.createLinearPolicy(k, 1), List.of(new double[] {0, 1e-3}));
    assertEquals(1, score.meanCost() / (1e-6 * ((1 + k * k) / (2 * k) + 1)), 1e-4);
  }

  @Test
  void chargesWholeReturnOfWeakSaturatedActuator() {
    // dx/dt = −a / 2 down to x = ½, and then −a x: (∫ (x² + ¼) dx) 2 / a + ¼ / a = 13 / 12a.
    var fixture =
        ScoringFixture.parseTask(
            """
            parameters.a = 1
            states.x.range = 1
            inputs.u.limit = 0.5
            dynamics.x = "a * u"
            starts.points = [[1]]
            cost = { Q = 1, R = 1 }
            """,
            Map.of("a", 1e-3));
    assertEquals(13e3 / 12, fixture.checkLqr().score().meanCost(), 0.03);
  }

  @Test
  void chargesWholeCostUnderHold() {
    // A sample multiplies x by 1 − b with b = a h, and costs (2 − b + b² / 3) h xₖ².
    double b = 0.01 * 0.5;
    var fixture = createScalarFixture("a * u", 0.01, "");
    Score score =
        fixture.evaluator().withSampleTime(0.5).score(fixture.problem().createLqrPolicy());
    assertEquals(0.5 * (2 - b + b * b / 3) / (b * (2 - b)), score.meanCost(), 2e-3);
  }

  @ParameterizedTest
  @ValueSource(doubles = {1, 0.01})
  void chargesTransientAndOneHorizonOfResidualRate(double a) {
    // u = e − x gives x = e + (1 − e) exp(−a t), and the residual rate is e².
    double e = 0.03;
    var fixture = createScalarFixture("a * u", a, "");
    StabilityCheck check =
        fixture.evaluator().check(fixture.createPolicy((x, _, u) -> u[0] = e - x[0]));
    double expected = (2 * e * (1 - e) + (1 - e) * (1 - e)) / a + e * e * check.horizonSeconds();
    assertEquals(Status.OK, check.getStatus());
    assertEquals(1, check.score().meanCost() / expected, 2e-5);
    assertEquals(e * e, check.score().episodes().getFirst().longTerm().residualCostRate(), 1e-7);
  }

  @Test
  void warnsIfResidualRateDominatesCost() {
    var fixture = createScalarFixture("a * u", 1, "");
    Policy policy = fixture.createPolicy((x, _, u) -> u[0] = 0.03 - x[0]);
    StabilityCheck check = fixture.evaluator().check(policy, ScoringFixture.createStates(0.03));
    assertEquals(9e-4 * check.horizonSeconds(), check.score().meanCost(), 1e-9);
    assertEquals(
        List.of(ScoreError.LARGE_RESIDUAL_COST),
        check.getWarnings().stream().map(ErrorDetail::code).toList());
  }

  @Test
  void passesLoopThatSticksUnderCoulombFriction() {
    Map<String, Double> friction = Map.of("friction", 0.02);
    StabilityCheck check =
        ScoringFixture.parseTask(MASS + "cost.horizon = 10", friction).checkLqr();
    assertEquals(Status.OK, check.getStatus());
    assertEquals(1.7385, check.score().meanCost(), 1e-4);
    double restPosition = check.score().episodes().getFirst().states().getLast()[0];
    assertEquals(0.016, restPosition, 5e-4);

    // At rest the cost rate is 2 x², which is charged up to the derived horizon instead.
    StabilityCheck whole = ScoringFixture.parseTask(MASS, friction).checkLqr();
    assertEquals(Status.OK, whole.getStatus());
    assertEquals(
        check.score().meanCost() - 2 * restPosition * restPosition * (10 - whole.horizonSeconds()),
        whole.score().meanCost(),
        1e-5);
  }

  @Test
  void leavesCostUndefinedIfStateDivergesAfterDerivedHorizon() {
    // u = −x leaves the pole at +0.01.
    var fixture = createScalarFixture("(a - 1) * x + u", 2.01, "");
    assertNull(fixture.checkLqr().score().meanCost());
  }

  @Test
  void reportsTailBeyondStatedHorizon() {
    StabilityCheck check = createScalarFixture("a * u", 0.01, "cost.horizon = 7").checkLqr();
    assertTrue(check.isPassed());
    assertEquals(100 * (1 - Math.exp(-0.14)), check.score().meanCost(), 1e-5);
    assertEquals(
        100 * Math.exp(-0.14), (double) check.getWarnings().getFirst().getField("percent"), 1e-2);
    assertEquals(
        List.of(), createScalarFixture("a * u", 1, "cost.horizon = 7").checkLqr().getWarnings());
  }
}
