package org.ctrlbench.fvi.backend.opencl.driver;

/// The kernel `name` of an OpenCL C program.
///
/// @param groupSize the number of work-items in each of its work-groups
public record KernelSource(String program, String name, int groupSize) {}
