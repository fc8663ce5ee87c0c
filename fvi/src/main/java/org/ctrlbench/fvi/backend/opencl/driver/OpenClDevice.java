package org.ctrlbench.fvi.backend.opencl.driver;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Stream;

/// An OpenCL device. Its context and its compiled programs are created on first use, and last until
/// the JVM exits. Thread-safe.
public final class OpenClDevice {
  private static final List<String> LOADER_NAMES =
      List.of("libOpenCL.so.1", "OpenCL.dll", "/System/Library/Frameworks/OpenCL.framework/OpenCL");
  private static final List<String> DRIVER_NAMES = List.of("libnvidia-opencl.so.1");

  private static final int MAX_HANDLE_COUNT = 64;
  private static final int MAX_LOG_LENGTH = 500;
  private static final long CL_DEVICE_TYPE_ALL = 0xFFFFFFFFL;
  private static final long CL_DEVICE_TYPE_GPU = 4;
  private static final int CL_DEVICE_TYPE = 0x1000;
  private static final int CL_DEVICE_MAX_COMPUTE_UNITS = 0x1002;
  private static final int CL_DEVICE_MAX_WORK_GROUP_SIZE = 0x1004;
  private static final int CL_DEVICE_MAX_MEM_ALLOC_SIZE = 0x1010;
  private static final int CL_DEVICE_LOCAL_MEM_SIZE = 0x1023;
  private static final int CL_DEVICE_NAME = 0x102B;
  private static final int CL_DEVICE_EXTENSIONS = 0x1030;
  private static final int CL_PROGRAM_BUILD_LOG = 0x1183;

  final OpenClLibrary library;
  final long handle;
  private final DeviceInfo info;
  private final Map<String, Program> programsBySource = new ConcurrentHashMap<>();
  private long context;

