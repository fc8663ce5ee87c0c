package org.ctrlbench.fvi.backend.opencl.driver;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;

/// The entry points of an OpenCL implementation. Pointers are passed as addresses.
@FunctionalInterface
public interface OpenClLibrary {
  /// Returns the function's error code or handle.
  long callFunction(OpenClFunction function, long... arguments);

  /// Calls a function that returns an error code.
  ///
  /// @throws DeviceException if the code is not 0
  default void callChecked(OpenClFunction function, long... arguments) {
    DeviceException.checkCode(function, (int) callFunction(function, arguments));
  }

  /// Calls a function that returns a handle, with a pointer to its error code appended.
  ///
  /// @throws DeviceException if the code is not 0
  default long createHandle(OpenClFunction function, long... arguments) {
    try (var arena = Arena.ofConfined()) {
      MemorySegment code = arena.allocate(ValueLayout.JAVA_INT);
      long[] allArguments = Arrays.copyOf(arguments, arguments.length + 1);
      allArguments[arguments.length] = code.address();
      long handle = callFunction(function, allArguments);
      DeviceException.checkCode(function, code.get(ValueLayout.JAVA_INT, 0));
      return handle;
    }
  }
}
