package org.ctrlbench.models.score;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.sim.Accuracy;
import org.ctrlbench.envs.sim.Controller;
import org.ctrlbench.envs.sim.DesignEnvironment;
import org.ctrlbench.envs.sim.Recording;
import org.ctrlbench.envs.sim.Sample;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.policy.GreedyLaw;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.policy.QuadraticCritic;
import org.ctrlbench.models.problem.Problem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// The expected costs are from SciPy's LSODA with a relative tolerance of 1e-10.
class AntiWindupTest {
  private static final double[] FAR_START = {5};

  /// LQR's cost from [#FAR_START] with limits of ±1. Without anti-windup it is 1759.6.
  private static final double CONDITIONAL_INTEGRATION_COST = 30.867545;

  private static final Recording RECORDING = Recording.endpoints(Accuracy.of(1e-9, 1e-11));

  private final Task task = createTask("1", "", "");

  private static Task createTask(String limit, String integratorKeys, String costKeys) {
    return Tasks.parseTask(
        "windup",
        """
        parameters = { gain = 1 }
        states.y.range = 5
        inputs.u.limit = %s
        dynamics.y = "-0.1 * y + gain * u"
        integrators.z = { of = "y"%s }
        cost = { Q = [1, 4], R = [0.1]%s }
        """
            .formatted(limit, integratorKeys, costKeys));
  }

  private static Evaluator createEvaluator(Task task, Map<String, Double> parameters) {
    return new Evaluator(Problem.of(task), task.createActualModel(parameters), 1);
  }

  private static Policy createLqrPolicy(Task task) {
    return Problem.of(task).createLqrPolicy();
  }

  private static EpisodeResult runEpisode(Evaluator evaluator, Policy policy, double... start) {
    EpisodeResult episode = evaluator.score(policy, List.of(start)).episodes().getFirst();
    assertTrue(episode.isSuccessful());
    return episode;
  }

  private static double computeLqrCost(Task task, double... start) {
    return runEpisode(createEvaluator(task, Map.of()), createLqrPolicy(task), start).cost();
  }

  @ParameterizedTest
  @CsvSource({"1, 5, 30.867545", "'[-0.4, 2]', 5, 54.878099", "'[-0.4, 2]', -5, 18.454668"})
  void costsAsMuchAsConditionalIntegration(String limit, double start, double expectedCost) {
    assertEquals(expectedCost, computeLqrCost(createTask(limit, "", ""), start), 1e-3);
  }

  @Test
  void actsUnderZeroOrderHold() {
    Evaluator evaluator = createEvaluator(task, Map.of()).withSampleTime(0.05);
    assertEquals(
        CONDITIONAL_INTEGRATION_COST,
        runEpisode(evaluator, createLqrPolicy(task), FAR_START).cost(),
        0.01);
  }

  @Test
  void actsOnLawThatClampsItsOwnOutput() {
    Law lqr = createLqrPolicy(task).law();
    Law clamped =
        (e, y, v) -> {
          lqr.act(e, y, v);
          v[0] = Math.clamp(v[0], -1, 1);
        };
    assertEquals(
        CONDITIONAL_INTEGRATION_COST,
        runEpisode(createEvaluator(task, Map.of()), new Policy(task.frame(), clamped), FAR_START)
            .cost(),
        1e-3);
  }

  @Test
  void actsOnLogCosLawThatNeverReachesItsLimit() {
    Task logCosTask = createTask("1", "", ", input = \"log-cos\"");
    Problem problem = Problem.of(logCosTask);
    var law =
        new GreedyLaw(
            new QuadraticCritic(problem.lqr().P()), problem.model().getInputGain(), problem.cost());
    Evaluator evaluator = createEvaluator(logCosTask, Map.of());
    double cost = runEpisode(evaluator, new Policy(logCosTask.frame(), law), FAR_START).cost();
    assertTrue(cost < 1.2 * CONDITIONAL_INTEGRATION_COST, "cost " + cost);
  }

  @Test
  void followsLimitWithoutChattering() {
    // With a twentieth of the nominal gain, the integrator holds the input at its limit for
    // seconds.
    EpisodeResult episode =
        runEpisode(createEvaluator(task, Map.of("gain", 0.05)), createLqrPolicy(task), 1);
    assertEquals(4.27529, episode.cost(), 2e-4);
    assertTrue(episode.stepCount() < 2000, episode.stepCount() + " steps");
  }

