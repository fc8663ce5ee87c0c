package org.ctrlbench.fvi.dl4j;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.bytedeco.javacpp.Loader;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.fvi.ChildJvm;
import org.ctrlbench.fvi.SmallRequests;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Run;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.store.ModelFile;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class Nd4jLoaderTest {
  private static final List<String> JVM_OPTIONS =
      List.of(
          "--enable-native-access=ALL-UNNAMED",
          "--sun-misc-unsafe-memory-access=allow",
          "--add-exports=java.base/jdk.internal.module=ALL-UNNAMED");

  @TempDir Path directory;

  /// Trains from the model file `args[0]`, and then tries to overwrite that file.
  public static void main(String[] args) {
    Request request =
        SmallRequests.createRequest("cfvi", "iterations=1 fit.rate=1e-6")
            .withSetting("start_from=" + args[0]);
    Run run = new Trainer(Tasks.load("sos")).train(request);
    System.out.println(run.record().status());
    try {
      ModelFile.save(run.model().orElseThrow(), Path.of(args[0]));
    } catch (LearningFailure failure) {
      System.out.println(failure.getCode());
      System.out.println(failure.getMessage());
    }
  }

  @ParameterizedTest
  @CsvSource({
    ".*-PLATFORM.jar, java.lang.UnsatisfiedLinkError",
    "(deeplearning4j|nd4j|javacpp|openblas).*, java.lang.ClassNotFoundException: org.nd4j"
  })
  void loadsAndTrainsWithoutLibraryAndReportsRootCauseOnSave(
      String removedJars, String expectedCause) throws Exception {
    Path file = directory.resolve("initial.ctrl");
    ModelFile.save(
        new Trainer(Tasks.load("sos"))
            .train(SmallRequests.createRequest("cfvi", ""))
            .model()
            .orElseThrow(),
        file);
    byte[] originalContent = Files.readAllBytes(file);
    String platform = Loader.getPlatform();
    String pattern = removedJars.replace("PLATFORM", platform);
    List<String> lines =
        ChildJvm.runMain(getClass(), JVM_OPTIONS, name -> !name.matches(pattern), file.toString());
    assertEquals(3, lines.size(), lines.toString());
    assertEquals(List.of("ok", Dl4jError.LIBRARY_NOT_LOADED.name()), lines.subList(0, 2));
    assertTrue(lines.getLast().contains(platform), lines.getLast());
    assertTrue(lines.getLast().contains(expectedCause), lines.getLast());
    assertArrayEquals(originalContent, Files.readAllBytes(file));
  }

  @ParameterizedTest
  @CsvSource({"linux-x86_64, LIBRARY_NOT_LOADED", "windows-arm64, UNSUPPORTED_PLATFORM"})
  void distinguishesUnsupportedPlatformFromLoadFailure(String platform, Dl4jError expectedCode) {
    var failure =
        new ExceptionInInitializerError(
            new RuntimeException("wrapper", new UnsatisfiedLinkError("libgomp.so.1:\nnot found")));
    ErrorDetail error = Nd4jLoader.describeFailure(platform, failure);
    assertEquals(expectedCode, error.code());
    assertEquals(platform, error.getField("platform"));
    assertEquals(
        "java.lang.UnsatisfiedLinkError: libgomp.so.1: not found", error.getField("rootCause"));
  }
}
