package org.ctrlbench.models.policy;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.design.ModelAccessGuard;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.models.TestTasks;
import org.junit.jupiter.api.Test;

class PolicyTest {
  private final Task task = TestTasks.createScalarTask("x + 3 * u", "");

  @Test
  void ignoresChangesToGivenAndReturnedGain() {
    double[][] K = {{2}};
    var law = new LinearLaw(K);
    var policy = new Policy(task.frame(), law);
    K[0][0] = 50;
    law.K()[0][0] = 60;
    policy.computeGain(new double[1], new double[] {2})[0][0] = 70;
    assertArrayEquals(new double[] {-2}, policy.control(new double[] {1}));
  }

  @Test
  void derivesGainAndValueOfGreedyLaw() {
    // V = 5 x² gives v = −½ R⁻¹ G V' = −15 x.
    var critic = new QuadraticCritic(new double[][] {{5}});
    critic.P()[0][0] = 0;
    var gain = task.createNominalModel(new ModelAccessGuard()).getInputGain();
    var policy = new Policy(task.frame(), new GreedyLaw(critic, gain, task.cost()));
    assertEquals(15, policy.computeGain(new double[] {0.5}, new double[] {2})[0][0], 1e-9);
    assertEquals(20, policy.estimateValue(new double[] {2}).orElseThrow());
  }

  @Test
  void rejectsWrongNumberOfIntegrals() {
    var policy = new Policy(task.frame(), new LinearLaw(new double[][] {{2}}));
    var exception =
        assertThrows(BadInputException.class, () -> policy.control(new double[1], 0, 0));
    assertEquals(PolicyError.WRONG_ARGUMENT_COUNT, exception.getCode());
    assertEquals(2, exception.getField("actualIntegrals"));
  }
}
