package org.ctrlbench.fvi.device;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;
import org.ctrlbench.fvi.backend.opencl.TestDevices;
import org.ctrlbench.fvi.backend.opencl.driver.OpenClDevice;
import org.ctrlbench.fvi.backend.opencl.driver.OpenClFunction;
import org.ctrlbench.fvi.backend.opencl.driver.OpenClLibrary;

/// Forwards to the test device's driver, and injects faults.
@SuppressWarnings("restricted")
final class MockDriver implements OpenClLibrary {
  static final int CL_MEM_OBJECT_ALLOCATION_FAILURE = -4;
  static final int CL_OUT_OF_RESOURCES = -5;

  private static final int CL_DEVICE_TYPE = 0x1000;
  private static final int CL_DEVICE_EXTENSIONS = 0x1030;

  private final OpenClLibrary delegate = TestDevices.requireDevice().getLibrary();

  boolean reportsGpu;
  boolean hidesExtensions;

  /// Whether the first word of every read is overwritten.
  boolean corruptsReads;

  int callCount;
  int liveBufferCount;

  /// From this call on, every call returns `errorCode`, as for a lost device.
  int firstFailingCall = Integer.MAX_VALUE;

  /// If not null, only this function fails.
  OpenClFunction failingFunction;

  int errorCode = CL_OUT_OF_RESOURCES;

  List<OpenClDevice> listDevices() {
    return OpenClDevice.listDevices(this).stream()
        .filter(
            device -> device.getInfo().name().equals(TestDevices.requireDevice().getInfo().name()))
        .limit(1)
        .toList();
  }

  @Override
  public long callFunction(OpenClFunction function, long... arguments) {
    // These must reach the real driver, whose commands still use the test's memory.
    boolean isCleanup = function.name().startsWith("RELEASE") || function == OpenClFunction.FINISH;
    // The number of polls depends on timing, so they are not counted.
    callCount += function == OpenClFunction.GET_EVENT_INFO ? 0 : 1;
    if (callCount > firstFailingCall && (failingFunction == null || failingFunction == function)) {
      if (isCleanup) {
        forwardCall(function, arguments);
      }
      if (!function.returnsHandle()) {
        return errorCode;
      }
      accessWord(arguments[arguments.length - 1]).set(ValueLayout.JAVA_INT, 0, errorCode);
      return 0;
    }
    long result = forwardCall(function, arguments);
    if (function == OpenClFunction.GET_DEVICE_INFO && arguments[3] != 0) {
      if (arguments[1] == CL_DEVICE_TYPE) {
        accessWord(arguments[3]).set(ValueLayout.JAVA_INT, 0, reportsGpu ? 4 : 2);
      } else if (arguments[1] == CL_DEVICE_EXTENSIONS && hidesExtensions) {
        accessWord(arguments[3]).set(ValueLayout.JAVA_INT, 0, 0);
      }
    } else if (function == OpenClFunction.ENQUEUE_READ && corruptsReads) {
      accessWord(arguments[5]).set(ValueLayout.JAVA_FLOAT, 0, 123f);
    }
    return result;
  }

  private long forwardCall(OpenClFunction function, long[] arguments) {
    if (function == OpenClFunction.CREATE_BUFFER) {
      liveBufferCount++;
    } else if (function == OpenClFunction.RELEASE_BUFFER) {
      liveBufferCount--;
    }
    return delegate.callFunction(function, arguments);
  }

  private static MemorySegment accessWord(long address) {
    return MemorySegment.ofAddress(address).reinterpret(Integer.BYTES);
  }
}
