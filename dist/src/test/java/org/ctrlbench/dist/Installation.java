package org.ctrlbench.dist;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/// The release archive, extracted once to a directory with a space in its name, and run through a
/// symbolic link.
final class Installation {
  static final String VERSION = System.getProperty("ctrlbench.version");

  private static final Path BUILD_DIRECTORY = ShellRunner.SOURCE_ROOT.resolve("dist/target");
  private static final Path HOME_DIRECTORY = BUILD_DIRECTORY.resolve("a home");

  static final Path ROOT = HOME_DIRECTORY.resolve("ctrlbench-" + VERSION);

  static {
    new ShellRunner(BUILD_DIRECTORY)
        .readOutput(
            """
            set -e
            rm -rf 'a home' && mkdir -p 'a home/bin' && cd 'a home'
            tar xzf ../ctrlbench-%1$s.tar.gz
            ln -s ../ctrlbench-%1$s/bin/ctrl bin/ctrl
            """
                .formatted(VERSION));
  }

  private Installation() {}

  /// Creates a shell with `ctrl` on its `PATH`, and the variables `INSTALLED` and `EXAMPLES`.
  static ShellRunner createShell(Path workingDirectory) {
    return new ShellRunner(
        workingDirectory,
        Map.of(
            "XDG_CACHE_HOME", HOME_DIRECTORY.resolve("cache").toString(),
            "INSTALLED", ROOT.toString(),
            "EXAMPLES", BUILD_DIRECTORY.resolve("examples").toString(),
            "PATH", HOME_DIRECTORY.resolve("bin") + File.pathSeparator + System.getenv("PATH")));
  }

  static String readFile(String relativePath) throws IOException {
    return Files.readString(ROOT.resolve(relativePath));
  }
}
