package org.ctrlbench.fvi;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/// Runs a test's main method in a new JVM, to control its options and class path.
public final class ChildJvm {
  private ChildJvm() {}

  /// Returns the lines of standard output and standard error, and asserts exit status 0.
  public static List<String> runMain(
      Class<?> mainClass,
      List<String> jvmOptions,
      Predicate<String> classPathFilter,
      String... args)
      throws IOException, InterruptedException {
    String classPath =
        Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator))
            .filter(entry -> classPathFilter.test(new File(entry).getName()))
            .collect(Collectors.joining(File.pathSeparator));
    var command =
        new ArrayList<>(
            List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
    command.addAll(jvmOptions);
    command.addAll(List.of("-cp", classPath, mainClass.getName()));
    command.addAll(List.of(args));
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    List<String> lines = process.inputReader().readAllLines();
    assertEquals(0, process.waitFor(), () -> String.join("\n", lines));
    return lines;
  }
}
