package org.ctrlbench.envs.toml;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.CommonError;
import org.ctrlbench.envs.ErrorLocation;
import org.tomlj.Toml;
import org.tomlj.TomlParseError;
import org.tomlj.TomlParseResult;

/// The text of a TOML file.
///
/// @param label the file name that error messages show
public record TomlSource(String label, String text) {
  private static final int MAX_BYTE_COUNT = 1_000_000;

  /// Removes a byte-order mark, and normalizes line endings and the no-break spaces of pasted text.
  public TomlSource {
    text = text.replaceFirst("^\ufeff", "").replaceAll("\r\n?", "\n").replace('\u00a0', ' ');
  }

  /// Reads a UTF-8 file of at most 1 MB.
  public static TomlSource readFile(Path file) {
    return BadInputException.at(
        ErrorLocation.ofFile(file), () -> new TomlSource(file.toString(), readText(file)));
  }

  /// Reads the class-path resource `name`, relative to the package of `owner`.
  public static TomlSource readResource(Class<?> owner, String name) {
    try (InputStream in = Objects.requireNonNull(owner.getResourceAsStream(name), name)) {
      return new TomlSource(name, new String(in.readAllBytes(), StandardCharsets.UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /// Returns the file name without `.toml`, which names the task, study or controller in it.
  public static String getBaseName(Path file) {
    return String.valueOf(file.getFileName()).replaceFirst("(?i)\\.toml$", "");
  }

  /// Parses the text and returns its root table.
  public TomlNode parseDocument() {
    NestingValidator.requireShallowNesting(this);
    TomlParseResult result = BadInputException.at(ErrorLocation.ofFile(label), this::runParser);
    if (result.hasErrors()) {
      TomlParseError error = result.errors().getFirst();
      int line = error.position().line();
      String lineText = text.lines().skip(line - 1L).findFirst().orElse("").strip();
      throw new BadInputException(
              TomlError.SYNTAX_ERROR, error.getMessage(), lineText, suggestCorrection(lineText))
          .withLocation(ErrorLocation.ofPosition(label, line, error.position().column()));
    }
    return new TomlNode(this, "", result, 1, 1);
  }

  /// Returns the root table, or empty if the text is not valid TOML.
  public Optional<TomlNode> tryParseDocument() {
    try {
      return Optional.of(parseDocument());
    } catch (BadInputException _) {
      return Optional.empty();
    }
  }

  /// Converts a 1-based line and column to an offset in the text.
  int toOffset(int line, int column) {
    int offset = 0;
    for (int k = 1; k < line; k++) {
      offset = text.indexOf('\n', offset) + 1;
    }
    return offset + column - 1;
  }

  /// Converts an offset in the text to a line and column.
  ErrorLocation toLocation(int offset) {
    String prefix = text.substring(0, Math.min(offset, text.length()));
    int line = 1 + (int) prefix.chars().filter(c -> c == '\n').count();
    return ErrorLocation.ofPosition(label, line, prefix.length() - prefix.lastIndexOf('\n'));
  }

  private static String readText(Path file) {
    try {
      // This also excludes pipes and devices, whose size is unknown.
      if (!Files.isRegularFile(file)) {
        throw new NoSuchFileException(file.toString());
      }
      if (Files.size(file) > MAX_BYTE_COUNT) {
        throw new BadInputException(TomlError.FILE_TOO_LARGE);
      }
      return Files.readString(file);
    } catch (NoSuchFileException e) {
      throw new BadInputException(CommonError.FILE_NOT_FOUND).withCause(e);
    } catch (CharacterCodingException e) {
      throw new BadInputException(TomlError.NOT_UTF8).withCause(e);
    } catch (IOException e) {
      // The message alone is often just the path; the exception's type is the reason.
      throw new BadInputException(CommonError.FILE_UNREADABLE, e.toString()).withCause(e);
    }
  }

  private TomlParseResult runParser() {
    if (text.length() > MAX_BYTE_COUNT) {
      throw new BadInputException(TomlError.FILE_TOO_LARGE);
    }
    // ASCII text in UTF-16 is valid UTF-8, with a NUL for every other byte.
    if (text.indexOf('\0') >= 0) {
      throw new BadInputException(TomlError.NOT_UTF8);
    }
    try {
      return Toml.parse(text);
    } catch (StackOverflowError | RuntimeException e) {
      throw new BadInputException(TomlError.PARSER_FAILED).withCause(e);
    }
  }

  /// Returns a sentence with a leading space for a recognized mistake in `line`, or else "".
  private static String suggestCorrection(String line) {
    if (line.contains("\u201c") || line.contains("\u201d")) {
      return " Use straight quotes.";
    }
    if (!line.contains("=") && !line.startsWith("[")) {
      return " A line is `key = value`; a title or a comment starts with #.";
    }
    if (line.matches("[^\\[{\"]*=\\s*-?\\d+,\\d.*")) {
      return " Use a point as the decimal separator.";
    }
    if (line.matches("[^\"#]*(\\d\\.(\\D|$)|[^\\d]\\.\\d).*")) {
      return " Write a digit on both sides of a decimal point, as in 0.5.";
    }
    if (line.matches("[^\"#]*\\[[^\"#]*(;|\\d\\s+-?\\d).*")) {
      return " Separate entries with commas; a matrix is a list of rows, as in [[1, 0], [0, 1]].";
    }
    return line.contains("\"") || line.startsWith("[") ? "" : " Put an expression in quotes.";
  }
}
