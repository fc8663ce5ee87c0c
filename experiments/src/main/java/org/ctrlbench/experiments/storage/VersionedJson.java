package org.ctrlbench.experiments.storage;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Predicate;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.CommonError;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.models.Json;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/// Reads the JSON files of an output directory, each of which has a `format_version`. A missing or
/// corrupt file is an empty result and not an error, because the study can produce it again.
final class VersionedJson {
  private VersionedJson() {}

  /// Reads `file` as a `type`.
  ///
  /// @throws BadInputException if its format version is later than `latestVersion`
  static <T> Optional<T> readValue(Path file, Class<T> type, int latestVersion) {
    return readValue(file, type, latestVersion, _ -> true);
  }

  /// Reads `file` as a `type`, if its text passes `integrityCheck`. The format version is checked
  /// first, so that a file of a later release is reported and never replaced as corrupt.
  static <T> Optional<T> readValue(
      Path file, Class<T> type, int latestVersion, Predicate<String> integrityCheck) {
    try {
      String text = Files.readString(file);
      JsonNode tree = Json.parse(text);
      int version = tree.path("format_version").asInt(0);
      if (version > latestVersion) {
        throw new BadInputException(CommonError.UNSUPPORTED_FORMAT_VERSION, version, latestVersion)
            .withLocation(ErrorLocation.ofFile(file));
      }
      return version >= 1 && integrityCheck.test(text)
          ? Optional.of(Json.MAPPER.treeToValue(tree, type))
          : Optional.empty();
    } catch (IOException | JacksonException _) {
      return Optional.empty();
    }
  }

  /// Reads `file` as a tree, whatever its format version.
  static Optional<JsonNode> readTree(Path file) {
    try {
      return Optional.of(Json.parse(Files.readString(file)));
    } catch (IOException | JacksonException _) {
      return Optional.empty();
    }
  }
}
