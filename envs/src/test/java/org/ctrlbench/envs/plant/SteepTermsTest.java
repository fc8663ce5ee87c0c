package org.ctrlbench.envs.plant;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.util.Map;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SteepTermsTest {
  /// Each force saturates at 1 and v has the half-range 5, so the secant is 0.2.
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          tanh(v / 0.01)                                    | 0.2
          2 / pi * atan(1e4 * v)                            | 0.2
          v / sqrt(v^2 + 1e-4)                              | 0.2
          v * (v^2 + 1e-4)^(-0.5)                           | 0.2
          v / (abs(v) + 1e-4)                               | 0.2
          min(max(v / 0.01, -1), 1)                         | 0.2
          (abs(v + 0.01) - abs(v - 0.01)) / 0.02            | 0.2
          2 / (1 + exp(-1000 * v)) - 1                      | 0.2
          tanh(v / 0.01) + 0.3 * v + v^3 + v * abs(v)       | 0.5
          (1 + 0.5 * exp(-(v / 0.1)^2)) * tanh(v / 0.001)   | 0.3
          tanh(100 * v) - tanh(10 * v) + tanh(200 * v)      | 0.2
          (2 + cos(x)) * tanh(v / 0.01)                     | 0.6
          sign(v)                                           | 0
          """)
  void usesSecantOfFriction(String force, double expectedDamping) {
    DesignModel model = createTask("v", "u - (" + force + ")").createActualModel(Map.of());
    assertArrayEquals(new double[] {0, -expectedDamping}, model.linearize().A()[1], 1e-5);
    assertArrayEquals(model.linearizeExactly().B(), model.linearize().B());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-tanh(v)",
        "-sin(20 * v)",
        "-v / (1 + v^2)",
        "-max(v, 0)",
        "-exp(v) + 1",
        "-1e6 * v",
        "tanh(v / 0.01)",
        "tanh(x / 0.01)"
      })
  void keepsJacobianOfSmoothOrDestabilizingTerm(String force) {
    assertExactLinearization(createTask("v", "u + " + force));
  }

  @Test
  void keepsJacobianOfTermOutsideFeedbackLoop() {
    assertExactLinearization(createTask("tanh(v / 0.01)", "u"));
  }

  @Test
  void keepsJacobianOfBuiltInTasks() {
    Tasks.BUILT_IN.forEach(name -> assertExactLinearization(Tasks.load(name)));
  }

  @Test
  void usesSecantOfSteepSpring() {
    DesignModel model = createTask("v", "u - tanh(x / 0.01)").createActualModel(Map.of());
    assertEquals(-0.5, model.linearize().A()[1][0], 1e-12);
    assertEquals(-100, model.linearizeExactly().A()[1][0], 1e-12);
  }

  @Test
  void preservesDirectionOfFrictionWrittenInTwoEquations() {
    // Alone, the term in dx/dt would be destabilizing.
    Task task = createTask("-0.5 * tanh((v - x) / 0.01)", "u - tanh((v - x) / 0.01)");
    double[][] A = task.createActualModel(Map.of()).linearize().A();
    assertArrayEquals(new double[] {0.1, -0.1}, A[0], 1e-12);
    assertArrayEquals(new double[] {0.2, -0.2}, A[1], 1e-12);
  }

  @ParameterizedTest
  @ValueSource(strings = {"c * tanh(v / 0.01)", "c * v / sqrt(v^2 + 1e-8)"})
  void followsCoefficientThatIsNominallyZero(String force) {
    DesignModel model = createTask("v", "u - " + force).createActualModel(Map.of("c", 3.0));
    assertEquals(-0.6, model.linearize().A()[1][1], 1e-8);
    double[] derivative = new double[2];
    model.withoutSteepTerms().computeDerivative(new double[] {0, 1}, new double[1], derivative);
    assertEquals(-0.6, derivative[1], 1e-8);
    model.computeDerivative(new double[] {0, 1}, new double[1], derivative);
    assertEquals(-3, derivative[1], 1e-7);
  }

  private static void assertExactLinearization(Task task) {
    DesignModel model = task.createActualModel(Map.of());
    assertFalse(task.equations().hasSteepTerms());
    assertArrayEquals(model.linearizeExactly().A(), model.linearize().A());
  }

  private static Task createTask(String velocity, String acceleration) {
    return Tasks.parseTask(
        "mass",
        """
        parameters.c = 0
        states = { x = { range = 2 }, v = { range = 5 } }
        inputs.u = {}
        dynamics = { x = "%s", v = "%s" }
        cost = { Q = [1, 1], R = 1 }
        """
            .formatted(velocity, acceleration));
  }
}
