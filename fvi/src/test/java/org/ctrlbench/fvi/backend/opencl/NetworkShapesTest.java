package org.ctrlbench.fvi.backend.opencl;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Collections;
import java.util.Random;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.fvi.backend.BackendComparison;
import org.ctrlbench.fvi.backend.opencl.driver.DeviceInfo;
import org.ctrlbench.fvi.backend.opencl.source.DeviceTilingSelector;
import org.ctrlbench.fvi.backend.opencl.source.NetworkTiling;
import org.ctrlbench.fvi.backend.opencl.source.ParameterLayout;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.network.NetworkArchitecture;
import org.ctrlbench.fvi.network.RandomNetworks;
import org.ctrlbench.fvi.settings.AdversarySettings;
import org.ctrlbench.fvi.settings.IntegrationScheme;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Tests the layout and the tilings of a GPU up to the limits of the network settings.
class NetworkShapesTest {
  @Test
  void selectsTilingWithinDeviceLimitsForEveryShape() {
    var random = new Random(1);
    for (int i = 0; i < 2000; i++) {
      var architecture =
          new NetworkArchitecture(
              random.nextInt(1, 129), random.nextInt(1, 17), random.nextInt(1, 2049), 1, false);
      var selector = createGpuSelector(random.nextInt(1, 200));
      NetworkTiling tiling =
          selector.selectNetworkTiling(
              new ParameterLayout(architecture, 1),
              random.nextInt(1, 20_000),
              random.nextBoolean());
      int unitCount =
          Math.max(architecture.width(), architecture.getOutputCount(architecture.depth()));
      int floatCount =
          (unitCount + 3 * architecture.featureCount()) * tiling.blockStates()
              + tiling.stagedWeights();
      assertTrue(
          tiling.getGroupSize() <= 256 && Float.BYTES * floatCount <= 48 << 10,
          architecture + " " + tiling);
      assertTrue(
          tiling.stagedWeights() == 0 || tiling.stagedWeights() >= unitCount,
          architecture + " " + tiling);
    }
  }

  @Test
  void restoresPackedWeights() {
    var random = new Random(1);
    for (int i = 0; i < 50; i++) {
      var architecture =
          new NetworkArchitecture(
              random.nextInt(1, 9), random.nextInt(1, 5), random.nextInt(1, 20), 1, false);
      EnsembleWeights expected =
          RandomNetworks.createWeights(architecture, random.nextInt(1, 4), random);
      var layout = ParameterLayout.of(expected);
      assertArrayEquals(
          expected.members().toArray(),
          layout.unpackWeights(layout.packWeights(expected)).members().toArray());
    }
  }

  /// A width of 36 is staged in local memory as 16 + 16 + 4 rows for rollouts, and 32 + 4 for fits.
  @Test
  void agreesWithCpuWhenWeightsAreStagedInParts() {
    agreesWithCpu(1, 1, 2, 36, 1);
  }

  /// With one compute unit every launch has large tiles, and with a million small ones.
  @ParameterizedTest
  @EnabledIfSystemProperty(named = "long", matches = "true")
  @CsvSource({
    "6, 4, 3, 96, 1",
    "6, 4, 3, 96, 1000000",
    "1, 1, 1, 1, 1",
    "5, 64, 16, 5, 1",
    "2, 1, 2, 2048, 1",
    "3, 2, 2, 333, 1000000",
    "64, 1, 2, 50, 1",
    "25, 2, 1, 7, 1000000"
  })
  void agreesWithCpu(int stateCount, int memberCount, int depth, int width, int computeUnitCount) {
    BackendComparison.of(
            createChainTask(stateCount),
            AdversarySettings.Scaling.ABSOLUTE,
            IntegrationScheme.EULER,
            memberCount,
            depth,
            width)
        .assertAgreement(
            new OpenClBackend(TestDevices.requireDevice(), createGpuSelector(computeUnitCount)),
            75);
  }

  private static DeviceTilingSelector createGpuSelector(int computeUnitCount) {
    return new DeviceTilingSelector(
        new DeviceInfo("test", true, true, computeUnitCount, 1024, 48 << 10, 1 << 30));
  }

  private static Task createChainTask(int stateCount) {
    var text =
        new StringBuilder(
            "inputs.u = {}\ncost = { Q = %s, R = 1 }\n"
                .formatted(Collections.nCopies(stateCount, 1)));
    for (int i = 0; i < stateCount; i++) {
      text.append("states.x%s.range = 1\n".formatted(i));
      text.append(
          "dynamics.x%1$s = '%2$s - 2 * sin(x%1$s)'\n".formatted(i, i == 0 ? "u" : "x" + (i - 1)));
    }
    return Tasks.parseTask("chain", text.toString());
  }
}
