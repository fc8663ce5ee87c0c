package org.ctrlbench.dist;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// The decisions of `bin/ctrl`, observed through a mock `java` that behaves like a shim: the file
/// stays the same while the JVM behind it changes. [ArchiveTest] covers the real JVM.
class LauncherTest {
  private static final String MOCK_JAVA =
      """
      #!/usr/bin/env bash
      if [ "$1" = -Xinternalversion ]; then
        echo "OpenJDK 64-Bit Server VM ($MOCK_VERSION) for linux-amd64 JRE ($MOCK_VERSION), built on"
        exit
      fi
      for option in "$@"; do
        if [[ $option == -XX:AOTCacheOutput=* ]]; then
          echo "$*" >> training-runs
          [ -z "${MOCK_TRAINING_FAILS:-}" ] && echo cache > "${option#*=}"
          exit
        fi
      done
      printf '%s\\n' "$@"
      """;

  @TempDir Path directory;
  private ShellRunner shell;

  @BeforeEach
  void createInstallation() throws IOException {
    shell = new ShellRunner(directory);
    Files.writeString(directory.resolve("java"), MOCK_JAVA);
    shell.readOutput(
        """
        mkdir -p app/lib jdk/bin && touch app/lib/a.jar training-runs
        cp -R "$SOURCE_ROOT/dist/src/main/bin" app && chmod +x java && mv java jdk/bin
        """);
  }

  @ParameterizedTest
  @ValueSource(strings = {"1.8.0_452-b09", "17.0.15+6", "24.0.2+12"})
  void rejectsOlderJavaBehindShimAfterCacheExists(String version) {
    findCacheOption("");
    ShellRunner.Result result = shell.runCommand(formatCommand("MOCK_VERSION=" + version));
    assertEquals(2, result.exitStatus());
    assertTrue(result.stderr().contains(version) && result.stderr().contains("Java 25"));
  }

  @Test
  void createsOneCachePerJvmBuildBehindShim() throws IOException {
    String cacheOption = findCacheOption("");
    assertNotEquals(cacheOption, findCacheOption("MOCK_VERSION=25.0.4+1"));
    assertEquals(cacheOption, findCacheOption(""));
    assertEquals(2, readTrainingRuns().size());
  }

  @ParameterizedTest
  @ValueSource(strings = {"lib/a.jar", "bin/jvm.options"})
  void createsNewCacheWhenInstalledFileChanges(String file) {
    String cacheOption = findCacheOption("");
    shell.readOutput("echo >> app/" + file);
    assertNotEquals(cacheOption, findCacheOption(""));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"CTRL_JAVA_OPTS", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"})
  void trainsWithOptionsThatWouldInvalidateDefaultCache(String variable) throws IOException {
    assertNotEquals(findCacheOption(""), findCacheOption(variable + "='-Dkey=value -Xmx40g'"));
    String trainingRun = readTrainingRuns().getLast();
    assertTrue(trainingRun.contains(" -Xmx40g ") && !trainingRun.contains("-Dkey"), trainingRun);
  }

  @Test
  void sharesCacheAcrossPropertiesLoggingAndPlugins() {
    assertEquals(
        findCacheOption(""), findCacheOption("CTRL_JAVA_OPTS='-Dkey=1 -Xlog:gc' CTRL_PLUGINS=jdk"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"-javaagent:profiler.jar", "-Xshare:off", "-XX:AOTMode=off"})
  void omitsCacheWithAgentOrArchiveOption(String option) throws IOException {
    String arguments = shell.readOutput(formatCommand("CTRL_JAVA_OPTS=" + option));
    assertTrue(arguments.contains(option));
    assertFalse(arguments.contains("-XX:AOTCache"));
    assertEquals(List.of(), readTrainingRuns());
  }

  @Test
  void retriesFailedTrainingRunOnlyAfterOneDay() throws IOException {
    assertFalse(shell.readOutput(formatCommand("MOCK_TRAINING_FAILS=1")).contains("-XX:AOTCache"));
    assertFalse(shell.readOutput(formatCommand("")).contains("-XX:AOTCache"));
    assertEquals(1, readTrainingRuns().size());
    shell.readOutput("touch -t 202001010000 cache/*");
    findCacheOption("");
    assertEquals(2, readTrainingRuns().size());
  }

  @Test
  void trainsOnceForConcurrentCommands() throws IOException {
    shell.readOutput("for _ in {1..8}; do %s & done; wait".formatted(formatCommand("")));
    assertEquals(1, readTrainingRuns().size());
  }

  private static String formatCommand(String variables) {
    return "env JAVA_HOME=jdk CTRL_CACHE=cache MOCK_VERSION=25.0.3+9 %s bash app/bin/ctrl list"
        .formatted(variables);
  }

  private String findCacheOption(String variables) {
    return shell
        .readOutput(formatCommand(variables))
        .lines()
        .filter(argument -> argument.startsWith("-XX:AOTCache="))
        .findFirst()
        .orElseThrow();
  }

  private List<String> readTrainingRuns() throws IOException {
    return Files.readAllLines(directory.resolve("training-runs"));
  }
}
