package org.ctrlbench.fvi.device;

import org.ctrlbench.envs.ErrorCode;

/// Error codes for `--device gpu` on a machine without a usable device.
public enum DeviceError implements ErrorCode {
  NO_DEVICE(
      "the device gpu was requested, but no OpenCL device was found. Install the OpenCL driver of the GPU, or use the device cpu."),
  NO_DOUBLE_PRECISION(
      "the device gpu was requested, but {deviceNames} has no double precision (cl_khr_fp64). Use the device cpu."),
  SELF_CHECK_FAILED(
      "{backendName} failed its self-check: {reason}. Update its OpenCL driver, or use the device cpu.");

  private final String template;

  DeviceError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
