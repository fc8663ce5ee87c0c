package org.ctrlbench.fvi.backend.opencl;

import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.ctrlbench.fvi.backend.FviBackend;
import org.ctrlbench.fvi.backend.FviSession;
import org.ctrlbench.fvi.backend.opencl.driver.DeviceException;
import org.ctrlbench.fvi.backend.opencl.driver.DeviceQueue;
import org.ctrlbench.fvi.backend.opencl.driver.OpenClDevice;
import org.ctrlbench.fvi.backend.opencl.source.DeviceTilingSelector;
import org.ctrlbench.fvi.backend.opencl.source.ParameterLayout;
import org.ctrlbench.fvi.backend.opencl.source.TilingSelector;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.problem.SymbolicClosedLoop;

/// Runs fitted value iteration on one OpenCL device with double precision. Any number of sessions
/// can run concurrently, and none changes the results of another. This class and its sessions throw
/// [DeviceException] if the device fails.
public final class OpenClBackend implements FviBackend {
  /// Keeps every index into an ensemble's buffers within 32 bits.
  private static final long MAX_PARAMETER_COUNT = 50_000_000;

  private final OpenClDevice device;
  private final TilingSelector tilings;
  private final Map<ParameterLayout, FitScheduler> schedulers = new ConcurrentHashMap<>();

  public OpenClBackend(OpenClDevice device) {
    this(device, new DeviceTilingSelector(device.getInfo()));
  }

  OpenClBackend(OpenClDevice device, TilingSelector tilings) {
    this.device = device;
    this.tilings = tilings;
  }

  /// Returns `opencl:` followed by the name of the device.
  @Override
  public String getName() {
    return "opencl:" + device.getInfo().name();
  }

  @Override
  public Optional<String> getWarning() {
    return Optional.empty();
  }

  @Override
  public FviSession openSession(
      SymbolicClosedLoop loop, EnsembleWeights initialWeights, int threadCount) {
    long parameterCount =
        (long) initialWeights.getMemberCount() * initialWeights.architecture().getParameterCount();
    if (parameterCount > MAX_PARAMETER_COUNT) {
      throw new DeviceException(
          "the network has %s parameters, and the limit is %s"
              .formatted(parameterCount, MAX_PARAMETER_COUNT));
    }
    FitScheduler scheduler =
        schedulers.computeIfAbsent(
            ParameterLayout.of(initialWeights),
            layout ->
                new FitScheduler(() -> new BatchTrainer(new DeviceQueue(device), layout, tilings)));
    var session =
        new OpenClSession(new DeviceQueue(device), loop, initialWeights, tilings, scheduler);
    try {
      session.setWeights(initialWeights);
      return session;
    } catch (RuntimeException | Error e) {
      session.close();
      throw e;
    }
  }
}
