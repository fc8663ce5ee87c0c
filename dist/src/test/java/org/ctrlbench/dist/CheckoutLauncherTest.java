package org.ctrlbench.dist;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// The version checks, staleness check and build lock of `./ctrl`, in a mock checkout with mock
/// build tools.
class CheckoutLauncherTest {
  private static final String SETUP_SCRIPT =
      """
      set -e
      mkdir -p tools/bin dist/src/main/bin && cp "$SOURCE_ROOT/ctrl" . && touch builds
      echo 'echo launched' > dist/src/main/bin/ctrl
      cat > tools/bin/java <<'END'
      #!/bin/sh
      echo "openjdk version \\"${MOCK_JAVA_VERSION:-25.0.3}\\" 2026-04-21" >&2
      END
      cat > tools/bin/mvn <<'END'
      #!/bin/sh
      if [ "$2" = --version ]; then echo "Apache Maven ${MOCK_MAVEN_VERSION:-3.10.3} (4234abd)"; exit; fi
      echo build >> builds
      eval "${MOCK_BUILD_STEP:-}"
      mkdir -p experiments/target/lib && touch experiments/target/ctrlbench-experiments-1.jar
      END
      # One poll of the lock takes 10 ms instead of 1 s.
      cat > tools/bin/sleep <<END
      #!/bin/sh
      exec $(command -v sleep) 0.01
      END
      cp tools/bin/java tools/bin/javac && chmod +x tools/bin/*
      """;

  @TempDir Path directory;
  private ShellRunner shell;

  @BeforeEach
  void createCheckout() {
    shell = new ShellRunner(directory);
    shell.readOutput(SETUP_SCRIPT);
  }

  @ParameterizedTest
  @CsvSource({
    "MOCK_JAVA_VERSION, 1.8.0_452, version 25",
    "MOCK_JAVA_VERSION, 24.0.2, version 25",
    "MOCK_MAVEN_VERSION, 3.9.11, Maven 3.10"
  })
  void reportsActualAndRequiredVersionOfOlderTool(String variable, String actual, String required)
      throws IOException {
    ShellRunner.Result result = runScript(variable + "=" + actual + " ./ctrl");
    assertEquals(2, result.exitStatus());
    assertTrue(result.stderr().contains(actual) && result.stderr().contains(required));
    assertEquals(0, countBuilds());
  }

  @Test
  void acceptsNewerTools() {
    assertEquals(
        "launched\n", runScript("MOCK_JAVA_VERSION=26 MOCK_MAVEN_VERSION=4.0.0 ./ctrl").stdout());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"numerics", "envs", "models", "adp", "ipa", "fvi", "export", "experiments"})
  void rebuildsOnlyWhenModuleSourceIsNewer(String module) throws IOException {
    runScript("./ctrl && ./ctrl");
    assertEquals(1, countBuilds());
    runScript("mkdir -p %1$s/src/main && touch -t 209901010000 %1$s/src/main".formatted(module));
    runScript("./ctrl");
    assertEquals(2, countBuilds());
  }

  @Test
  void buildsOnceForConcurrentCommandsWhenBuildOutlastsLease() throws IOException {
    ShellRunner.Result result =
        runScript(
            """
            export MOCK_BUILD_STEP='for _ in $(seq 200); do sleep 1; done'
            ./ctrl & ./ctrl & ./ctrl & wait
            """);
    assertEquals("launched\n".repeat(3), result.stdout(), result.stderr());
    assertEquals(1, countBuilds());
    assertFalse(Files.exists(directory.resolve("target/build.lock")));
  }

  @Test
  void waitsWhileHolderOnAnotherNodeRenewsLease() throws IOException {
    // No process of this node has the holder's id. A rename fails if the lease was removed.
    ShellRunner.Result result =
        runScript(
            """
            set -e
            lease=target/build.lock/node7-99999999-1
            mkdir -p target/build.lock && touch $lease.0
            ./ctrl &
            for counter in {0..199}; do sleep 1; mv $lease.$counter $lease.$((counter + 1)); done
            test ! -s builds
            rm -r target/build.lock
            wait
            """);
    assertEquals(0, result.exitStatus(), result.stderr());
    assertEquals(1, countBuilds());
  }

  @ParameterizedTest
  @ValueSource(strings = {"touch target/build.lock/node7-1-1.42", "true"})
  void takesOverLeaseThatIsNotRenewed(String createLease) throws IOException {
    // Process 1 exists on every node, which says nothing about the holder.
    ShellRunner.Result result =
        runScript("mkdir -p target/build.lock && %s; ./ctrl & ./ctrl; wait".formatted(createLease));
    assertEquals("launched\n".repeat(2), result.stdout(), result.stderr());
    assertEquals(1, countBuilds());
  }

  @Test
  void letsOtherUsersRemoveExpiredLease() {
    runScript("umask 077; MOCK_BUILD_STEP='ls -ld target/build.lock > mode' ./ctrl");
    assertEquals("drwxrwxrwx", shell.readOutput("head -c 10 mode"));
  }

  @Test
  void releasesLockWhenBuildFails() {
    assertEquals(2, runScript("MOCK_BUILD_STEP='exit 1' ./ctrl").exitStatus());
    assertFalse(Files.exists(directory.resolve("target/build.lock")));
  }

  private ShellRunner.Result runScript(String script) {
    return shell.runCommand("export JAVA_HOME=$PWD/tools PATH=$PWD/tools/bin:$PATH\n" + script);
  }

  private int countBuilds() throws IOException {
    return Files.readAllLines(directory.resolve("builds")).size();
  }
}
