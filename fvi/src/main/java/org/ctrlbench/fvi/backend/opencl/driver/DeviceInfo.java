package org.ctrlbench.fvi.backend.opencl.driver;

/// The properties of an OpenCL device.
///
/// @param isGpu false for a driver that runs on the host's processor or on another accelerator
/// @param maxGroupSize the maximum number of work-items in a work-group
/// @param localMemoryBytes the memory that a work-group can share
/// @param maxBufferBytes the maximum size of one buffer
public record DeviceInfo(
    String name,
    boolean isGpu,
    boolean hasDoublePrecision,
    int computeUnitCount,
    int maxGroupSize,
    long localMemoryBytes,
    long maxBufferBytes) {}