  private OpenClDevice(OpenClLibrary library, long handle) {
    this.library = library;
    this.handle = handle;
    info =
        new DeviceInfo(
            queryString(OpenClFunction.GET_DEVICE_INFO, handle, CL_DEVICE_NAME),
            (queryNumber(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0,
            queryString(OpenClFunction.GET_DEVICE_INFO, handle, CL_DEVICE_EXTENSIONS)
                .contains("cl_khr_fp64"),
            (int) queryNumber(CL_DEVICE_MAX_COMPUTE_UNITS),
            (int) queryNumber(CL_DEVICE_MAX_WORK_GROUP_SIZE),
            queryNumber(CL_DEVICE_LOCAL_MEM_SIZE),
            queryNumber(CL_DEVICE_MAX_MEM_ALLOC_SIZE));
  }

  /// Lists the devices of this machine. A vendor's driver is loaded directly only if the system's
  /// ICD loader lists no GPU.
  public static List<OpenClDevice> findDevices() {
    List<OpenClDevice> devices =
        listDevices(LOADER_NAMES.stream().map(NativeLibrary::loadIcdLoader));
    if (devices.stream().noneMatch(device -> device.info.isGpu())) {
      List<OpenClDevice> others =
          listDevices(DRIVER_NAMES.stream().map(NativeLibrary::loadVendorDriver));
      return Stream.concat(devices.stream(), others.stream()).toList();
    }
    return devices;
  }

  /// Lists the devices of every platform of `library`, without those whose driver fails.
  public static List<OpenClDevice> listDevices(OpenClLibrary library) {
    var devices = new ArrayList<OpenClDevice>();
    for (long platform : queryHandles(library, OpenClFunction.GET_PLATFORM_IDS)) {
      for (long device :
          queryHandles(library, OpenClFunction.GET_DEVICE_IDS, platform, CL_DEVICE_TYPE_ALL)) {
        try {
          devices.add(new OpenClDevice(library, device));
        } catch (DeviceException _) {
          // A device that cannot be queried cannot be used either.
        }
      }
    }
    return List.copyOf(devices);
  }

  public DeviceInfo getInfo() {
    return info;
  }

  public OpenClLibrary getLibrary() {
    return library;
  }

  synchronized long getContext() {
    if (context == 0) {
      try (var arena = Arena.ofConfined()) {
        long devices = arena.allocateFrom(JAVA_LONG, handle).address();
        context = library.createHandle(OpenClFunction.CREATE_CONTEXT, 0, 1, devices, 0, 0);
      }
    }
    return context;
  }

  long getProgram(String source) {
    return programsBySource
        .computeIfAbsent(source, _ -> new Program())
        .getHandle(() -> buildProgram(source));
  }

  /// Lets different programs compile concurrently, and each only once.
  private static final class Program {
    private long programHandle;

    synchronized long getHandle(Supplier<Long> builder) {
      if (programHandle == 0) {
        programHandle = builder.get();
      }
      return programHandle;
    }
  }

  private long buildProgram(String source) {
    try (var arena = Arena.ofConfined()) {
      long sources = arena.allocateFrom(JAVA_LONG, arena.allocateFrom(source).address()).address();
      long program =
          library.createHandle(OpenClFunction.CREATE_PROGRAM, getContext(), 1, sources, 0);
      long devices = arena.allocateFrom(JAVA_LONG, handle).address();
      // -w keeps the compiler from printing to the terminal.
      long options = arena.allocateFrom("-cl-std=CL1.2 -w").address();
      int code =
          (int)
              library.callFunction(
                  OpenClFunction.BUILD_PROGRAM, program, 1, devices, options, 0, 0);
      if (code == 0) {
        return program;
      }
      try {
        String log =
            queryString(OpenClFunction.GET_BUILD_INFO, program, handle, CL_PROGRAM_BUILD_LOG);
        throw new DeviceException(
            "clBuildProgram returned %s: %s"
                .formatted(
                    DeviceException.formatCode(code),
                    log.substring(0, Math.min(log.length(), MAX_LOG_LENGTH))));
      } finally {
        library.callFunction(OpenClFunction.RELEASE_PROGRAM, program);
      }
    }
  }

  private static List<OpenClDevice> listDevices(Stream<Optional<OpenClLibrary>> libraries) {
    return libraries
        .flatMap(Optional::stream)
        .findFirst()
        .map(OpenClDevice::listDevices)
        .orElse(List.of());
  }

  /// Calls `function(arguments…, capacity, handles, count)`; empty if it fails.
  private static long[] queryHandles(
      OpenClLibrary library, OpenClFunction function, long... arguments) {
    try (var arena = Arena.ofConfined()) {
      MemorySegment handles = arena.allocate(JAVA_LONG, MAX_HANDLE_COUNT);
      MemorySegment count = arena.allocate(JAVA_INT);
      long code =
          library.callFunction(
              function,
              appendArguments(arguments, MAX_HANDLE_COUNT, handles.address(), count.address()));
      int length = code == 0 ? Math.min(MAX_HANDLE_COUNT, count.get(JAVA_INT, 0)) : 0;
      return Arrays.copyOf(handles.toArray(JAVA_LONG), length);
    }
  }

  private long queryNumber(int property) {
    try (var arena = Arena.ofConfined()) {
      MemorySegment value = queryValue(arena, OpenClFunction.GET_DEVICE_INFO, handle, property);
      return value.byteSize() < Long.BYTES ? value.get(JAVA_INT, 0) : value.get(JAVA_LONG, 0);
    }
  }

  private String queryString(OpenClFunction function, long... arguments) {
    try (var arena = Arena.ofConfined()) {
      MemorySegment value = queryValue(arena, function, arguments);
      return value.byteSize() == 0 ? "" : value.getString(0).strip().replaceAll("\\s+", " ");
    }
  }

  /// Calls `function(arguments…, capacity, value, size)` for the size, and then for the value.
  private MemorySegment queryValue(Arena arena, OpenClFunction function, long... arguments) {
    MemorySegment size = arena.allocate(JAVA_LONG);
    library.callChecked(function, appendArguments(arguments, 0, 0, size.address()));
    MemorySegment value = arena.allocate(size.get(JAVA_LONG, 0), Long.BYTES);
    library.callChecked(function, appendArguments(arguments, value.byteSize(), value.address(), 0));
    return value;
  }

  private static long[] appendArguments(long[] arguments, long... others) {
    long[] result = Arrays.copyOf(arguments, arguments.length + others.length);
    System.arraycopy(others, 0, result, arguments.length, others.length);
    return result;
  }
}
