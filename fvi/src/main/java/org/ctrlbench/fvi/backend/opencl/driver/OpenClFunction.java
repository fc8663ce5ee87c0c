package org.ctrlbench.fvi.backend.opencl.driver;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;

/// The OpenCL functions in use. A signature lists the result and then the parameters: `I` is a
/// 32-bit integer, and `J` a pointer, a size or a 64-bit integer.
public enum OpenClFunction {
  GET_PLATFORM_IDS("clGetPlatformIDs", 0, "IIJJ"),
  GET_DEVICE_IDS("clGetDeviceIDs", 2, "IJJIJJ"),
  GET_DEVICE_INFO("clGetDeviceInfo", 3, "IJIJJJ"),
  CREATE_CONTEXT("clCreateContext", 4, "JJIJJJJ"),
  CREATE_COMMAND_QUEUE("clCreateCommandQueue", 9, "JJJJJ"),
  RELEASE_COMMAND_QUEUE("clReleaseCommandQueue", 11, "IJ"),
  CREATE_BUFFER("clCreateBuffer", 14, "JJJJJJ"),
  RELEASE_BUFFER("clReleaseMemObject", 18, "IJ"),
  CREATE_PROGRAM("clCreateProgramWithSource", 26, "JJIJJJ"),
  RELEASE_PROGRAM("clReleaseProgram", 29, "IJ"),
  BUILD_PROGRAM("clBuildProgram", 30, "IJIJJJJ"),
  GET_BUILD_INFO("clGetProgramBuildInfo", 33, "IJJIJJJ"),
  CREATE_KERNEL("clCreateKernel", 34, "JJJJ"),
  RELEASE_KERNEL("clReleaseKernel", 37, "IJ"),
  SET_KERNEL_ARGUMENT("clSetKernelArg", 38, "IJIJJ"),
  GET_EVENT_INFO("clGetEventInfo", 42, "IJIJJJ"),
  RELEASE_EVENT("clReleaseEvent", 44, "IJ"),
  FLUSH("clFlush", 46, "IJ"),
  FINISH("clFinish", 47, "IJ"),
  ENQUEUE_READ("clEnqueueReadBuffer", 48, "IJJIJJJIJJ"),
  ENQUEUE_WRITE("clEnqueueWriteBuffer", 49, "IJJIJJJIJJ"),
  ENQUEUE_COPY("clEnqueueCopyBuffer", 50, "IJJJJJJIJJ"),
  ENQUEUE_KERNEL("clEnqueueNDRangeKernel", 59, "IJJIJJJIJJ"),
  ENQUEUE_MARKER("clEnqueueMarker", 62, "IJJ");

  final String symbol;

  /// The index in the dispatch table that the extension `cl_khr_icd` defines.
  final int dispatchIndex;

  private final String signature;

  OpenClFunction(String symbol, int dispatchIndex, String signature) {
    this.symbol = symbol;
    this.dispatchIndex = dispatchIndex;
    this.signature = signature;
  }

  /// Returns whether the result is a handle. The last argument then points to the error code.
  public boolean returnsHandle() {
    return signature.startsWith("J");
  }

  FunctionDescriptor createDescriptor() {
    MemoryLayout[] layouts =
        signature
            .chars()
            .mapToObj(type -> type == 'I' ? ValueLayout.JAVA_INT : ValueLayout.JAVA_LONG)
            .toArray(MemoryLayout[]::new);
    return FunctionDescriptor.of(layouts[0], Arrays.copyOfRange(layouts, 1, layouts.length));
  }
}
