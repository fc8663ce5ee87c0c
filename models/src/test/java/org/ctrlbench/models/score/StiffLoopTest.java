package org.ctrlbench.models.score;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.sim.Accuracy;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.Recording;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Stiff loops must have their exact cost in few steps, wherever the stiffness comes from.
class StiffLoopTest {
  private static final double[] START = {1, 0};
  private static final int MAX_STEP_COUNT = 1000;

  /// dx/dt = v and dv/dt = `acceleration`, with Q = I and R = 1.
  private static Task createTask(String acceleration, String extraToml) {
    return Tasks.parseTask(
        "stiff",
        """
        parameters.a = 1
        states = { x.range = 1, v.range = 1 }
        inputs.u.unit = "N"
        dynamics = { x = "v", v = "%s" }
        cost.Q = [1, 1]
        cost.R = 1
        %s
        """
            .formatted(acceleration, extraToml));
  }

  private static EpisodeResult runEpisode(Task task, Scenario scenario, double... gain) {
    var policy = new Policy(task.frame(), new LinearLaw(new double[][] {gain}));
    return Evaluator.of(task, Problem.of(task), scenario, 1)
        .score(policy, List.of(START))
        .episodes()
        .getFirst();
  }

  private static void assertCost(double expected, double tolerance, EpisodeResult episode) {
    assertEquals(expected, episode.cost(), tolerance * expected);
    assertTrue(episode.stepCount() < MAX_STEP_COUNT, () -> episode.stepCount() + " steps");
  }

  /// With an ideal actuator u = v = −x, and the cost is 3/2.
  @ParameterizedTest
  @ValueSource(doubles = {1e6, 1e9, 1e12})
  void scoresStiffActualPlant(double rate) {
    assertCost(
        1.5, 1e-5, runEpisode(createTask("a * (u - v)", ""), Scenario.of(Map.of("a", rate)), 1, 0));
  }

  @Test
  void scoresStiffPlantInDesignCoordinates() {
    Task task =
        createTask(
            "1e7 * (u - v)",
            "design.states = { s = \"2 * x\", r = \"v / 2\" }\ndesign.inputs.w = \"3 * u\"");
    // w = −1.5 s is u = −x, so the cost rate is (4 + 1/4 + 9) exp(−2t).
    assertCost(6.625, 1e-5, runEpisode(task, Scenario.NOMINAL, 1.5, 0));
  }

  @Test
  void scoresHighGain() {
    // The cost of u = −k (x + v) on the double integrator is k/2 + 1 + 1/k.
    assertCost(500_001, 1e-6, runEpisode(createTask("u", ""), Scenario.NOMINAL, 1e6, 1e6));
  }

  @Test
  void scoresSaturatedStiffPlant() {
    // u = −1/2 for 1 s costs 7/12 + 1/2, and the rest from x = 1/2 costs 3/8.
    Task task = createTask("1e7 * (u - v)", "inputs.u.limit = 0.5");
    assertCost(35.0 / 24, 1e-5, runEpisode(task, Scenario.NOMINAL, 1, 0));
  }

  @Test
  void scoresStiffnessAwayFromTrim() {
    // From SciPy's Radau.
    Task task = createTask("u + 1e7 * x^4 * (u - v)", "");
    assertCost(1.731654064, 1e-6, runEpisode(task, Scenario.NOMINAL, 1, Math.sqrt(3)));
  }

  @Test
  void scoresTermThatIsSteeperThanAnyDifferenceStep() {
    // From SciPy's Radau.
    Task task = createTask("u - 0.2 * tanh(v / 1e-9)", "cost.horizon = 10");
    assertCost(2.454930931, 1e-5, runEpisode(task, Scenario.NOMINAL, 1, Math.sqrt(3)));
  }

  @Test
  void scoresStiffPlantUnderHold() {
    // Each sample of h = 1/2 halves x, and costs (7/24 + 1) x².
    EpisodeResult episode =
        runEpisode(createTask("1e7 * (u - v)", ""), Scenario.NOMINAL.withSampleTime(0.5), 1, 0);
    assertEquals(31.0 / 18, episode.cost(), 1e-5);
    assertTrue(episode.stepCount() < 3 * MAX_STEP_COUNT, () -> episode.stepCount() + " steps");
  }

  @Test
  void integratesTrainingIntervalsOfStiffPlant() {
    // Under u = cos t, v = cos t and x = 1 + sin t, up to 1e-8.
    var episode = createTask("1e8 * (u - v)", "").createEnvironment(Scenario.NOMINAL).start(START);
    for (int k = 1; k <= 3; k++) {
      Interval interval =
          episode.advance(
              (time, _, _, u, _) -> u[0] = Math.cos(time),
              new double[0],
              Math.PI,
              Recording.integrals(Accuracy.of(1e-8, 1e-10).withMaxSteps(MAX_STEP_COUNT)));
      assertTrue(interval.completed());
      assertEquals(Math.PI / 2, interval.integral(node -> node.state()[1] * node.state()[1]), 1e-6);
    }
  }
}
