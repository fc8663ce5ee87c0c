package org.ctrlbench.fvi.backend.opencl.driver;

/// Device memory that grows on demand. The [DeviceQueue] that created it releases it.
public final class DeviceBuffer {
  private static final long CL_MEM_READ_WRITE = 1;

  private final OpenClDevice device;
  private long capacityBytes;

  /// 0 until the first allocation; a kernel then receives a null pointer.
  long handle;

  DeviceBuffer(OpenClDevice device) {
    this.device = device;
  }

  /// Makes the buffer hold at least `sizeBytes`. Its content is undefined after it has grown.
  public void ensureCapacity(long sizeBytes) {
    if (sizeBytes > capacityBytes) {
      releaseMemory();
      handle =
          device.library.createHandle(
              OpenClFunction.CREATE_BUFFER, device.getContext(), CL_MEM_READ_WRITE, sizeBytes, 0);
      capacityBytes = sizeBytes;
    }
  }

  void releaseMemory() {
    if (handle != 0) {
      device.library.callFunction(OpenClFunction.RELEASE_BUFFER, handle);
      handle = 0;
      capacityBytes = 0;
    }
  }
}
