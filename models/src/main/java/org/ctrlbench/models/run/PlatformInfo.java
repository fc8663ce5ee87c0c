package org.ctrlbench.models.run;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.ctrlbench.models.method.Device;
import org.jspecify.annotations.Nullable;

/// The software and hardware of a run. A seed gives identical weights on one platform only.
///
/// @param productVersion the version of CtrlBench
/// @param processor the CPU's model name; null, and absent from JSON, if it is unknown
/// @param backend the method's numerical back end, such as `vector`; null, and absent from JSON, if
///   the method has only one
public record PlatformInfo(
    @JsonProperty("product") String productVersion,
    @JsonProperty("java") String javaVersion,
    String os,
    String architecture,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String processor,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable String backend) {

  private static final @Nullable String PROCESSOR_NAME = readProcessorName();

  /// Describes this process, with no back end.
  public static PlatformInfo detectCurrent() {
    String version = PlatformInfo.class.getPackage().getImplementationVersion();
    return new PlatformInfo(
        Objects.requireNonNullElse(version, "development"),
        Runtime.version().toString(),
        System.getProperty("os.name", ""),
        System.getProperty("os.arch", ""),
        PROCESSOR_NAME,
        null);
  }

  PlatformInfo withBackend(@Nullable String backendName) {
    return new PlatformInfo(productVersion, javaVersion, os, architecture, processor, backendName);
  }

  /// Returns whether `backendName` is that of a GPU.
  public static boolean isGpuBackend(String backendName) {
    return backendName.startsWith("opencl");
  }

  /// Returns the device that selects this kind of back end again.
  public Device getDevice() {
    return backend != null && isGpuBackend(backend) ? Device.GPU : Device.CPU;
  }

  /// Linux names the processor in a file, and Windows in an environment variable.
  private static @Nullable String readProcessorName() {
    try (BufferedReader reader = Files.newBufferedReader(Path.of("/proc/cpuinfo"))) {
      for (String line = reader.readLine();
          line != null && !line.isEmpty();
          line = reader.readLine()) {
        if (line.startsWith("model name")) {
          return line.substring(line.indexOf(':') + 1).strip();
        }
      }
      return null;
    } catch (IOException _) {
      return System.getenv("PROCESSOR_IDENTIFIER");
    }
  }
}
