package org.ctrlbench.envs.task;

import static org.ctrlbench.envs.task.SpringTask.TEXT;
import static org.ctrlbench.envs.task.SpringTask.parseText;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import java.util.Map;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.plant.PlantError;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.envs.plant.TrimNotFoundException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Compares solved trims with closed-form equilibria.
class TrimTest {
  @Test
  void solvesTrimInputForEachPlant() {
    // At x = 0.5, the force −4 mass x is balanced by u = 2 mass.
    Task task = parseText(TEXT.replace("-4 * x", "-4 * mass * x") + "[equilibrium]\nx = 0.5\n");
    assertEquals(4, task.frame().getTrim().getInput(0), 1e-12);
    assertEquals(
        6, task.createActualModel(Map.of("mass", 3.0)).getFrame().getTrim().getInput(0), 1e-12);
  }

  /// From the last two guesses, a full Newton step diverges or leaves the function's domain.
  @ParameterizedTest
  @CsvSource({
    "2 - exp(x), 0.1, 0.6931471805599453",
    "1e-9 * (2 - exp(x)), 0.1, 0.6931471805599453",
    "atan(20 * (0.25 - x)), 0.9, 0.25",
    "-log(100 * x), 0.9, 0.01"
  })
  void solvesGuessedState(String force, double guess, double expected) {
    String text =
        TEXT.replace("-4 * x", force) + "[equilibrium]\nu = 0\nx = { guess = " + guess + " }\n";
    assertEquals(expected, parseText(text).frame().getTrim().getState(0), 1e-12);
  }

  @Test
  void rejectsPointWhereDynamicsAreNan() {
    var error =
        assertThrows(
            BadInputException.class, () -> parseText(TEXT.replace("-4 * x", "log(x - 1)")));
    assertEquals(TaskError.ORIGIN_NOT_EQUILIBRIUM, error.getCode());
  }

  @Test
  void rejectsPointWhereJacobianIsUnbounded() {
    // The force 1 + sqrt(x) is never 0, but its derivative is unbounded as x approaches 0.
    String text =
        TEXT.replace("-4 * x", "1 + sqrt(x)") + "[equilibrium]\nu = 0\nx = { guess = 0.5 }\n";
    var error = assertThrows(BadInputException.class, () -> parseText(text));
    assertEquals(TaskError.INVALID_EQUILIBRIUM, error.getCode());
  }

  @Test
  void dividesLoadEquallyBetweenRedundantInputs() {
    // u + 10 w = 2. Each input supplies half of the force, whatever its unit.
    String text =
        TEXT.replace("u = {}", "u = {}\nw = {}")
            .replace("+ u)", "+ u + 10 * w)")
            .replace("R = [1]", "R = [1, 1]");
    Trim trim = parseText(text + "[equilibrium]\nx = 0.5\n").frame().getTrim();
    assertArrayEquals(new double[] {1, 0.1}, trim.u(), 1e-12);
  }

  @Test
  void movesFixedStateOnlyIfInputsCannotRestoreEquilibrium() {
    // dx/dt = v + mass − 2 has no input, so v must become 2 − mass. x can stay at 0.
    Task task = parseText(TEXT.replace("x = \"v\"", "x = \"v + mass - 2\""));
    Trim trim = task.createActualModel(Map.of("mass", 2.5)).getFrame().getTrim();
    assertArrayEquals(new double[] {0, -0.5}, trim.x(), 1e-12);
  }

  @Test
  void throwsTrimNotFoundForPlantWithoutEquilibrium() {
    // dx/dt = v² + mass − 2 is positive everywhere for mass = 3.
    Task task = parseText(TEXT.replace("x = \"v\"", "x = \"v^2 + mass - 2\""));
    DesignModel model = task.createActualModel(Map.of()).withParameters(new double[] {3});
    var error = assertThrows(TrimNotFoundException.class, model::withEquilibriumTrim);
    assertEquals(List.of("d(x)/dt = 1"), error.getField("residuals"));
  }

  @Test
  void rejectsOverrideOfParameterOutsideDynamics() {
    var error =
        assertThrows(
            BadInputException.class,
            () -> createLimitedTask().createActualModel(Map.of("top", 1.0)));
    assertEquals(TaskError.PARAMETER_NOT_IN_DYNAMICS, error.getCode());
    assertEquals("top", error.getField("name"));
  }

  @Test
  void rejectsActualPlantWithTrimBeyondInputLimit() {
    var error =
        assertThrows(
            BadInputException.class,
            () -> createLimitedTask().createActualModel(Map.of("mass", 3.0)));
    assertEquals(TaskError.ACTUAL_PLANT_WITHOUT_TRIM, error.getCode());
    var cause = assertInstanceOf(BadInputException.class, error.getCause());
    assertEquals(PlantError.TRIM_OUTSIDE_LIMIT, cause.getCode());
    assertEquals(6, (double) cause.getField("value"), 1e-12);
  }

  /// The trim input is 2 mass, and its limit is 5.
  private static Task createLimitedTask() {
    return parseText(
        TEXT.replace("mass = 2", "mass = 2\ntop = 5")
                .replace("u = {}", "u = { limit = \"top\" }")
                .replace("-4 * x", "-2 * mass")
            + "[equilibrium]\n");
  }
}
