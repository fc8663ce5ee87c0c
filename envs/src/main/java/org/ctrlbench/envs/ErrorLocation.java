package org.ctrlbench.envs;

import java.io.Serializable;
import java.nio.file.Path;

/// Where invalid input was found. An error has a list of locations, outermost first, and its
/// message starts with them: `plant.toml:12:19: dynamics.v: unknown name 'mas'.`
public sealed interface ErrorLocation extends Serializable {
  /// A position in a file or directory.
  ///
  /// @param line counted from 1, or 0 for the whole file
  /// @param column counted from 1, or 0 for the whole line
  record FileLocation(String file, int line, int column) implements ErrorLocation {}

  /// A setting key or a TOML key, such as `search.judges`.
  record KeyLocation(String key) implements ErrorLocation {}

  /// Any other enclosing item, such as a method or a trial.
  record ContextLocation(String description) implements ErrorLocation {}

  /// Returns the location of a whole file or directory.
  static ErrorLocation ofFile(Path file) {
    return ofFile(file.toString());
  }

  /// Returns the location of a whole file, given its display name.
  static ErrorLocation ofFile(String file) {
    return new FileLocation(file, 0, 0);
  }

  /// Returns the location of a line and column. Pass column 0 for the whole line.
  static ErrorLocation ofPosition(String file, int line, int column) {
    return new FileLocation(file, line, column);
  }

  /// Returns the location of a setting key or a TOML key.
  static ErrorLocation ofKey(String key) {
    return new KeyLocation(key);
  }

  /// Returns the location of any other enclosing item.
  static ErrorLocation ofContext(String description) {
    return new ContextLocation(description);
  }

  /// Returns the text that precedes the message, such as `file:line:column`.
  default String formatPrefix() {
    return switch (this) {
      case FileLocation(String file, int line, int column) ->
          file + (line > 0 ? ":" + line : "") + (column > 0 ? ":" + column : "");
      case KeyLocation(String key) -> MessageFormats.truncateText(key);
      case ContextLocation(String description) -> description;
    };
  }
}
