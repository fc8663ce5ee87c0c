package org.ctrlbench.ipa;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.RunRecord;
import org.ctrlbench.models.run.Trainer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Cross terms, friction, anti-windup, stiffness and redundant inputs.
class IpaTaskKindsTest {
  private static final Request IPA = Request.of("ipa");

  @ParameterizedTest
  @ValueSource(
      strings = {"regularise=true", "regularise=false", "form=identified", "policy=greedy"})
  void recoversGainWithCrossTerm(String setting) {
    String taskText =
        """
        parameters = { a = 1.0, b = 1.0 }
        states = { x1.range = 1, x2.range = 2, x3.range = 1 }
        inputs = { u1 = {}, u2 = {} }
        dynamics.x1 = "-x1 + 2 * x2 + u1"
        dynamics.x2 = "0.5 * a * x2 + x3 + 0.5 * b * u2"
        dynamics.x3 = "-a * x1 - 2 * x3 + u1 + u2"
        cost = { Q = [2, 2, 3], R = [[2, 0.7], [0.7, 1]], N = [[0.6, -0.2], [0.3, 0.5], [-0.8, 0.1]] }
        """;
    double[][] gain =
        trainRecord(taskText, IPA.withActual("a", 1.4).withActual("b", 0.7).withSetting(setting))
            .gain();
    // From SciPy's solve_continuous_are with s = N.
    assertArrayEquals(new double[] {0.759517661, -0.409984178, -0.561453962}, gain[0], 1e-5);
    assertArrayEquals(new double[] {-0.523407641, 3.692231003, 1.581542661}, gain[1], 1e-5);
  }

  @Test
  void compensatesModelErrorDespiteSteepFriction() {
    String taskText =
        """
        parameters = { inertia = 0.1, mgl = 2.5, damping = 0.1, coulomb = 0.1 }
        states = { position = { range = 1.0, angle = true }, velocity.range = 5 }
        inputs.torque = {}
        equilibrium.position = "pi"
        dynamics.position = "velocity"
        dynamics.velocity = "(torque - mgl * sin(position) - damping * velocity - coulomb * tanh(velocity / 0.01)) / inertia"
        cost = { Q = [10, 1], R = 1 }
        """;
    Request request =
        IPA.withActual("inertia", 0.19)
            .withActual("mgl", 3.6)
            .withActual("damping", 0.004)
            .withActual("coulomb", 0.175);
    // The gain [9.14, 2.05] costs 8.88.
    double cost = trainRecord(taskText, request).meanCost();
    assertTrue(cost <= 9.3, "cost " + cost);
  }

  @Test
  void recoversGainDespiteErrorInCoulombFriction() {
    String taskText =
        """
        parameters = { mass = 1.0, coulomb = 0.005 }
        states = { x.range = 1, v.range = 1 }
        inputs.u = {}
        dynamics = { x = "v", v = "(u - coulomb * sign(v)) / mass" }
        cost = { Q = [1, 1], R = 1, horizon = 20 }
        """;
    Request request =
        IPA.withActual("mass", 2).withActual("coulomb", 0.02).withSetting("policy=linear");
    // Without friction, K = (1, √(1 + 2 mass)).
    assertArrayEquals(
        new double[] {1, Math.sqrt(5)}, trainRecord(taskText, request).gain()[0], 0.02);
  }

  @Test
  void recoversGainFromEpisodeInWhichAntiWindupActs() {
    String taskText =
        """
        parameters.a = 0.1
        states.y.range = 5
        inputs.u.limit = 1
        dynamics.y = "-a * y + u"
        integrators.z.of = "y"
        cost = { Q = [1, 1], R = 1 }
        """;
    Request request =
        IPA.withActual("a", 0.5)
            .withSetting("policy=linear")
            .withSetting("regularise=false")
            .withSetting("stages=[1]")
            .withSetting("held_probe=[4]");
    // For z″ + a z′ = u, the gains are 1 on z and √(a² + 3) − a on y.
    double[] gain = trainRecord(taskText, request).gain()[0].clone();
    Arrays.sort(gain);
    assertArrayEquals(new double[] {1, Math.sqrt(3.25) - 0.5}, gain, 1e-5);
  }

  @Test
  void recoversGainOfStiffPlant() {
    String taskText =
        """
        parameters.a = 0.5
        states = { x.range = 1, v.range = 1 }
        inputs.u = {}
        dynamics = { x = "a * x + v", v = "1e6 * (u - v)" }
        cost = { Q = [1, 0], R = 1 }
        """;
    // With v = u, K = a + √(a² + 1).
    assertArrayEquals(
        new double[] {1 + Math.sqrt(2), 0},
        trainRecord(taskText, IPA.withActual("a", 1)).gain()[0],
        1e-3);
  }

  private static RunRecord trainRecord(String taskText, Request request) {
    RunRecord record = new Trainer(Tasks.parseTask("plant", taskText)).train(request).record();
    assertEquals(Status.OK, record.status(), record.message());
    return record;
  }
}
