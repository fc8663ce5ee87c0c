package org.ctrlbench.models.score;

import static org.ctrlbench.models.score.ScoringFixture.createStates;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.ctrlbench.envs.sim.Outcome;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.score.StabilityFailure.UnsettledEpisodes;
import org.ctrlbench.models.score.StabilityFailure.UnstablePole;
import org.ctrlbench.models.score.StabilityFailure.UnstableSampleTime;
import org.junit.jupiter.api.Test;

class StabilityCheckTest {
  private static final String SHORT_HORIZON = "cost.horizon = 0.01\nstarts.points = [[0.01]]";

  private static <T extends StabilityFailure> T getFailure(Class<T> type, StabilityCheck check) {
    assertEquals(Status.UNSTABLE, check.getStatus());
    return assertInstanceOf(type, check.failure().orElseThrow());
  }

  @Test
  void detectsUnstablePoleDespiteShortHorizon() {
    var fixture = ScoringFixture.of("x + u", SHORT_HORIZON);
    Policy policy = fixture.createLinearPolicy(0.5);
    StabilityCheck check = fixture.evaluator().check(policy);
    assertEquals(0.5, getFailure(UnstablePole.class, check).realPart(), 1e-12);
    assertEquals(ScoreError.UNSTABLE_POLE, check.failure().orElseThrow().getDetail().code());
    assertEquals(
        check.failure(), fixture.evaluator().withSampleTime(0.005).check(policy).failure());
  }

  @Test
  void detectsUnstableSampleTimeDespiteShortHorizon() {
    // dx/dt = u = −4 xₖ multiplies x by 1 − 4h, which is stable for h < ½.
    var fixture = ScoringFixture.of("u", SHORT_HORIZON);
    Policy policy = fixture.createLinearPolicy(4);
    assertTrue(fixture.evaluator().withSampleTime(0.45).check(policy).isPassed());
    StabilityCheck check = fixture.evaluator().withSampleTime(0.51).check(policy);
    assertEquals(0.5, getFailure(UnstableSampleTime.class, check).maxSampleTime(), 1e-9);
    assertEquals(0.51, check.failure().orElseThrow().getDetail().getField("sampleTime"));
  }

  @Test
  void passesDeadbeatSampledLoop() {
    var fixture = ScoringFixture.of("u", "");
    assertTrue(
        fixture.evaluator().withSampleTime(0.25).check(fixture.createLinearPolicy(4)).isPassed());
  }

  @Test
  void detectsUnsettledEpisodesWithAndWithoutHold() {
    // ±0.7 are stable equilibria too. They attract the eight initial states with |x| > 0.3.
    var fixture = ScoringFixture.of("u", "");
    Policy policy =
        fixture.createPolicy(
            (e, _, v) -> v[0] = -2 * e[0] * (e[0] * e[0] - 0.09) * (e[0] * e[0] - 0.49));
    var initialStates = createStates(-1, -0.8, -0.6, -0.4, -0.1, 0.1, 0.4, 0.6, 0.8, 1);
    for (Evaluator evaluator :
        new Evaluator[] {fixture.evaluator(), fixture.evaluator().withSampleTime(0.05)}) {
      var failure = getFailure(UnsettledEpisodes.class, evaluator.check(policy, initialStates));
      assertEquals(8, failure.unsettledCount());
      assertEquals(10, failure.episodeCount());
      assertEquals(Outcome.COMPLETED, failure.firstUnsettled().outcome());
      assertEquals(-0.7, failure.firstUnsettled().states().getLast()[0], 1e-6);
    }
  }

  @Test
  void countsDivergentEpisodesAsUnsettled() {
    // With |u| ≤ 1, dx/dt = x + u diverges from the six default initial states with |x| > 1.
    var fixture = ScoringFixture.of("x + u", "inputs.u.limit = 1\ncost.horizon = 20");
    var failure =
        getFailure(
            UnsettledEpisodes.class,
            fixture.evaluator().check(fixture.problem().createLqrPolicy()));
    assertEquals(6, failure.getDetail().getField("unsettledCount"));
    assertEquals(Outcome.ESCAPED, failure.firstUnsettled().outcome());
  }

  @Test
  void extendsEpisodeBeyondShortHorizon() {
    var fixture = ScoringFixture.of("x + u", "cost.horizon = 0.1\nstarts.points = [[2]]");
    StabilityCheck check = fixture.evaluator().check(fixture.createLinearPolicy(2));
    assertEquals(Status.OK, check.getStatus());
    assertEquals("", check.getMessage());
    // ∫ 5 x² dt with x = 2 exp(−t), over the horizon only
    assertEquals(10 * (1 - Math.exp(-0.2)), check.score().meanCost(), 1e-6);
    assertEquals(0.1, check.score().episodes().getFirst().costSeconds());
    assertEquals(Math.exp(-0.2), check.score().getTailFraction(), 1e-5);
    assertEquals(ScoreError.LARGE_TAIL_COST, check.getWarnings().getFirst().code());
  }

  @Test
  void allowsSettlingTimeOfSaturatedActuator() {
    // At the limit of 0.02, the return from 2 takes 100 s: ∫ (2 − 0.02 t)² dt = 400 / 3.
    var fixture = ScoringFixture.of("u", "inputs.u.limit = 0.02\nstarts.points = [[2]]");
    StabilityCheck check = fixture.evaluator().check(fixture.problem().createLqrPolicy());
    assertTrue(check.isPassed());
    assertEquals(400.0 / 3, check.score().meanCost(), 0.1);
  }
}
