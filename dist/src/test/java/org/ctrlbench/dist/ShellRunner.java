package org.ctrlbench.dist;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/// Runs Bash commands in a working directory.
///
/// @param variables environment variables to set, beside `JAVA_HOME` and `SOURCE_ROOT`
record ShellRunner(Path workingDirectory, Map<String, String> variables) {
  static final Path SOURCE_ROOT = Path.of(System.getProperty("ctrlbench.root"));

  private static final Duration TIMEOUT = Duration.ofMinutes(10);

  record Result(int exitStatus, String stdout, String stderr) {}

  ShellRunner(Path workingDirectory) {
    this(workingDirectory, Map.of());
  }

  /// Returns the standard output of a command that must exit with status 0.
  String readOutput(String command) {
    Result result = runCommand(command);
    assertEquals(0, result.exitStatus, command + "\n" + result.stdout + result.stderr);
    return result.stdout;
  }

  Result runCommand(String command) {
    try {
      Path stdoutFile = Files.createTempFile("ctrlbench", ".stdout");
      Path stderrFile = Files.createTempFile("ctrlbench", ".stderr");
      var builder =
          new ProcessBuilder("bash", "-c", command)
              .directory(workingDirectory.toFile())
              .redirectOutput(stdoutFile.toFile())
              .redirectError(stderrFile.toFile());
      Map<String, String> environment = builder.environment();
      environment.keySet().removeIf(name -> name.matches("CTRL_.*|.*JAVA(_TOOL)?_OPTIONS"));
      environment.put("JAVA_HOME", System.getProperty("java.home"));
      environment.put("SOURCE_ROOT", SOURCE_ROOT.toString());
      environment.putAll(variables);
      Process process = builder.start();
      try {
        assertTrue(process.waitFor(TIMEOUT), "Timed out: " + command);
        return new Result(
            process.exitValue(), Files.readString(stdoutFile), Files.readString(stderrFile));
      } finally {
        process.descendants().forEach(ProcessHandle::destroyForcibly);
        process.destroyForcibly();
        Files.delete(stdoutFile);
        Files.delete(stderrFile);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }
}
