package org.ctrlbench.models.score;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import org.ctrlbench.envs.expr.ExprParser;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.policy.ExpressionLaw;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Scores of loops with narrow features, friction, relays and angle wraps.
class DiscontinuousLoopTest {
  private static final String PENDULUM =
      """
      states.th = { range = ["-pi", "pi"], angle = true }
      states.thdot.range = 8
      inputs.u.limit = 2
      dynamics.th = "thdot"
      dynamics.thdot = "15 * sin(th) + 3 * u"
      cost = { Q = [1, 0.1], R = [0.001], horizon = 10 }
      """;

  private record Loop(Task task, Problem problem, Evaluator evaluator) {
    static Loop of(String toml) {
      Task task = Tasks.parseTask("discontinuous", toml);
      Problem problem = Problem.of(task);
      return new Loop(task, problem, Evaluator.of(task, problem, Scenario.NOMINAL, 1));
    }

    Policy createPolicy(Law law) {
      return new Policy(problem.frame(), law);
    }

    Policy createLqrPolicy() {
      return createPolicy(new LinearLaw(problem.selectStabilizingLqr().K()));
    }

    Policy parsePolicy(String input) {
      List<String> names = task.equations().getStateNames();
      var inputs = List.of(ExprParser.parseExpression(input, Set.copyOf(names)));
      return createPolicy(new ExpressionLaw(problem.frame(), names, inputs, false));
    }

    EpisodeResult runEpisode(Policy policy, double... start) {
      return evaluator.score(policy, List.of(start)).episodes().getFirst();
    }
  }

  private static Loop createScalarLoop(String derivative, String stateCost) {
    return Loop.of(
        """
        states.x.range = 1
        inputs.u = {}
        dynamics.x = "%s"
        cost = { Q = "%s", R = [1] }
        """
            .formatted(derivative, stateCost));
  }

  private static Loop createMassLoop(String acceleration) {
    return Loop.of(
        """
        states.x.range = 1
        states.v.range = 1
        inputs.u = {}
        dynamics.x = "v"
        dynamics.v = "%s"
        cost = { Q = [1, 1], R = [1], horizon = 10 }
        """
            .formatted(acceleration));
  }

  @ParameterizedTest
  @ValueSource(doubles = {0.8, 0.7})
  void stopsAtNarrowBarrier(double start) {
    // Under LQR, −√2 x + 3 (1 − (x − 0.5) / 0.01) = 0 at x = 153 / (300 + √2).
    Loop loop = createScalarLoop("-x + u + 3 * max(0, 1 - abs(x - 0.5) / 0.01)", "x^2");
    EpisodeResult episode = loop.runEpisode(loop.createLqrPolicy(), start);
    assertFalse(episode.settled());
    assertEquals(153 / (300 + Math.sqrt(2)), episode.states().getLast()[0], 1e-6);
  }

  @Test
  void chargesNarrowCostBand() {
    // Under LQR dx/dt = −√2 x, so a triangle of area 1 adds ∫ triangle / (√2 x) dx to P = √2 − 1.
    var random = new SplittableRandom(1);
    for (int k = 0; k < 4; k++) {
      double c = k == 0 ? 0.5 : random.nextDouble(0.1, 0.9);
      double w = Math.pow(10, -2 - k);
      Loop loop =
          createScalarLoop("-x + u", "x^2 + max(0, 1 - abs(x - %s) / %s) / %2$s".formatted(c, w));
      double band = ((c + w) * Math.log1p(w / c) + (c - w) * Math.log1p(-w / c)) / (w * w);
      double expected = Math.sqrt(2) - 1 + band / Math.sqrt(2);
      assertEquals(expected, loop.runEpisode(loop.createLqrPolicy(), 1).cost(), 1e-5 * expected);
    }
  }

  @ParameterizedTest
  @CsvSource({"0, 1e-4", "0.01, 5e-4"})
  void sticksUnderCoulombFriction(double sampleTime, double tolerance) {
    // SciPy, for the continuous-time loop.
    Loop loop = createMassLoop("u - 0.02 * sign(v)");
    Evaluator evaluator =
        sampleTime == 0 ? loop.evaluator() : loop.evaluator().withSampleTime(sampleTime);
    List<double[]> starts = List.of(new double[] {1, 0});
    EpisodeResult episode = evaluator.score(loop.createLqrPolicy(), starts).episodes().getFirst();
    assertEquals(Status.OK, evaluator.check(loop.createLqrPolicy(), starts).getStatus());
    assertEquals(1.7385, episode.cost(), tolerance);
    assertEquals(0.016, episode.states().getLast()[0], 5e-4);
    assertEquals(0, episode.states().getLast()[1], 1e-12);
  }

