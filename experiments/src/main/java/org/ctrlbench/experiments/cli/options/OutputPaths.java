package org.ctrlbench.experiments.cli.options;

import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;

/// Selects default output paths, which never replace an existing file.

public final class OutputPaths {
  private OutputPaths() {}

  /// Returns the first of `STEM`, `STEM-2`, `STEM-3`, … that does not exist in `directory`.
  public static Path findUnusedPath(Path directory, String stem, String extension) {
    return findUnusedPath(directory, stem, '-', extension);
  }

  /// Returns the first unused path, with `separator` between the stem and the number.
  public static Path findUnusedPath(Path directory, String stem, char separator, String extension) {
    Path path = directory.resolve(stem + extension);
    for (int suffix = 2; Files.exists(path, LinkOption.NOFOLLOW_LINKS); suffix++) {
      path = directory.resolve(stem + separator + suffix + extension);
    }
    return path;
  }
}
