package org.ctrlbench.models.problem;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.TestTasks;
import org.ctrlbench.models.lqr.LqrError;
import org.ctrlbench.models.policy.GreedyLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.policy.QuadraticCritic;
import org.ctrlbench.models.score.Evaluator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ProblemTest {
  /// 2P − (P + 0.5)² + 2 = 0 gives P = 0.5 + √2, and K = P + 0.5.
  @Test
  void solvesScalarCrossTermProblem() {
    Task task =
        Tasks.parseTask(
            "cross",
            """
            states.x.range = 1
            inputs.u = {}
            dynamics.x = "x + u"
            cost = { Q = 2, R = 1, N = [[0.5]] }
            """);
    Problem problem = Problem.of(task);
    assertEquals(1 + Math.sqrt(2), problem.lqr().K()[0][0], 1e-12);
    var critic = new QuadraticCritic(problem.lqr().P());
    var greedy =
        new Policy(
            task.frame(), new GreedyLaw(critic, problem.model().getInputGain(), task.cost()));
    assertEquals(-1 - Math.sqrt(2), greedy.control(new double[] {1})[0], 1e-12);
    Evaluator evaluator = Evaluator.of(task, problem, Scenario.NOMINAL, 1);
    assertEquals(
        0.5 + Math.sqrt(2), evaluator.score(greedy, List.of(new double[] {1})).meanCost(), 1e-5);
  }

  /// The expected gain is from SciPy's `solve_continuous_are` with `s = N`.
  @Test
  void solvesCrossTermProblemWithTwoInputs() {
    Problem problem =
        createThirdOrderProblem(
            "{ u = {}, w = {} }",
            "[[0, 0], [1, 0], [0.5, 1]]",
            "Q = [3, 2, 1], R = [[2, 0.5], [0.5, 1]], N = [[0.5, -0.25], [0, 0.75], [-0.5, 0]]");
    assertArrayEquals(
        new double[] {1.55148959, 1.08436345, 0.04859382}, problem.lqr().K()[0], 1e-7);
    assertArrayEquals(
        new double[] {-0.31197243, 0.79285746, 0.31725153}, problem.lqr().K()[1], 1e-7);
  }

  /// The cost (x + u)² is 0 under u = −x, which leaves dx/dt = x.
  @Test
  void rejectsCrossTermThatHidesUnstableMode() {
    Task task = TestTasks.createScalarTask("2 * x + u", "cost.N = 1");
    var error = assertThrows(BadInputException.class, () -> Problem.of(task));
    assertEquals(LqrError.NOT_DETECTABLE, error.getCode());
  }

  @Test
  void solvesRoundedRankOneWeight() {
    Problem problem =
        createThirdOrderProblem(
            "{ u = {} }",
            "[[0], [0], [1]]",
            "Q = [[4900.0, -21.0, -10.0], [-21.0, 0.09, 0.0428571], [-10.0, 0.0428571, 0.0204082]], R = 1");
    assertArrayEquals(new double[] {71.007, 33.329, 5.699}, problem.lqr().K()[0], 5e-4);
  }

  /// As the lag vanishes, the slow pole tends to −1/√2 and the fast one to −√2 `rate`.
  @ParameterizedTest
  @ValueSource(doubles = {1e3, 1e6, 1e9})
  void omitsFastStableModeFromScales(double rate) {
    Scales scales = createScales(rate + " * (u - v)", 1);
    assertTrue(scales.isStiff());
    assertEquals(Math.sqrt(0.5), scales.maxEigenvalueModulus(), 1e-4);
    assertEquals(Math.sqrt(2), scales.stiffEigenvalueModulus() / rate, 1e-4);
  }

  @ParameterizedTest
  @CsvSource({"10 * (u - v), 1, 14.12", "u, 1e-8, 1e4", "1e4 * v + u, 1e-6, 10049.9"})
  void keepsModerateHighGainAndUnstableModes(String acceleration, double R, double expected) {
    Scales scales = createScales(acceleration, R);
    assertFalse(scales.isStiff());
    assertEquals(expected, scales.maxEigenvalueModulus(), 1e-3 * expected);
  }

  @Test
  void findsNoStiffBuiltInTask() {
    Tasks.BUILT_IN.forEach(
        name -> assertFalse(Problem.of(Tasks.load(name)).scales().isStiff(), name));
  }

  /// With the secant damping of 0.5, the poles are the stable roots of s⁴ − 1.25 s² + 1.
  @Test
  void derivesScalesFromSecantOfFriction() {
    Scales scales = createScales("u - 0.5 * tanh(v / 0.001)", 1);
    assertEquals(1, scales.maxEigenvalueModulus(), 1e-9);
    assertEquals(Math.sqrt(3.25) / 2, scales.minDecayRate(), 1e-9);
  }

  /// Garrard and Jordan (1977): LQR cannot recover the F-8 from a large angle of attack.
  @Test
  void findsStallBoundaryOfF8UnderLqr() {
    Task task =
        Tasks.parseTask(
            "f8",
            """
            states = { x1 = { range = 0.45 }, x2 = { range = 0.3 }, x3 = { range = 0.3 } }
            inputs.u = {}
            cost = { Q = [0.25, 0.25, 0.25], R = 1 }
            [dynamics]
            x1 = "-0.877*x1 + x3 - 0.088*x1*x3 + 0.47*x1^2 - 0.019*x2^2 - x1^2*x3 + 3.846*x1^3 - 0.215*u + 0.28*x1^2*u"
            x2 = "x3"
            x3 = "-4.208*x1 - 0.396*x3 - 0.47*x1^2 - 3.564*x1^3 - 20.967*u + 6.265*x1^2*u"
            """);
    Problem problem = Problem.of(task);
    List<double[]> initialStates =
        List.of(
            new double[] {Math.toRadians(26.0), 0, 0}, new double[] {Math.toRadians(26.1), 0, 0});
    var episodes =
        Evaluator.of(task, problem, Scenario.NOMINAL, 1)
            .score(problem.createLqrPolicy(), initialStates)
            .episodes();
    assertTrue(episodes.getFirst().settled());
    assertFalse(episodes.getLast().settled());
  }

  private static Scales createScales(String acceleration, double R) {
    String text =
        """
        states = { x = { range = 1 }, v = { range = 1 } }
        inputs.u = {}
        dynamics = { x = "v", v = "%s" }
        cost = { Q = [1, 1], R = %s }
        """
            .formatted(acceleration, R);
    return Problem.of(Tasks.parseTask("lag", text)).scales();
  }

  private static Problem createThirdOrderProblem(String inputs, String B, String cost) {
    String text =
        """
        states = { a = { range = 1 }, b = { range = 1 }, c = { range = 1 } }
        inputs = %s
        dynamics = { A = [[0, 1, 0], [0, 0, 1], [1, -2, -3]], B = %s }
        cost = { %s }
        """
            .formatted(inputs, B, cost);
    return Problem.of(Tasks.parseTask("linear", text));
  }
}
