package org.ctrlbench.fvi.backend.opencl.driver;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.ctrlbench.numerics.concurrent.ParallelExecutor;

/// An in-order queue, and the owner of the buffers and kernels that it creates. One thread at a
/// time may use it. A method that waits throws `CancellationException` if the thread is
/// interrupted, and every method but [#close] throws [DeviceException] if the device fails.
public final class DeviceQueue implements AutoCloseable {
  private static final int CL_EVENT_COMMAND_EXECUTION_STATUS = 0x11D3;
  private static final long MIN_POLL_NANOS = 10_000;
  private static final long MAX_POLL_NANOS = 1_000_000;

  /// The poll interval is the time waited so far divided by this, which bounds the relative delay.
  private static final int POLL_RATIO = 64;

  private final OpenClDevice device;
  private final OpenClLibrary library;
  private final long handle;
  private final Arena kernelArena = Arena.ofAuto();
  private final List<DeviceBuffer> buffers = new ArrayList<>();
  private final List<Kernel> kernels = new ArrayList<>();
  private boolean closed;

  public DeviceQueue(OpenClDevice device) {
    this.device = device;
    library = device.library;
    handle =
        library.createHandle(
            OpenClFunction.CREATE_COMMAND_QUEUE, device.getContext(), device.handle, 0);
  }

  /// Throws `CancellationException` if this thread, or the one that started its job, is
  /// interrupted.
  public static void checkCancellation() {
    ParallelExecutor.runJobs(1, 1, () -> _ -> {});
  }

  public DeviceInfo getDeviceInfo() {
    return device.getInfo();
  }

  /// Creates an empty buffer. Other queues of the device may use it while this one is idle.
  public DeviceBuffer createBuffer() {
    buffers.add(new DeviceBuffer(device));
    return buffers.getLast();
  }

  /// Creates a kernel, and compiles its program unless the device has it already.
  public Kernel createKernel(KernelSource source) {
    kernels.add(new Kernel(device, handle, source, kernelArena));
    return kernels.getLast();
  }

  /// Waits for the queue, and then copies `source` to the start of `buffer`, which grows as needed.
  public void writeBuffer(DeviceBuffer buffer, MemorySegment source) {
    awaitCompletion();
    buffer.ensureCapacity(source.byteSize());
    try (var arena = Arena.ofConfined()) {
      transferBytes(
          OpenClFunction.ENQUEUE_WRITE, buffer, arena.allocate(source.byteSize()).copyFrom(source));
    }
    // A blocking write may return before the data has reached the device.
    finishCommands();
  }

  /// Waits for the queue, and then fills `target` from the start of `buffer`.
  public void readBuffer(DeviceBuffer buffer, MemorySegment target) {
    awaitCompletion();
    try (var arena = Arena.ofConfined()) {
      MemorySegment hostMemory = arena.allocate(target.byteSize());
      transferBytes(OpenClFunction.ENQUEUE_READ, buffer, hostMemory);
      target.copyFrom(hostMemory);
    }
  }

  /// Enqueues a copy within the device. The offsets are in bytes.
  public void copyBuffer(
      DeviceBuffer source,
      long sourceOffset,
      DeviceBuffer target,
      long targetOffset,
      long sizeBytes) {
    library.callChecked(
        OpenClFunction.ENQUEUE_COPY,
        handle,
        source.handle,
        target.handle,
        sourceOffset,
        targetOffset,
        sizeBytes,
        0,
        0,
        0);
  }

  /// Waits for every enqueued command. It polls, because `clFinish` cannot be interrupted and
  /// occupies a processor core with some drivers.
  public void awaitCompletion() {
    try (var arena = Arena.ofConfined()) {
      MemorySegment result = arena.allocate(JAVA_LONG);
      library.callChecked(OpenClFunction.ENQUEUE_MARKER, handle, result.address());
      long event = result.get(JAVA_LONG, 0);
      try {
        library.callChecked(OpenClFunction.FLUSH, handle);
        long startNanos = System.nanoTime();
        while (isPending(event, result)) {
          long intervalNanos = (System.nanoTime() - startNanos) / POLL_RATIO;
          LockSupport.parkNanos(Math.clamp(intervalNanos, MIN_POLL_NANOS, MAX_POLL_NANOS));
        }
      } finally {
        library.callFunction(OpenClFunction.RELEASE_EVENT, event);
      }
    }
  }

  /// Waits for every enqueued command, even if the thread is interrupted.
  public void finishCommands() {
    library.callChecked(OpenClFunction.FINISH, handle);
  }

  /// Like [#finishCommands], but ignores errors.
  public void drainCommands() {
    library.callFunction(OpenClFunction.FINISH, handle);
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      drainCommands();
      kernels.forEach(kernel -> library.callFunction(OpenClFunction.RELEASE_KERNEL, kernel.handle));
      buffers.forEach(DeviceBuffer::releaseMemory);
      library.callFunction(OpenClFunction.RELEASE_COMMAND_QUEUE, handle);
    }
  }

  private boolean isPending(long event, MemorySegment result) {
    checkCancellation();
    library.callChecked(
        OpenClFunction.GET_EVENT_INFO,
        event,
        CL_EVENT_COMMAND_EXECUTION_STATUS,
        Integer.BYTES,
        result.address(),
        0);
    int status = result.get(JAVA_INT, 0);
    if (status < 0) {
      throw new DeviceException("a command ended with " + DeviceException.formatCode(status));
    }
    return status > 0;
  }

  private void transferBytes(OpenClFunction function, DeviceBuffer buffer, MemorySegment host) {
    library.callChecked(
        function, handle, buffer.handle, 1, 0, host.byteSize(), host.address(), 0, 0, 0);
  }
}
