package org.ctrlbench.fvi.backend.opencl;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.util.List;
import org.ctrlbench.fvi.backend.opencl.driver.OpenClDevice;

/// The OpenCL device of the tests: a GPU if there is one, and PoCL in CI. One instance is shared,
/// so each program compiles once.
public final class TestDevices {
  private static final List<OpenClDevice> DEVICES =
      OpenClDevice.findDevices().stream()
          .filter(device -> device.getInfo().hasDoublePrecision())
          .toList();

  private TestDevices() {}

  /// Skips the test if the machine has no OpenCL device.
  public static OpenClDevice requireDevice() {
    assumeFalse(DEVICES.isEmpty(), "needs an OpenCL platform, such as pocl-opencl-icd");
    return DEVICES.stream()
        .filter(device -> device.getInfo().isGpu())
        .findFirst()
        .orElse(DEVICES.getFirst());
  }
}
