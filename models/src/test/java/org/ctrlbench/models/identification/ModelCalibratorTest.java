package org.ctrlbench.models.identification;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.sim.Accuracy;
import org.ctrlbench.envs.sim.Episode;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.Recording;
import org.ctrlbench.models.TestTasks;
import org.junit.jupiter.api.Test;

class ModelCalibratorTest {
  /// Fits a scalar model to an excited episode of another scalar plant.
  private static ModelCalibrator.Calibration calibrate(
      String nominalDynamics, String actualDynamics) {
    Episode episode =
        TestTasks.createScalarTask(actualDynamics, "[equilibrium]")
            .createEnvironment(Scenario.NOMINAL)
            .start(new double[] {1});
    List<Interval> intervals =
        IntStream.range(0, 12)
            .mapToObj(_ ->
                episode.advance(
                    (t, x, _, u, _) -> u[0] = Math.sin(3 * t) - 2 * x[0],
                    0.3,
                    Recording.integrals(Accuracy.of(1e-11, 1e-13))))
            .toList();
    DesignModel model = TestTasks.createScalarTask(nominalDynamics, "").createActualModel(Map.of());
    return new ModelCalibrator(model.getFrame().getCoordinates(), intervals, new double[] {2})
        .fitBestModel(model);
  }

  @Test
  void recoversNonlinearParameter() {
    ModelCalibrator.Calibration calibration =
        calibrate("sin(a * x) + u / a", "sin(0.6 * x) + u / 0.6");
    assertTrue(calibration.isExact());
    assertEquals(0.6, calibration.model().getParameterValues()[0], 1e-8);
  }

  @Test
  void recoversAffineErrorWithoutMatchingParameter() {
    DesignModel model =
        calibrate("-a * x^3 + u", "-x^3 + 0.5 * x + 2 * u + 0.3").model().withEquilibriumTrim();
    assertEquals(1, model.getParameterValues()[0], 1e-6);
    assertEquals(-0.15, model.getFrame().getTrim().u()[0], 1e-7);
    assertEquals(0.5, model.linearize().A()[0][0], 1e-7);
    assertEquals(2, model.linearize().B()[0][0], 1e-7);
  }
}
