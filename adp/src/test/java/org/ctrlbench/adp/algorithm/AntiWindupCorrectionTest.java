package org.ctrlbench.adp.algorithm;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.ctrlbench.adp.AdpTestTasks;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.envs.sim.Accuracy;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.Recording;
import org.ctrlbench.models.basis.Basis;
import org.junit.jupiter.api.Test;

/// Under dy/dt = u = 1, at its limit, y = t − 2. A negative y would raise the input further, so
/// anti-windup holds z at 3. Without it, Φ = z² would change at the rate 2 z y.
class AntiWindupCorrectionTest {
  private static final double EXPECTED_CORRECTION = 2 * 3 * -1.5;

  private final PlantContext plant =
      AdpTestTasks.createPlant(
          """
          states.y.range = 5
          inputs.u.limit = 1
          dynamics.y = "u"
          integrators.z.of = "y"
          cost = { Q = [1, 4], R = 0.1 }
          """);
  private final List<String> stateNames = plant.getCoordinates().stateNames();
  private final Basis basis = Basis.parse(List.of("z^2"), stateNames);
  private final AntiWindupCorrection correction = new AntiWindupCorrection(plant);
  private final Interval interval = recordSaturatedInterval();

  @Test
  void restoresIntegrationForUnsaturatedPolicy() {
    assertEquals(3, interval.end().state()[stateNames.indexOf("z")], 1e-9);
    assertArrayEquals(new double[] {EXPECTED_CORRECTION}, computePolicyCorrection(0.5), 1e-9);
  }

  @Test
  void addsNothingOnPolicy() {
    assertArrayEquals(new double[] {0}, computePolicyCorrection(1), 1e-9);
  }

  @Test
  void restoresIntegrationForOpenLoop() {
    double[] row = new double[1];
    interval.nodes().forEach(node -> correction.addOpenLoopCorrection(basis, node, row));
    assertArrayEquals(new double[] {EXPECTED_CORRECTION}, row, 1e-9);
  }

  private double[] computePolicyCorrection(double input) {
    double[] row = new double[1];
    interval
        .nodes()
        .forEach(node -> correction.addPolicyCorrection(basis, node, new double[] {input}, row));
    return row;
  }

  private Interval recordSaturatedInterval() {
    double[] initialState =
        stateNames.stream().mapToDouble(name -> name.equals("z") ? 3 : -2).toArray();
    return plant
        .environment()
        .start(initialState)
        .advance((_, _, _, v, _) -> v[0] = 1, 1, Recording.integrals(Accuracy.of(1e-10, 1e-12)));
  }
}
