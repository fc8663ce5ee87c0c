package org.ctrlbench.fvi.backend.opencl.driver;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;

/// An OpenCL implementation in a shared library, which stays loaded until the JVM exits.
@SuppressWarnings("restricted")
public final class NativeLibrary implements OpenClLibrary {
  private final Map<OpenClFunction, MethodHandle> handles = new EnumMap<>(OpenClFunction.class);

  private NativeLibrary(Function<OpenClFunction, MemorySegment> addresses) {
    for (OpenClFunction function : OpenClFunction.values()) {
      handles.put(function, linkFunction(addresses.apply(function), function.createDescriptor()));
    }
  }

  /// Loads a library that exports the API, as an ICD loader does; empty if there is none.
  public static Optional<OpenClLibrary> loadIcdLoader(String name) {
    return loadLibrary(
        name, symbols -> new NativeLibrary(function -> symbols.findOrThrow(function.symbol)));
  }

  /// Loads a vendor's driver without an ICD loader, through its dispatch table; empty if the driver
  /// is absent or has no platform. Containers often have a driver that no loader is configured for.
  public static Optional<OpenClLibrary> loadVendorDriver(String name) {
    return loadLibrary(name, NativeLibrary::linkDispatchTable);
  }

  @Override
  public long callFunction(OpenClFunction function, long... arguments) {
    return invokeHandle(Objects.requireNonNull(handles.get(function)), arguments);
  }

  private static Optional<OpenClLibrary> loadLibrary(
      String name, Function<SymbolLookup, OpenClLibrary> linker) {
    if (ValueLayout.ADDRESS.byteSize() != Long.BYTES) {
      return Optional.empty();
    }
    try {
      return Optional.of(linker.apply(SymbolLookup.libraryLookup(name, Arena.global())));
    } catch (IllegalArgumentException | IllegalCallerException | NoSuchElementException _) {
      return Optional.empty();
    }
  }

  private static OpenClLibrary linkDispatchTable(SymbolLookup symbols) {
    try (var arena = Arena.ofConfined()) {
      MethodHandle findExtension =
          linkFunction(
              symbols.findOrThrow("clGetExtensionFunctionAddress"),
              FunctionDescriptor.of(ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG));
      MemorySegment listPlatforms =
          MemorySegment.ofAddress(
              invokeHandle(findExtension, arena.allocateFrom("clIcdGetPlatformIDsKHR").address()));
      MemorySegment platform = arena.allocate(ValueLayout.JAVA_LONG);
      MethodHandle handle =
          linkFunction(listPlatforms, OpenClFunction.GET_PLATFORM_IDS.createDescriptor());
      long code = invokeHandle(handle, 1, platform.address(), 0);
      long platformAddress = platform.get(ValueLayout.JAVA_LONG, 0);
      if (code != 0 || platformAddress == 0) {
        throw new NoSuchElementException("The driver has no platform.");
      }
      // Every object of a driver starts with the address of its dispatch table.
      long table = readPointer(platformAddress, 0).address();
      return new NativeLibrary(function ->
          function == OpenClFunction.GET_PLATFORM_IDS
              ? listPlatforms
              : readPointer(table, function.dispatchIndex));
    }
  }

  private static MemorySegment readPointer(long address, int index) {
    return MemorySegment.ofAddress(address)
        .reinterpret((index + 1L) * Long.BYTES)
        .getAtIndex(ValueLayout.ADDRESS, index);
  }

  /// Returns a handle of the type `(long[]) long`.
  private static MethodHandle linkFunction(MemorySegment address, FunctionDescriptor descriptor) {
    int count = descriptor.argumentLayouts().size();
    return MethodHandles.explicitCastArguments(
            Linker.nativeLinker().downcallHandle(address, descriptor),
            MethodType.methodType(long.class, Collections.<Class<?>>nCopies(count, long.class)))
        .asSpreader(long[].class, count);
  }

  private static long invokeHandle(MethodHandle handle, long... arguments) {
    try {
      return (long) handle.invokeExact(arguments);
    } catch (RuntimeException | Error e) {
      throw e;
    } catch (Throwable e) {
      throw new LinkageError("A downcall threw a checked exception.", e);
    }
  }
}
