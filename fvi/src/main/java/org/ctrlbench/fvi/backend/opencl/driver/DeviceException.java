package org.ctrlbench.fvi.backend.opencl.driver;

/// A failure of an OpenCL device or its driver, such as exhausted memory or a lost device.
public final class DeviceException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public DeviceException(String message) {
    super(message);
  }

  static void checkCode(OpenClFunction function, int code) {
    if (code != 0) {
      throw new DeviceException(function.symbol + " returned " + formatCode(code));
    }
  }

  static String formatCode(int code) {
    return switch (code) {
      case -2 -> "CL_DEVICE_NOT_AVAILABLE";
      case -4 -> "CL_MEM_OBJECT_ALLOCATION_FAILURE";
      case -5 -> "CL_OUT_OF_RESOURCES";
      case -6 -> "CL_OUT_OF_HOST_MEMORY";
      case -11 -> "CL_BUILD_PROGRAM_FAILURE";
      case -36 -> "CL_INVALID_COMMAND_QUEUE";
      case -54 -> "CL_INVALID_WORK_GROUP_SIZE";
      case -61 -> "CL_INVALID_BUFFER_SIZE";
      default -> "OpenCL error " + code;
    };
  }
}
