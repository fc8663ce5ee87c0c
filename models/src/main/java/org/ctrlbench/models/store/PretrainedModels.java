package org.ctrlbench.models.store;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.ctrlbench.numerics.Internal;

/// The trained networks in `models/pretrained`, under the directory that the system property
/// `ctrlbench.root` names.
@Internal
public final class PretrainedModels {
  private PretrainedModels() {}

  /// Returns the model names, such as `hsv-cfvi`, in sorted order.
  public static List<String> listNames() {
    return Arrays.stream(Objects.requireNonNullElse(getDirectory().toFile().list(), new String[0]))
        .filter(file -> file.endsWith(ModelFile.EXTENSION))
        .map(file -> file.substring(0, file.length() - ModelFile.EXTENSION.length()))
        .sorted()
        .toList();
  }

  /// Returns the path of a file in the same directory, such as a run record or the training study.
  public static Path getFile(String name) {
    return getDirectory().resolve(name);
  }

  /// Returns the file of the pretrained model called `nameOrFile`, unless `nameOrFile` is an
  /// existing file or no model has that name.
  public static Path resolveModel(Path nameOrFile) {
    return !Files.isRegularFile(nameOrFile) && listNames().contains(nameOrFile.toString())
        ? getFile(nameOrFile + ModelFile.EXTENSION)
        : nameOrFile;
  }

  private static Path getDirectory() {
    return Path.of(System.getProperty("ctrlbench.root", ""), "models", "pretrained");
  }
}
