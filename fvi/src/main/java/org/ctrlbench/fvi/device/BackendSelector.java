package org.ctrlbench.fvi.device;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.fvi.backend.FviBackend;
import org.ctrlbench.fvi.backend.cpu.CpuBackend;
import org.ctrlbench.fvi.backend.opencl.OpenClBackend;
import org.ctrlbench.fvi.backend.opencl.driver.OpenClDevice;
import org.ctrlbench.models.method.Device;
import org.jspecify.annotations.Nullable;

/// Selects the back end of a run. Drivers are loaded, and a device is checked, at most once and
/// only when a run could use them. Thread-safe.
public final class BackendSelector {
  /// The selector for the devices of this machine. The gain from a GPU has not been measured, so
  /// `auto` takes one only if the system property `ctrlbench.autoGpu` is true.
  public static final BackendSelector SYSTEM =
      new BackendSelector(OpenClDevice::findDevices, Boolean.getBoolean("ctrlbench.autoGpu"));

  private record CheckedBackend(FviBackend backend, Optional<String> failureReason) {}

  private final Supplier<List<OpenClDevice>> deviceFinder;
  private final boolean allowsAutoGpu;
  private final Map<OpenClDevice, CheckedBackend> backendsByDevice = new HashMap<>();
  private @Nullable List<OpenClDevice> devices;

  BackendSelector(Supplier<List<OpenClDevice>> deviceFinder, boolean allowsAutoGpu) {
    this.allowsAutoGpu = allowsAutoGpu;
    this.deviceFinder = deviceFinder;
  }

  /// Returns the same back end whenever the arguments are the same.
  ///
  /// @throws BadInputException if `device` is [Device#GPU] and no OpenCL device is usable
  public FviBackend selectBackend(Device device, Workload workload) {
    return switch (device) {
      case CPU -> new CpuBackend();
      case GPU -> requireDeviceBackend();
      case AUTO -> {
        // Without native access, the attempt to load a driver would print a warning.
        boolean mayUseGpu =
            allowsAutoGpu
                && workload.benefitsFromGpu()
                && getClass().getModule().isNativeAccessEnabled();
        yield mayUseGpu ? findGpuBackend().orElseGet(CpuBackend::new) : new CpuBackend();
      }
    };
  }

  private synchronized Optional<FviBackend> findGpuBackend() {
    return findBestDevice()
        .filter(device -> device.getInfo().isGpu())
        .map(this::checkDevice)
        .filter(checked -> checked.failureReason().isEmpty())
        .map(CheckedBackend::backend);
  }

  private synchronized FviBackend requireDeviceBackend() {
    if (getDevices().isEmpty()) {
      throw new BadInputException(DeviceError.NO_DEVICE);
    }
    OpenClDevice device =
        findBestDevice()
            .orElseThrow(() ->
                new BadInputException(
                    DeviceError.NO_DOUBLE_PRECISION,
                    getDevices().stream()
                        .map(other -> other.getInfo().name())
                        .collect(Collectors.joining(" or "))));
    CheckedBackend checked = checkDevice(device);
    if (checked.failureReason().isPresent()) {
      throw new BadInputException(
          DeviceError.SELF_CHECK_FAILED,
          checked.backend().getName(),
          checked.failureReason().get());
    }
    return checked.backend();
  }

  /// Prefers a GPU, then more compute units, then the driver's order.
  private Optional<OpenClDevice> findBestDevice() {
    return getDevices().stream()
        .filter(device -> device.getInfo().hasDoublePrecision())
        .max(
            Comparator.comparing((OpenClDevice device) -> device.getInfo().isGpu())
                .thenComparingInt(device -> device.getInfo().computeUnitCount()));
  }

  private List<OpenClDevice> getDevices() {
    if (devices == null) {
      devices = deviceFinder.get();
    }
    return devices;
  }

  private CheckedBackend checkDevice(OpenClDevice device) {
    return backendsByDevice.computeIfAbsent(
        device,
        _ -> {
          var backend = new OpenClBackend(device);
          return new CheckedBackend(
              new FailoverBackend(backend, new CpuBackend()), SelfCheck.findFailure(backend));
        });
  }
}
