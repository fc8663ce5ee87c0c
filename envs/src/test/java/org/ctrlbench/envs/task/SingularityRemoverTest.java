package org.ctrlbench.envs.task;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.Map;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.plant.Plant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SingularityRemoverTest {
  private static Plant createPlant(String derivative) {
    return Tasks.parseTask(
            "singular",
            """
            states = { x.range = 1, v.range = 2 }
            inputs.u.unit = "N"
            dynamics = { x = "%s", v = "u" }
            cost = { Q = [1, 1], R = [1] }
            """
                .formatted(derivative))
        .createPlant(Map.of());
  }

  private static double computeDerivative(Plant plant, double x, double v, double u) {
    double[] derivative = new double[2];
    plant.computeDerivative(new double[] {x, v}, new double[] {u}, derivative);
    return derivative[0];
  }

  /// The expected value and ∂/∂x at x = 0, v = 1.5, u = 2 are from the Taylor series.
  @ParameterizedTest
  @CsvSource({
    "v * (sin(x) / x), 1.5, 0",
    "v / x * sin(3 * x), 4.5, 0",
    "v * x^-1 * (exp(x) - 1), 1.5, 0.75",
    "v * (1 - cos(x)) / x^2, 0.75, 0",
    "v * (1 - cos(x)) / x, 0, 0.75",
    "u * tan(x) / x, 2, 0"
  })
  void takesLimitOnSingularSet(String derivative, double expectedValue, double expectedSlope) {
    Plant plant = createPlant(derivative);
    assertEquals(expectedValue, computeDerivative(plant, 0, 1.5, 2), 1e-7);
    assertEquals(
        expectedSlope, plant.linearize(new double[] {0, 1.5}, new double[] {2}).A()[0][0], 1e-4);
  }

  @Test
  void takesLimitWhereTwoStatesAreEqual() {
    assertEquals(
        0.4, computeDerivative(createPlant("v * (sin(x - v) / (x - v))"), 0.4, 0.4, 0), 1e-12);
  }

  @ParameterizedTest
  @ValueSource(doubles = {1e-30, -1e-9, 0.3})
  void keepsValueOffSingularSet(double x) {
    assertEquals(
        1.5 * (Math.sin(x) / x), computeDerivative(createPlant("v * (sin(x) / x)"), x, 1.5, 0));
  }

  @ParameterizedTest
  @ValueSource(strings = {"v / x", "sin(x) / x^2", "u / x", "x * sqrt(v - 1)"})
  void rejectsPoleAndDomainError(String derivative) {
    assertThrows(BadInputException.class, () -> createPlant(derivative));
  }
}