  @Test
  void keepsBitsOfLoopThatStaysWithinLimits() {
    // The first input is 0.99 of the limit.
    Frame frame = task.frame();
    Law lqr = createLqrPolicy(task).law();
    Evaluator evaluator = createEvaluator(task, Map.of());
    double start = -0.99 / Problem.of(task).lqr().K()[0][0];
    assertEquals(
        runEpisode(evaluator, new Policy(frame.withoutAntiWindup(), lqr), start).cost(),
        runEpisode(evaluator, new Policy(frame, lqr), start).cost());
    double[] errors = {Math.PI};
    frame.applyAntiWindup(errors, new double[] {-0.997});
    assertArrayEquals(new double[] {Math.PI}, errors);
  }

  @ParameterizedTest
  @CsvSource({"5, -3, 40.770357", "5, 3, 43.352591"})
  void projectsErrorsOfCoupledInputs(double a, double b, double expectedCost) {
    Task coupled =
        Tasks.parseTask(
            "coupled",
            """
            states = { a.range = 5, b.range = 3 }
            inputs = { u.limit = 1, w.limit = [-0.5, 2] }
            dynamics = { a = "-0.1 * a + 0.05 * b + u + 0.4 * w", b = "-0.2 * b - 0.3 * u + w" }
            integrators = { za.of = "a", zb.of = "b" }
            cost = { Q = [1, 1, 4, 2], R = [0.1, 0.2] }
            """);
    assertEquals(expectedCost, computeLqrCost(coupled, a, b), 2e-3);
  }

  @Test
  void integratesThroughSecondInputWhileFirstStaysSaturated() {
    Task redundant =
        Tasks.parseTask(
            "redundant",
            """
            states.y.range = 5
            inputs = { fine.limit = 0.1, coarse.limit = 1 }
            dynamics.y = "-0.1 * y + fine + coarse"
            integrators.z.of = "y"
            cost = { Q = [1, 4], R = [0.1, 1] }
            """);
    assertEquals(32.847457, computeLqrCost(redundant, FAR_START), 2e-3);
    // Holding y = 8 needs fine + coarse = 0.8.
    Trajectory trajectory = simulateCommand(redundant, 8);
    assertEquals(8, trajectory.states().getLast()[0], 1e-3);
    assertArrayEquals(new double[] {0.1, 0.7}, trajectory.inputs().getLast(), 1e-3);
  }

  @Test
  void reachesPrefilteredCommandNearLimit() {
    // Holding y = 9.9 needs 99 % of the limit.
    Trajectory trajectory = simulateCommand(createTask("1", ", prefilter = 2", ""), 9.9);
    assertEquals(9.9, trajectory.states().getLast()[0], 1e-4);
  }

  private static Trajectory simulateCommand(Task task, double command) {
    return createEvaluator(task, Map.of())
        .simulateTrajectories(
            createLqrPolicy(task),
            List.of(new double[] {0}),
            new double[] {command},
            new double[] {0, 400})
        .getFirst();
  }

  @Test
  void freezesAndUnwindsIntegratorOfTrainingEpisode() {
    Law lqr = createLqrPolicy(task).law();
    Controller controller = (_, y, _, v, _) -> lqr.act(y, y, v);
    var environment = new DesignEnvironment(task.createEnvironment(Scenario.NOMINAL), task.frame());
    Sample frozen =
        environment
            .start(new double[] {5, 0})
            .advance(controller, new double[0], 2, RECORDING)
            .end();
    // Under u = −1, y = 15 exp(−t / 10) − 10.
    assertArrayEquals(new double[] {15 * Math.exp(-0.2) - 10, 0}, frozen.state(), 1e-6);
    assertEquals(0, frozen.rate()[1], 1e-12);
    Sample unwound =
        environment
            .start(new double[] {0, 50})
            .advance(controller, new double[0], 80, RECORDING)
            .end();
    assertArrayEquals(new double[] {0, 0}, unwound.state(), 1e-6);
  }

  @Test
  void actsInPolicyControllerAndDiscreteController() {
    Policy policy = createLqrPolicy(task);
    double[] derivative = new double[2];
    new PolicyController(policy, Scenario.NOMINAL)
        .control(0, FAR_START, new double[2], new double[1], derivative);
    assertArrayEquals(new double[] {0, 0}, derivative, 1e-12);
    // At z = −10 the input is at its upper limit, from which a positive error moves it away.
    double[] next =
        new DiscreteController(policy)
            .computeStep(FAR_START, new double[] {-10, 0}, 0.1, new double[1])
            .nextControllerState();
    assertArrayEquals(new double[] {-9.5, 0}, next);
  }
}
