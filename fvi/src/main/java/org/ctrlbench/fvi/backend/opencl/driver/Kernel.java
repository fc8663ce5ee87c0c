package org.ctrlbench.fvi.backend.opencl.driver;

import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;

/// A kernel and its arguments, which belong to one [DeviceQueue]. Not thread-safe.
public final class Kernel {
  private static final int DIMENSION_COUNT = 3;

  private final OpenClLibrary library;
  private final long queueHandle;
  private final int groupSize;
  private final MemorySegment argument;
  private final MemorySegment globalSizes;
  private final MemorySegment localSizes;
  final long handle;

  Kernel(OpenClDevice device, long queueHandle, KernelSource source, Arena arena) {
    this.queueHandle = queueHandle;
    library = device.library;
    groupSize = source.groupSize();
    argument = arena.allocate(JAVA_LONG);
    globalSizes = arena.allocate(JAVA_LONG, DIMENSION_COUNT);
    localSizes = arena.allocateFrom(JAVA_LONG, groupSize, 1, 1);
    handle =
        library.createHandle(
            OpenClFunction.CREATE_KERNEL,
            device.getProgram(source.program()),
            arena.allocateFrom(source.name()).address());
  }

  /// Sets the leading arguments; the others keep their values. Each is an `Integer`, a `Long`, a
  /// `Float` or a [DeviceBuffer]. A buffer must be set again after it has grown.
  public void setArguments(Object... values) {
    for (int i = 0; i < values.length; i++) {
      switch (values[i]) {
        case Integer value -> argument.set(JAVA_INT, 0, value);
        case Float value -> argument.set(JAVA_FLOAT, 0, value);
        case Long value -> argument.set(JAVA_LONG, 0, value);
        case DeviceBuffer buffer -> argument.set(JAVA_LONG, 0, buffer.handle);
        default ->
            throw new IllegalArgumentException(
                "Argument %s has the type %s.".formatted(i, values[i].getClass()));
      }
      int sizeBytes = values[i] instanceof Integer || values[i] instanceof Float ? 4 : 8;
      library.callChecked(
          OpenClFunction.SET_KERNEL_ARGUMENT, handle, i, sizeBytes, argument.address());
    }
  }

  /// Enqueues a grid of work-groups with the given counts, and does not wait for it.
  public void launchGroups(int xCount, int yCount, int zCount) {
    globalSizes.setAtIndex(JAVA_LONG, 0, (long) xCount * groupSize);
    globalSizes.setAtIndex(JAVA_LONG, 1, yCount);
    globalSizes.setAtIndex(JAVA_LONG, 2, zCount);
    library.callChecked(
        OpenClFunction.ENQUEUE_KERNEL,
        queueHandle,
        handle,
        DIMENSION_COUNT,
        0,
        globalSizes.address(),
        localSizes.address(),
        0,
        0,
        0);
  }
}
