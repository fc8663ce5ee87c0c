package org.ctrlbench.models.store;

import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileVisitOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import java.util.zip.CRC32;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.ctrlbench.models.method.Methods;
import org.ctrlbench.numerics.Internal;

/// Digests of the code that determines a run's result: every CtrlBench module, the libraries that
/// compute and store results, and the plug-in that provides the run's method.
///
/// A digest depends on the content of class path entries, and not on their names, order or
/// timestamps, so a local run and a Spark run of one build have equal trial keys.
@Internal
public final class CodeFingerprint {
  /// A class path entry is digested if it contains one of these package directories. The entries of
  /// ND4J's native libraries contain none, so that keys are equal on all platforms.
  static final List<String> DIGESTED_PACKAGES =
      List.of(
          "org/ctrlbench",
          "org/deeplearning4j/nn",
          "org/ejml",
          "org/hipparchus",
          "org/nd4j/linalg/api",
          "org/tomlj",
          "tools/jackson");

  /// Only the class path of a Spark run has this package, which computes no result.
  private static final String CLUSTER_PACKAGE = "org/ctrlbench/cluster";

  private static final Map<Path, String> ENTRY_DIGESTS = new ConcurrentHashMap<>();

  private static final String PRODUCT_DIGEST =
      Digests.digestJson(
          List.of(
              digestClassPath(CodeFingerprint.class.getClassLoader()),
              // Covers a repackaged jar that has no directory entries.
              digestCodeSource(CodeFingerprint.class)));

  private CodeFingerprint() {}

  /// Returns the digest of CtrlBench's modules and their libraries.
  public static String getProductDigest() {
    return PRODUCT_DIGEST;
  }

  /// Digests the product and the jars that provide `methodNames`. Changing a plug-in therefore
  /// invalidates the results of its own methods only.
  public static String digestMethodCode(List<String> methodNames) {
    Stream<String> methodDigests =
        methodNames.stream().map(name -> digestCodeSource(Methods.named(name).getClass()));
    return Digests.digestJson(Stream.concat(Stream.of(PRODUCT_DIGEST), methodDigests).toList());
  }

  static String digestClassPath(ClassLoader loader) {
    var entries = new HashSet<Path>();
    DIGESTED_PACKAGES.forEach(name -> entries.addAll(findClassPathEntries(loader, name)));
    entries.removeAll(findClassPathEntries(loader, CLUSTER_PACKAGE));
    return Digests.digestJson(
        entries.stream().map(CodeFingerprint::getEntryDigest).distinct().sorted().toList());
  }

  /// Finds the jars and class directories that contain `packageDirectory`.
  static Set<Path> findClassPathEntries(ClassLoader loader, String packageDirectory) {
    try {
      // Spark loads submitted jars child-first: its own copies in the parent loader do not run.
      List<URL> urls =
          loader instanceof URLClassLoader childLoader
              ? Collections.list(childLoader.findResources(packageDirectory))
              : List.of();
      var entries = new HashSet<Path>();
      for (URL url : urls.isEmpty() ? loader.resources(packageDirectory).toList() : urls) {
        if (url.getProtocol().equals("jar")) {
          toPath(((JarURLConnection) url.openConnection()).getJarFileURL()).ifPresent(entries::add);
        } else {
          String parents = packageDirectory.replaceAll("[^/]+", "..");
          toPath(url).map(path -> path.resolve(parents).normalize()).ifPresent(entries::add);
        }
      }
      return entries;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String digestCodeSource(Class<?> type) {
    return Optional.ofNullable(type.getProtectionDomain().getCodeSource())
        .map(CodeSource::getLocation)
        .flatMap(CodeFingerprint::toPath)
        .map(CodeFingerprint::getEntryDigest)
        .orElse("");
  }

  private static Optional<Path> toPath(URL url) {
    try {
      return url.getProtocol().equals("file")
          ? Optional.of(Path.of(url.toURI()))
          : Optional.empty();
    } catch (URISyntaxException _) {
      // A URL from File.toURL is not percent-encoded.
      return Optional.of(Path.of(url.getPath()));
    }
  }

  private static String getEntryDigest(Path entry) {
    return ENTRY_DIGESTS.computeIfAbsent(entry, CodeFingerprint::digestEntry);
  }

  /// Digests the CRC-32 of every file in a jar or class directory. A jar lists them in its central
  /// directory, so its content is neither read nor inflated.
  private static String digestEntry(Path entry) {
    var checksums = new ByteArrayOutputStream();
    try (var output = new DataOutputStream(checksums)) {
      if (Files.isDirectory(entry)) {
        try (Stream<Path> files = Files.walk(entry, FileVisitOption.FOLLOW_LINKS)) {
          for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
            var checksum = new CRC32();
            checksum.update(Files.readAllBytes(file));
            output.writeInt((int) checksum.getValue());
          }
        }
      } else {
        try (var jar = new ZipFile(entry.toFile())) {
          for (ZipEntry file : Collections.list(jar.entries())) {
            output.writeInt((int) file.getCrc());
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Digests.digestBytes(checksums.toByteArray());
  }
}
