package org.ctrlbench.models.estimation;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.ctrlbench.models.basis.Basis;
import org.ctrlbench.models.policy.BasisCritic;
import org.ctrlbench.models.policy.GreedyLaw;
import org.ctrlbench.models.policy.Policy;
import org.junit.jupiter.api.Test;

/// The plant is dx/dt = u + w, so the state after a hold has a closed form.
class CandidateProgramTest {
  private static final double SAMPLE_TIME = 0.15;

  private static final String PLANT =
      """
      states.x = { range = 0.9, angle = true }
      inputs = { u.limit = [-2, 1.5], w.limit = 0.5 }
      dynamics.x = "u + w"
      """;

  private static final String TASK =
      PLANT + "cost = { Q = \"2 - 2 * cos(x)\", R = [0.02, 0.02] }\n";

  private static final LoopFixture LOOP = LoopFixture.of(TASK, "sample_time = " + SAMPLE_TIME);
  private static final OutputFeedbackLaw LAW = designController(LOOP);

  /// Has the Newton step only.
  private static final OutputFeedbackLaw NEWTON_LAW =
      new OutputFeedbackLaw(
          new Policy(LAW.getFrame(), LAW.getStateFeedback()), LAW.getModel(), LAW.getSpec(), null);

  /// Designs for V = 0.2 (1 − cos x), which has LQR's curvature at 0 and a ridge at π.
  private static OutputFeedbackLaw designController(LoopFixture loop) {
    var critic =
        new BasisCritic(Basis.parse(List.of("1 - cos(x)"), List.of("x")), new double[] {0.2});
    var law = new GreedyLaw(critic, loop.problem().model().getInputGain(), loop.task().cost());
    return (OutputFeedbackLaw) loop.design(law).law();
  }

  /// Returns the first command from each of `states`, all computed in one batch.
  private static double[][] computeCommands(OutputFeedbackLaw law, double... states) {
    int count = states.length;
    double[][] measurements = new double[count][];
    int[] trajectoryIndices = IntStream.range(0, count).map(row -> count - 1 - row).toArray();
    OutputFeedbackBatch batch = law.createBatch(count);
    for (int row = 0; row < count; row++) {
      measurements[row] = new double[] {states[row]};
      batch.start(trajectoryIndices[row], measurements[row]);
    }
    double[][] commands = new double[count][2];
    batch.computeInputs(trajectoryIndices, count, measurements, new double[0], commands);
    return commands;
  }

  /// Returns the stage cost plus V, without the terms that do not depend on `u`.
  private static double computeCost(double x, double... u) {
    double next = x + SAMPLE_TIME * (u[0] + u[1]);
    return (SAMPLE_TIME + 0.2) * (1 - Math.cos(next))
        + SAMPLE_TIME * 0.02 * (u[0] * u[0] + u[1] * u[1]);
  }

  @Test
  void selectsCandidateWithLeastCost() {
    double[] states = new SplittableRandom(1).doubles(200, -Math.PI, Math.PI).toArray();
    double[][] newtonCommands = computeCommands(NEWTON_LAW, states);
    double[][] commands = computeCommands(LAW, states);
    for (int row = 0; row < states.length; row++) {
      double[] u = newtonCommands[row];
      double[] expected = u;
      for (double[] candidate :
          new double[][] {{-2, u[1]}, {1.5, u[1]}, {u[0], -0.5}, {u[0], 0.5}}) {
        if (computeCost(states[row], candidate) < computeCost(states[row], expected)) {
          expected = candidate;
        }
      }
      assertArrayEquals(expected, commands[row], 1e-12);
    }
  }

  @Test
  void leavesRidgeWhereNewtonStepStays() {
    double[] start = {Math.PI};
    assertEquals(
        -1, Math.cos(LOOP.simulate(NEWTON_LAW, Map.of(), start, 20).getFinalState()[0]), 1e-6);
    assertEquals(1, Math.cos(LOOP.simulate(LAW, Map.of(), start, 20).getFinalState()[0]), 1e-6);
  }

  @Test
  void keepsNewtonStepNearTrim() {
    double[] states = {-0.02, -1e-6, 0, 1e-6, 0.02};
    assertArrayEquals(computeCommands(NEWTON_LAW, states), computeCommands(LAW, states));
  }

  @Test
  void ignoresCandidateWhoseCostIsUndefined() {
    // From x = 0.95, the upper limit of u leaves the domain of the logarithm.
    var loop =
        LoopFixture.of(
            PLANT + "cost = { Q = \"-log(1 - x^2)\", R = [0.02, 0.02] }\n",
            "sample_time = " + SAMPLE_TIME);
    assertArrayEquals(new double[] {-2, -0.5}, computeCommands(designController(loop), 0.95)[0]);
  }

  @Test
  void fineHoldAndLagHaveNoCandidates() {
    for (String keys :
        List.of(
            "sample_time = 0.001, input_delay = 0.002",
            "sample_time = 0.15, actuator_time_constant = 0.1")) {
      assertTrue(designController(LoopFixture.of(TASK, keys)).findCostRate().isEmpty(), keys);
    }
  }
}
