package org.ctrlbench.envs.design;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.SplittableRandom;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DesignCoordinatesTest {
  /// y = (angle, speed, z₀, z₁). z₀ has a prefilter of 2/s and integrates the angle; z₁ has none.
  private static Task createIntegratingTask() {
    return Tasks.parseTask(
        "integrating",
        """
        states.angle = { angle = true, range = 3 }
        states.speed.range = 1
        inputs.u.unit = "N"
        inputs.w.unit = "N"
        dynamics = { angle = "u", speed = "w" }
        integrators.z0 = { of = "angle", prefilter = 2 }
        integrators.z1 = { of = "speed" }
        cost = { Q = [1, 1, 1, 1], R = [1, 1] }
        """);
  }

  @Test
  void evaluatesIntegratorAndPrefilterEquations() {
    IntegralAction action = createIntegratingTask().getCoordinates().getIntegralAction();
    double[] y = {3 + 2 * Math.PI, 0.5, 0, 0};
    double[] references = {-3, 99};
    double[] commands = {1, 0.2};
    double[] actual = new double[2];
    action.computeInitialReferences(y, commands, actual);
    assertArrayEquals(new double[] {3, 0.2}, actual, 1e-14);
    action.computeOutputErrors(y, references, commands, actual);
    assertArrayEquals(new double[] {6 - 2 * Math.PI, 0.3}, actual, 1e-14);
    action.computeReferenceDerivatives(references, commands, actual);
    assertArrayEquals(new double[] {8, 0}, actual, 1e-14);
    action.computeNextReferences(references, commands, 0.5, actual);
    assertArrayEquals(new double[] {1 - 4 / Math.E, 0.2}, actual, 1e-14);
    action.computeNextIntegrals(new double[] {1, 2}, new double[] {4, -6}, 0.5, actual);
    assertArrayEquals(new double[] {3, -1}, actual, 1e-14);
  }

  @ParameterizedTest
  @ValueSource(strings = {"hsv", "pendulum", "cart-pendulum"})
  void convertsRandomVectorsToDesignCoordinatesAndBack(String taskName) {
    Frame frame = Tasks.load(taskName).frame();
    var random = new SplittableRandom(1);
    for (int draw = 0; draw < 50; draw++) {
      double[] x = random.doubles(frame.getTrim().getStateCount(), -10, 10).toArray();
      double[] u = random.doubles(frame.getTrim().getInputCount(), -10, 10).toArray();
      assertArrayEquals(x, frame.toPhysicalState(frame.toDesignState(x)), 1e-9);
      assertArrayEquals(u, frame.toPhysicalInput(frame.toDesignInput(u)), 1e-9);
    }
  }

  @Test
  void returnsCopiesOfItsArrays() {
    Coordinates coordinates = createIntegratingTask().getCoordinates();
    coordinates.Sx()[0][0] = 7;
    coordinates.SuInverse()[0][0] = 7;
    coordinates.periods()[0] = 7;
    coordinates.loops().getFirst().stateIndices()[0] = 7;
    assertEquals(1, coordinates.Sx()[0][0]);
    assertEquals(1, coordinates.SuInverse()[0][0]);
    assertEquals(2 * Math.PI, coordinates.periods()[0]);
    assertEquals(0, coordinates.loops().getFirst().stateIndices()[0]);
  }

  @Test
  void countsEvaluationsAndRejectsUndeclaredAccess() {
    var guard = new ModelAccessGuard();
    DesignModel model = createIntegratingTask().createNominalModel(guard);
    model.computeDerivative(new double[4], new double[2], new double[4]);
    model.linearize();
    assertEquals(new ModelUsage(0, 0, 1, 1), guard.getUsage());
    guard.restrictAccess(false, false);
    assertEquals(
        "f",
        assertThrows(ModelAccessException.class, model::linearize).getDetail().getField("term"));
    assertEquals(
        "g",
        assertThrows(ModelAccessException.class, model::getInputGain).getDetail().getField("term"));
    assertEquals(new ModelUsage(0, 0, 0, 0), guard.getUsage());
  }
}
