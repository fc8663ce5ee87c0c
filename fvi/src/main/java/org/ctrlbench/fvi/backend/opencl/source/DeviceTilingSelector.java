package org.ctrlbench.fvi.backend.opencl.source;

import org.ctrlbench.fvi.backend.opencl.driver.DeviceException;
import org.ctrlbench.fvi.backend.opencl.driver.DeviceInfo;

/// Selects large tiles, which reuse more loads, if there are enough of them to occupy every compute
/// unit of a GPU, and otherwise small ones, which shorten the launch.
public record DeviceTilingSelector(DeviceInfo device) implements TilingSelector {
  private static final int MAX_GROUP_SIZE = 256;

  /// More local memory would leave room for too few work-groups on a compute unit.
  private static final int MAX_LOCAL_BYTES = 48 << 10;

  private static final UpdateTiling LARGE_UPDATE = new UpdateTiling(32, 32, 4, 32);
  private static final UpdateTiling SMALL_UPDATE = new UpdateTiling(16, 32, 1, 128);

  /// The tiling of a network whose block fits in local memory.
  ///
  /// @param itemQuads the groups of four units of a work-item
  /// @param stagedRows the rows of a weight matrix that are copied to local memory at a time
  private record PreferredTiling(int blockStates, int itemStates, int itemQuads, int stagedRows) {}

  private static final PreferredTiling LARGE_ROLLOUT = new PreferredTiling(64, 8, 2, 16);
  private static final PreferredTiling LARGE_FIT = new PreferredTiling(64, 4, 2, 32);
  private static final PreferredTiling SMALL = new PreferredTiling(8, 1, 1, 96);

  @Override
  public NetworkTiling selectNetworkTiling(
      ParameterLayout layout, long passCount, boolean training) {
    PreferredTiling large = training ? LARGE_FIT : LARGE_ROLLOUT;
    boolean isLarge =
        device.isGpu() && passCount >= (long) large.blockStates * device.computeUnitCount();
    PreferredTiling preferred = isLarge ? large : SMALL;
    int unitCount = layout.getMaxUnitCount();
    int maxGroupSize = Math.min(MAX_GROUP_SIZE, device.maxGroupSize());
    long maxLocalBytes = Math.min(MAX_LOCAL_BYTES, device.localMemoryBytes());
    for (int blockStates = preferred.blockStates; blockStates > 0; blockStates /= 2) {
      int itemStates = Math.min(blockStates, preferred.itemStates);
      int stateItems = blockStates / itemStates;
      int unitItems =
          Math.min(maxGroupSize / stateItems, Math.ceilDiv(unitCount, 4 * preferred.itemQuads));
      long spareBytes = maxLocalBytes - NetworkTiling.computeBlockBytes(layout, blockStates);
      if (unitItems > 0 && spareBytes >= 0) {
        // A CPU's local memory is its ordinary memory, so staging would gain nothing.
        int maxRows = device.isGpu() ? Math.min(preferred.stagedRows, layout.getWidth()) : 0;
        int stagedRows = (int) Math.min(maxRows, spareBytes / Float.BYTES / unitCount);
        return new NetworkTiling(blockStates, itemStates, unitItems, stagedRows * unitCount);
      }
    }
    throw new DeviceException(
        "a layer of %s units needs %s bytes of local memory, and the device has %s"
            .formatted(unitCount, NetworkTiling.computeBlockBytes(layout, 1), maxLocalBytes));
  }

  @Override
  public UpdateTiling selectUpdateTiling(ParameterLayout layout, int memberCount) {
    long tileCount = (long) LARGE_UPDATE.countTiles(layout) * memberCount;
    return !device.isGpu() || tileCount >= 4L * device.computeUnitCount()
        ? LARGE_UPDATE
        : SMALL_UPDATE;
  }
}
