package org.ctrlbench.fvi.backend.cpu.kernel;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.Optional;
import org.apache.commons.lang3.exception.ExceptionUtils;

/// Selects the vector kernels, or else the scalar kernels with a warning. No other class loads the
/// Vector API.
///
/// The Vector API is an incubator module. A JVM started with it prints a warning and cannot use
/// linked classes from an AOT cache, so the module is loaded here, on first use. That needs the JVM
/// option `--add-exports=java.base/jdk.internal.module=ALL-UNNAMED`; starting the JVM with
/// `--add-modules jdk.incubator.vector` also works.
public final class KernelLoader {
  private static final String VECTOR_MODULE = "jdk.incubator.vector";
  private static final String EXPORT_OPTION =
      "--add-exports=java.base/jdk.internal.module=ALL-UNNAMED";

  private record Selection(FloatKernels kernels, Optional<String> warning) {}

  private static final Selection SELECTION = selectKernels();

  private KernelLoader() {}

  /// Returns the fastest kernels that this JVM can run.
  public static FloatKernels getKernels() {
    return SELECTION.kernels();
  }

  /// Returns the cause of a fallback to scalar kernels and its remedy; empty for vector kernels.
  public static Optional<String> getFallbackWarning() {
    return SELECTION.warning();
  }

  private static Selection selectKernels() {
    try {
      // Without fused multiply-add or the C2 compiler, vector code is slower than scalar loops.
      var jvm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
      if (jvm == null) {
        return createFallback("this JVM is not HotSpot. Use an OpenJDK build.");
      }
      if (!jvm.getVMOption("UseFMA").getValue().equals("true")) {
        return createFallback("fused multiply-add is unavailable (JVM option UseFMA is false).");
      }
      String maxTier = jvm.getVMOption("TieredStopAtLevel").getValue();
      if (!maxTier.equals("4")) {
        return createFallback(
            "the C2 compiler is disabled. Remove the JVM option -XX:TieredStopAtLevel=%s."
                .formatted(maxTier));
      }
      return new Selection(loadVectorKernels(), Optional.empty());
    } catch (IllegalAccessException _) {
      return createFallback(
          "module %s cannot be loaded. Add the JVM option %s."
              .formatted(VECTOR_MODULE, EXPORT_OPTION));
    } catch (ReflectiveOperationException | LinkageError | IllegalArgumentException e) {
      return createFallback(
          "loading the vector kernels failed (%s).".formatted(ExceptionUtils.getRootCause(e)));
    }
  }

  private static FloatKernels loadVectorKernels() throws ReflectiveOperationException {
    if (ModuleLayer.boot().findModule(VECTOR_MODULE).isEmpty()) {
      Class.forName("jdk.internal.module.Modules")
          .getMethod("loadModule", String.class)
          .invoke(null, VECTOR_MODULE);
    }
    // VectorKernels is compiled separately, with the incubator module, so it is loaded by name.
    return Class.forName(KernelLoader.class.getPackageName() + ".VectorKernels")
        .asSubclass(FloatKernels.class)
        .getDeclaredConstructor()
        .newInstance();
  }

  private static Selection createFallback(String reason) {
    String warning =
        "FVI used scalar kernels, which are about 25 times slower than vector kernels: " + reason;
    return new Selection(new ScalarKernels(), Optional.of(warning));
  }
}
