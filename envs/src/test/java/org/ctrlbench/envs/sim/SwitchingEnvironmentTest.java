package org.ctrlbench.envs.sim;

import static org.ctrlbench.envs.sim.EnvironmentContract.ZERO_INPUT;
import static org.ctrlbench.envs.sim.EnvironmentContract.createTask;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.SplittableRandom;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Discontinuous plants and controllers in training episodes, against closed forms.
class SwitchingEnvironmentTest {
  private static final Recording RECORDING =
      Recording.integrals(Accuracy.of(1e-10, 1e-12).withMaxSteps(5000));

  private static Episode startEpisode(Task task, double... state) {
    return SimulatedEnvironmentTest.createSimulation(task, Scenario.NOMINAL).start(state);
  }

  private static Task createSecondOrderTask(String acceleration, String extraToml) {
    return Tasks.parseTask(
        "second-order",
        """
        states.x.range = 4
        states.v.range = 1
        inputs.u.unit = "N"
        dynamics.x = "v"
        dynamics.v = "%s"
        cost.Q = [1, 1]
        cost.R = 1
        %s
        """
            .formatted(acceleration, extraToml));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"u - sign(x)", "u - 0.5 * x * 2 / abs(x)", "u + max(-1, min(1, 3 * sign(-x)))"})
  void recordsZeroRateWhileFrictionSticks(String derivative) {
    // dx/dt = t − sign x sticks until t = 1, and then x = (t − 1)² / 2.
    Episode episode = startEpisode(createTask(derivative, ""), 0);
    Controller ramp = (time, _, _, u, _) -> u[0] = time;
    episode.advance(ramp, 0.5, RECORDING);
    Interval interval = episode.advance(ramp, 2.5, RECORDING);
    assertEquals(0, interval.start().rate()[0], 1e-12);
    assertEquals(2, interval.end().state()[0], 1e-9);
    assertEquals(2, interval.integral(node -> node.rate()[0]), 1e-9);
  }

  @Test
  void sticksAndBreaksAwayUnderHold() {
    // Each sample moves x at the rate u − sign x, and stops it at 0 if |u| ≤ 1.
    var random = new SplittableRandom(1);
    double h = 0.25;
    double[] inputs = random.doubles(200, -2, 2).toArray();
    Episode episode =
        SimulatedEnvironmentTest.createSimulation(
                createTask("u - sign(x)", ""), Scenario.NOMINAL.withSampleTime(h))
            .start(new double[] {0.1});
    Controller controller = (time, _, _, u, _) -> u[0] = inputs[(int) Math.rint(time / h)];
    double expected = 0.1;
    for (int k = 0; k < inputs.length; k++) {
      double rate = inputs[k] - Math.signum(expected);
      double arrivalTime = expected == 0 ? 0 : -expected / rate;
      expected =
          arrivalTime < 0 || arrivalTime > h
              ? expected + rate * h
              : (inputs[k] - Math.clamp(inputs[k], -1, 1)) * (h - arrivalTime);
      if (k % 4 == 3) {
        assertEquals(
            expected, episode.advance(controller, 4 * h, RECORDING).end().state()[0], 1e-9);
      }
    }
  }

  @Test
  void sticksOneJointWhileAnotherSlips() {
    // [2 1; 1 1] dv/dt = (u, 0) − (1, 2) ∘ sign v with u = t. Joint 1 breaks away at t = 1, and
    // joint 2 when the coupling force (t − 1) / 2 reaches 2, at t = 5.
    Task task =
        Tasks.parseTask(
            "joints",
            """
            states.a.range = 1
            states.b.range = 1
            inputs.u.unit = "N m"
            terms.first = "u - sign(a)"
            terms.second = "-2 * sign(b)"
            dynamics.a = "first - second"
            dynamics.b = "2 * second - first"
            cost.Q = [1, 1]
            cost.R = 1
            """);
    Episode episode = startEpisode(task, 0, 0);
    Controller ramp = (time, _, _, u, _) -> u[0] = time;
    assertArrayEquals(new double[] {1, 0}, episode.advance(ramp, 3, RECORDING).end().state(), 1e-9);
    assertArrayEquals(
        new double[] {10, -2}, episode.advance(ramp, 4, RECORDING).end().state(), 1e-8);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "max(0, 1 - abs(x - 5) / 1e-4) * 1e4",
        "-min(0, ((x - 5) / 1e-4)^2 - 1) * 7500",
        "(sign(x - 4.9999) - sign(x - 5.0001)) * 2500",
        "(1 - min(1, abs(floor((x - 5) * 1e1)))) * 10"
      })
  void integratesNarrowPulseOfUnitArea(String pulse) {
    Task task =
        Tasks.parseTask(
            "pulse",
            """
            states.x.range = 10
            states.area.range = 1
            inputs.u.unit = "N"
            dynamics.x = "u"
            dynamics.area = "%s"
            cost.Q = [1, 1]
            cost.R = 1
            """
                .formatted(pulse));
    Interval interval =
        startEpisode(task, 0, 0).advance((_, _, _, u, _) -> u[0] = 1, 10, RECORDING);
    assertEquals(1, interval.end().state()[1], 1e-8);
  }

  @ParameterizedTest
  @ValueSource(strings = {"u + 1 - sqrt(max(x + 1, 0))", "u + 1 - sign(x + 1) * sqrt(abs(x + 1))"})
  void emptiesTankWhosePieceIsUndefinedBeyondItsBranch(String derivative) {
    // With no inflow, the level x + 1 is (1 − t / 2)² until t = 2, and its integral is 2 / 3.
    Interval interval =
        startEpisode(createTask(derivative, ""), 0)
            .advance((_, _, _, u, _) -> u[0] = -1, 5, RECORDING);
    assertTrue(interval.completed());
    assertEquals(-1, interval.end().state()[0], 1e-9);
    assertEquals(2.0 / 3, interval.integral(node -> node.state()[0] + 1), 1e-8);
  }

  @Test
  void resolvesShortExitFromInputLimit() {
    // ∫ (1 − min(1, (1000 (t − 3))²)) dt = 4 / 3000.
    Episode episode = startEpisode(createTask("u", "inputs.u.limit = 1"), 0);
    Controller controller = (time, _, _, u, _) -> u[0] = Math.pow(1000 * (time - 3), 2);
    assertEquals(
        10 - 4.0 / 3000, episode.advance(controller, 10, RECORDING).end().state()[0], 1e-7);
  }

  @Test
  void restsOnAngleWrapThatAttractsFromBothSides() {
    Task task = createSecondOrderTask("u + sin(x)", "states.x.angle = true");
    Controller controller =
        (_, x, _, u, _) -> u[0] = task.getCoordinates().wrapAngle(0, x[0]) - 3 * x[1];
    Interval interval =
        startEpisode(task, 3.14, 0)
            .advance(controller, 20, Recording.endpoints(Accuracy.of(1e-6, 1e-7)));
    assertTrue(interval.completed());
    assertArrayEquals(new double[] {Math.PI, 0}, interval.end().state(), 1e-4);
    assertEquals(0, interval.end().input()[0], 1e-3);
  }

  @Test
  void slidesOnRelayOfCallbackWithEquivalentControl() {
    // From a point of v + c x = 0, x = x₀ exp(−c t), and the mean input is c² x.
    var random = new SplittableRandom(2);
    for (int k = 0; k < 5; k++) {
      double c = random.nextDouble(0.2, 3);
      double start = random.nextDouble(-1, 1);
      Episode episode = startEpisode(createSecondOrderTask("u", ""), start, -c * start);
      Controller relay = (_, x, _, u, _) -> u[0] = -10 * Math.signum(x[1] + c * x[0]) - x[0];
      episode.advance(relay, 1, RECORDING);
      Interval interval = episode.advance(relay, 1, RECORDING);
      assertTrue(interval.completed());
      assertEquals(c * c * start * Math.exp(-c), interval.start().input()[0], 1e-7);
      assertEquals(start * Math.exp(-2 * c), interval.end().state()[0], 1e-8);
    }
  }

  @Test
  void reportsSolverLimitForCallbackRelayOnCurvedSurface() {
    Controller relay = (_, x, _, u, _) -> u[0] = -10 * Math.signum(x[1] + Math.sinh(x[0]));
    Recording recording = Recording.endpoints(RECORDING.accuracy().withMaxSteps(500));
    Interval interval =
        startEpisode(createSecondOrderTask("u", ""), 1, 0).advance(relay, 5, recording);
    assertTrue(interval.outcome().isSolverLimit(), interval.outcome().toString());
  }

  @Test
  void reportsEndOfSolutionAsDivergence() {
    // dx/dt = x / (2 − x) reaches its pole in finite time, within the divergence bound.
    Outcome outcome =
        startEpisode(createTask("u + x / (2 - x)", ""), 1)
            .advance(ZERO_INPUT, 5, RECORDING)
            .outcome();
    assertEquals(Outcome.ESCAPED, outcome);
    assertFalse(outcome.isSolverLimit());
  }
}
