package org.ctrlbench.fvi.dl4j;

import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.bytedeco.javacpp.Loader;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.Status;
import org.nd4j.linalg.factory.Nd4j;

/// Initializes ND4J once, and reports the root cause if that fails.
public final class Nd4jLoader {
  private static final List<String> SUPPORTED_PLATFORMS =
      List.of(
          "linux-x86_64",
          "linux-arm64",
          "linux-armhf",
          "macosx-x86_64",
          "macosx-arm64",
          "windows-x86_64");

  // A failed class initializer throws its cause only once, so the first failure is cached.
  private static final Optional<Throwable> LOAD_FAILURE = initializeNd4j();

  private Nd4jLoader() {}

  /// Loads ND4J's native library, which takes about a second on the first call.
  ///
  /// @throws LearningFailure if the library cannot be loaded
  public static void loadLibrary() {
    if (LOAD_FAILURE.isPresent()) {
      var failure =
          new LearningFailure(Status.FAILED, describeFailure(detectPlatform(), LOAD_FAILURE.get()));
      failure.initCause(LOAD_FAILURE.get());
      throw failure;
    }
  }

  /// Returns a one-line error with the platform, the root exception and the remedy.
  static ErrorDetail describeFailure(String platform, Throwable failure) {
    String rootCause = String.valueOf(ExceptionUtils.getRootCause(failure)).replaceAll("\\s+", " ");
    return SUPPORTED_PLATFORMS.contains(platform)
        ? ErrorDetail.of(Dl4jError.LIBRARY_NOT_LOADED, platform, rootCause)
        : ErrorDetail.of(Dl4jError.UNSUPPORTED_PLATFORM, platform, rootCause, SUPPORTED_PLATFORMS);
  }

  private static String detectPlatform() {
    try {
      return Loader.Detector.getPlatform();
    } catch (LinkageError _) {
      // JavaCPP itself is missing, so its name for the platform is approximated.
      String os =
          System.getProperty("os.name")
              .toLowerCase(Locale.ROOT)
              .replaceFirst("^windows.*", "windows")
              .replace(" ", "");
      return os
          + "-"
          + System.getProperty("os.arch").replace("amd64", "x86_64").replace("aarch64", "arm64");
    }
  }

  private static Optional<Throwable> initializeNd4j() {
    try {
      Nd4j.scalar(0f).close();
      Class.forName("org.deeplearning4j.nn.multilayer.MultiLayerNetwork");
      return Optional.empty();
    } catch (ClassNotFoundException | LinkageError | RuntimeException e) {
      return Optional.of(e);
    }
  }
}
