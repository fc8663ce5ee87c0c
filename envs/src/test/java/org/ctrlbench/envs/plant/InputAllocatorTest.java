package org.ctrlbench.envs.plant;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Map;
import java.util.SplittableRandom;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.TaskError;
import org.ctrlbench.envs.task.Tasks;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InputAllocatorTest {
  private static final String CAR =
      """
      parameters.drag = 0.002
      states.v.range = [15, 25]
      inputs = { engine = { limit = [0, 5] }, brake = { limit = [0, 8] } }
      dynamics.v = "engine - brake - drag * v^2"
      cost = { Q = 1, R = [1, 1] }
      [equilibrium]
      v = 20
      """;

  @Test
  void findsAnalyticCenter() {
    double[] u = Tasks.parseTask("car", CAR).frame().getTrim().u();
    assertEquals(0.8, u[0] - u[1], 1e-12);
    // The derivative of the logarithmic barrier along engine − brake = 0.8
    assertEquals(0, 1 / u[0] - 1 / (5 - u[0]) + 1 / u[1] - 1 / (8 - u[1]), 1e-9);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "[0, inf] | [0, inf]",
        "[-inf, inf] | [0, 8]",
        "[-inf, 0] | [-inf, 8]",
        "[0, 0.8001] | [0, 1e6]"
      })
  void trimsInsideOneSidedAndNarrowLimits(String engineLimit, String brakeLimit) {
    Task task =
        Tasks.parseTask("car", CAR.replace("[0, 5]", engineLimit).replace("[0, 8]", brakeLimit));
    assertFeasible(task, task.frame().getTrim(), 0.8);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "brake = 1"})
  void trimsActualPlantInsideLimits(String fixedInput) {
    Task task = Tasks.parseTask("car", CAR + fixedInput);
    for (double drag : new double[] {0.0124, 0.003, -0.019}) {
      Trim trim = task.createActualModel(Map.of("drag", drag)).getFrame().getTrim();
      assertFeasible(task, trim, 400 * drag);
    }
    var error =
        assertThrows(BadInputException.class, () -> task.createActualModel(Map.of("drag", 0.013)));
    assertEquals(TaskError.ACTUAL_PLANT_WITHOUT_TRIM, error.getCode());
  }

  @ParameterizedTest
  @CsvSource({"v = 20, 'v = 20\nbrake = 0'", "0.002, 0.0125", "0.002, 0.02"})
  void rejectsTrimOnOrBeyondLimit(String original, String replacement) {
    String text = CAR.replace(original, replacement);
    var error = assertThrows(BadInputException.class, () -> Tasks.parseTask("car", text));
    assertEquals(PlantError.TRIM_OUTSIDE_LIMIT, error.getCode());
  }

  @Test
  void biasesOpposingThrustersWithoutEquilibriumSection() {
    Task task =
        Tasks.parseTask(
            "thrusters",
            """
            states.v.range = 1
            inputs = { left = { limit = [0, 2] }, right = { limit = [0, 2] } }
            dynamics.v = "left - right"
            cost = { Q = 1, R = [1, 1] }
            """);
    assertArrayEquals(new double[] {1, 1}, task.frame().getTrim().u(), 1e-12);
  }

  @Test
  void trimsRandomFeasibleProblems() {
    var random = new SplittableRandom(1);
    for (int trial = 0; trial < 40; trial++) {
      var text = new StringBuilder("equilibrium.x = 0\nstates = {x = {range=1}, y = {range=1}}\n");
      var rows = new StringBuilder[] {new StringBuilder("y"), new StringBuilder("-x")};
      for (int j = 0; j < 4; j++) {
        double limit = Math.pow(10, random.nextDouble(-3, 3));
        double feasibleInput = limit * (random.nextBoolean() ? 0.01 : 0.99);
        text.append("inputs.u%d.limit = [0, %s]\n".formatted(j, limit));
        for (StringBuilder row : rows) {
          row.append(
              " + %s * (u%d - %s)".formatted(random.nextGaussian() / limit, j, feasibleInput));
        }
      }
      text.append("dynamics = {x = '%s', y = '%s'}\n".formatted(rows[0], rows[1]));
      Task task = Tasks.parseTask("random", text + "cost = {Q = [1, 1], R = [1, 1, 1, 1]}");
      double[] derivative = new double[2];
      task.createPlant(Map.of())
          .computeDerivative(new double[2], task.frame().getTrim().u(), derivative);
      assertArrayEquals(new double[2], derivative, 1e-9, text.toString());
    }
  }

  private static void assertFeasible(Task task, Trim trim, double expectedForce) {
    assertEquals(20, trim.getState(0));
    assertEquals(expectedForce, trim.getInput(0) - trim.getInput(1), 1e-9);
    for (int j = 0; j < 2; j++) {
      assertTrue(task.equations().getInputs().get(j).isInsideLimit(trim.getInput(j)));
    }
  }
}