  @Test
  void sticksBothJointsOfArm() {
    // SciPy's Radau with tanh(v / 1e-8) in place of sign v.
    Loop loop =
        Loop.of(
            """
            states = { a.range = 1, b.range = 1, p.range = 2, q.range = 2 }
            inputs = { u1 = {}, u2 = {} }
            terms.t1 = "u1 - 0.4 * sign(p)"
            terms.t2 = "u2 - 0.3 * sign(q)"
            terms.c = "0.5 * cos(b)"
            dynamics.a = "p"
            dynamics.b = "q"
            dynamics.p = "(t1 - c * t2) / (2 - c^2)"
            dynamics.q = "(2 * t2 - c * t1) / (2 - c^2)"
            cost = { Q = [1, 1, 1, 1], R = [1, 1], horizon = 10 }
            """);
    Policy policy = loop.createPolicy(new LinearLaw(new double[][] {{4, 0, 1, 0}, {0, 3, 0, 0.5}}));
    EpisodeResult episode = loop.runEpisode(policy, 1, -0.5, 0, 0);
    assertEquals(12.068994, episode.cost(), 1e-5);
    assertArrayEquals(
        new double[] {-0.0136667, -0.0521743, 0, 0}, episode.states().getLast(), 1e-6);
  }

  @Test
  void staysHangingAtAngleWrap() {
    // The input alternates between its limits, so the cost rate is π² + 0.001 · 2².
    Loop loop = Loop.of(PENDULUM);
    for (Policy policy :
        List.of(
            loop.parsePolicy("th"), loop.createPolicy(new LinearLaw(new double[][] {{-1, 0}})))) {
      EpisodeResult episode = loop.runEpisode(policy, Math.PI, 0);
      assertEquals(10 * (Math.PI * Math.PI + 0.004), episode.cost(), 1e-6);
      assertArrayEquals(new double[] {Math.PI, 0}, episode.states().getLast(), 1e-9);
    }
  }

  @Test
  void oscillatesAcrossAngleWrap() {
    // SciPy's DOP853 at a relative tolerance of 1e-12.
    Loop loop = Loop.of(PENDULUM);
    assertEquals(97.183716, loop.runEpisode(loop.parsePolicy("th"), 3.1, 0).cost(), 5e-5);
  }

  @Test
  void slidesUnderRelayWhetherOrNotItsEquationIsKnown() {
    // On x + v = 0, x = exp(−t) / 2 and the mean input is x. The relay always costs u² = 4.
    Loop loop = createMassLoop("u");
    Law opaqueRelay = (e, _, u) -> u[0] = -2 * Math.signum(e[0] + e[1]);
    List<double[]> starts = List.of(new double[] {0.5, -0.5}, new double[] {-0.5, 0.5});
    for (Policy policy :
        List.of(loop.parsePolicy("-2 * sign(x + v)"), loop.createPolicy(opaqueRelay))) {
      for (EpisodeResult episode : loop.evaluator().score(policy, starts).episodes()) {
        assertEquals(40.25, episode.cost(), 1e-4);
      }
      Trajectory trajectory =
          loop.evaluator()
              .simulateTrajectories(policy, starts, new double[0], new double[] {1})
              .getFirst();
      assertEquals(0.5 / Math.E, trajectory.inputs().getFirst()[0], 1e-5);
    }
  }

  @Test
  void restsAtOriginUnderTimeOptimalControl() {
    // From (1, 0) the input is −1 and then 1 for 1 s each: ∫ x² + v² = 43/60 + 1/20 + 2/3.
    Loop loop = createMassLoop("u");
    EpisodeResult episode = loop.runEpisode(loop.parsePolicy("-sign(x + v * abs(v) / 2)"), 1, 0);
    assertEquals(10 + 43.0 / 30, episode.cost(), 1e-5);
    assertTrue(episode.settled());
  }

  @Test
  void settlesUnderRelayOnPositionWhoseFrequencyGrowsWithoutBound() {
    Loop loop = createMassLoop("u - v");
    EpisodeResult episode = loop.runEpisode(loop.parsePolicy("-sign(x)"), 0.01, 0);
    assertTrue(episode.settled());
    // The energy |x| + v² / 2 is dissipated at the rate v², so ∫ v² = 0.01.
    assertEquals(10.01, episode.cost(), 1e-4);
  }

  @ParameterizedTest
  @ValueSource(strings = {"1e-5", "1e-8"})
  void integratesQuantizerWithMoreStairsThanSteps(String resolution) {
    // Without the quantizer, u = −x − 2v costs 1.75 from (1, 0).
    Loop loop = createMassLoop("u");
    String input =
        "-%s * (floor(x / %1$s + 0.5) + 2 * floor(v / %1$s + 0.5))".formatted(resolution);
    assertEquals(1.75, loop.runEpisode(loop.parsePolicy(input), 1, 0).cost(), 1e-4);
  }
}
