package org.ctrlbench.fvi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Map;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Run;
import org.ctrlbench.models.run.Trainer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Runs the default preset on nonlinear, stiff and badly scaled plants.
class HardPlantsTest {
  @Test
  void matchesClosedFormOptimumOfCubicPlant() {
    String cubic =
        """
        states.x = { range = 2 }
        inputs.u = {}
        dynamics.x = "x - x^3 + u"
        cost = { Q = 1, R = 1 }
        """;
    Policy policy = getPolicy(trainSuccessfully(cubic, Request.of("cfvi")));
    for (double x : new double[] {-1.5, 0.2, 0.5, 1}) {
      // u* = −x (w + √(w² + 1)), with w = 1 − x²
      double w = 1 - x * x;
      assertEquals(-x * (w + Math.hypot(w, 1)), policy.control(new double[] {x})[0], 0.03);
    }
  }

  @Test
  void reachesOptimalCostWithFastActuator() {
    String taskText =
        """
        states = { x = { range = 2 }, force = { range = 2 } }
        inputs.u = {}
        dynamics = { x = "x - x^3 + force", force = "200 * (u - force)" }
        cost = { Q = [1, 0], R = 1 }
        starts.points = [[2, 0]]
        """;
    // Without the actuator lag the optimal cost is 2.8004, and the LQR cost is 4.5834.
    assertEquals(2.8004, trainSuccessfully(taskText, Request.of("cfvi")).record().meanCost(), 0.03);
  }

  /// Each plant reduces to dx/dt = x − x³ + u with the cost rate x² + u². The fast mode is an
  /// actuator lag, or the difference of two tightly coupled states.
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          1e6 * (u - a)           | b - b^3 + a                     | [0, 1]
          a - a^3 + 1e6 * (b - a) | b - b^3 + 1e6 * (a - b) + 2 * u | [0.5, 0.5]
          """)
  void reachesOptimalCostOfStiffPlant(String firstEquation, String secondEquation, String Q) {
    String taskText =
        """
        states = { a.range = 2, b.range = 2 }
        inputs.u = {}
        dynamics = { a = "%s", b = "%s" }
        cost = { Q = %s, R = 1 }
        starts.points = [[2, 2]]
        """
            .formatted(firstEquation, secondEquation, Q);
    Request request =
        Request.of("cfvi").withSetting("iterations=20").withSetting("sampling.states=1024");
    // The optimal cost is 2.8004, and the LQR cost is 4.5834.
    assertEquals(2.8004, trainSuccessfully(taskText, request).record().meanCost(), 0.03);
  }

  @Test
  void stabilizesMagneticLevitatorWhereLqrFails() {
    String levitator =
        """
        states = { gap = { range = 0.004 }, v = { range = 0.1 }, i = { range = 0.3 } }
        inputs.volts = {}
        dynamics = { gap = "v", v = "9.81 - 9.81e-4 * (i / gap)^2", i = "20 * (volts - 10 * i)" }
        equilibrium = { gap = 0.01, i = 1, volts = 10 }
        cost = { Q = [1e6, 10, 1], R = 0.01 }
        """;
    var trainer = new Trainer(Tasks.parseTask("plant", levitator));
    assertEquals(Status.UNSTABLE, trainer.train(Request.of("lqr")).record().status());
    assertEquals(Status.OK, trainer.train(Request.of("cfvi")).record().status());
  }

  @Test
  void learnsSameControllerInMilliradiansAndMilliseconds() {
    String pendulum =
        """
        parameters.length = 1
        terms.k = %s
        states = { angle = { range = "2 * k" }, rate = { range = 5 } }
        inputs.u = {}
        dynamics = { angle = "rate", rate = "(14.715 / length * sin(angle / k) + 3 * u / k) / k" }
        cost = { Q = ["1 / k^3", "0.1 / k"], R = "0.5 / k^3" }
        """;
    Request request = Request.of("rfvi").withSetting("iterations=6");
    Run unscaled = trainSuccessfully(pendulum.formatted(1), request);
    Run scaled = trainSuccessfully(pendulum.formatted(1000), request);
    assertEquals(unscaled.record().counts().sampleCount(), scaled.record().counts().sampleCount());
    double expected = getPolicy(unscaled).control(new double[] {1.5, 1})[0];
    double actual = getPolicy(scaled).control(new double[] {1500, 1})[0] / 1000;
    assertEquals(expected, actual, 0.01 * Math.abs(expected));
  }

  @Test
  void tradesNominalCostForRobustnessWithRfvi() {
    var trainer = new Trainer(Tasks.load("pendulum"));
    Run cfvi = trainer.train(Request.of("cfvi").withSetting("iterations=12"));
    Run rfvi = trainer.train(Request.of("rfvi").withSetting("iterations=12"));
    assertTrue(rfvi.record().meanCost() > cfvi.record().meanCost());
    var evaluator = trainer.evaluator(Map.of("mass", 1.5), 2);
    double cfviCost = evaluator.score(getPolicy(cfvi)).meanCost();
    double rfviCost = evaluator.score(getPolicy(rfvi)).meanCost();
    assertTrue(rfviCost < cfviCost, "rFVI %s, cFVI %s".formatted(rfviCost, cfviCost));
  }

  private static Run trainSuccessfully(String taskText, Request request) {
    Run run = new Trainer(Tasks.parseTask("plant", taskText)).train(request);
    assertEquals(Status.OK, run.record().status(), run.record().message());
    return run;
  }

  private static Policy getPolicy(Run run) {
    return run.model().orElseThrow().policy();
  }
}
