package org.ctrlbench.models.store;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CodeFingerprintTest {
  @TempDir Path directory;
  private int jarCount;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "org/ctrlbench/experiments",
        "org/ctrlbench/numerics",
        "org/ctrlbench/futuremodule",
        "org/hipparchus/ode",
        "org/ejml/dense"
      })
  void changesDigestWhenModuleOrLibraryChanges(String packageDirectory) throws IOException {
    URL models = createJar("org/ctrlbench/models", "1");
    assertNotEquals(
        digestClassPath(models, createJar(packageDirectory, "1")),
        digestClassPath(models, createJar(packageDirectory, "2")));
  }

  @Test
  void changesDigestWhenClassDirectoryChanges() throws IOException {
    assertEquals(
        digestClassPath(createClassDirectory("a", "1")),
        digestClassPath(createClassDirectory("b", "1")));
    assertNotEquals(
        digestClassPath(createClassDirectory("c", "1")),
        digestClassPath(createClassDirectory("d", "2")));
  }

  @Test
  void computesEqualDigestsForLocalAndSparkClassPaths() throws IOException {
    String expected =
        digestClassPath(createJar("org/ctrlbench/models", "1"), createJar("tools/jackson", "1"));
    URL[] sparkJars = {createJar("tools/jackson", "2"), createJar("org/apache/spark", "1")};
    // Other file names, timestamps and order, and the cluster module in addition.
    URL[] submittedJars = {
      createJar("org/ctrlbench/cluster", "1"),
      createJar("tools/jackson", "1"),
      createJar("org/ctrlbench/models", "1")
    };
    try (var sparkLoader = new URLClassLoader(sparkJars, ClassLoader.getPlatformClassLoader());
        var loader = new URLClassLoader(submittedJars, sparkLoader)) {
      assertEquals(expected, CodeFingerprint.digestClassPath(loader));
    }
  }

  private static String digestClassPath(URL... entries) throws IOException {
    try (var loader = new URLClassLoader(entries, ClassLoader.getPlatformClassLoader())) {
      return CodeFingerprint.digestClassPath(loader);
    }
  }

  private URL createClassDirectory(String name, String version) throws IOException {
    Path root = directory.resolve(name);
    Path packageDirectory = Files.createDirectories(root.resolve("org/ctrlbench/models"));
    Files.writeString(packageDirectory.resolve("Code.class"), version);
    return root.toUri().toURL();
  }

  /// Creates a jar with one file, and with a name and a timestamp that no other jar has.
  private URL createJar(String packageDirectory, String version) throws IOException {
    jarCount++;
    Path file = directory.resolve("library %d.jar".formatted(jarCount));
    try (var jar = new ZipOutputStream(Files.newOutputStream(file))) {
      var prefix = new StringBuilder();
      for (String segment : packageDirectory.split("/", -1)) {
        jar.putNextEntry(new ZipEntry(prefix.append(segment).append('/').toString()));
      }
      var entry = new ZipEntry(prefix + "Code.class");
      entry.setTime(1_700_000_000_000L + 60_000L * jarCount);
      jar.putNextEntry(entry);
      jar.write((packageDirectory + version).getBytes(StandardCharsets.UTF_8));
    }
    return file.toUri().toURL();
  }
}
