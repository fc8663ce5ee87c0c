package org.ctrlbench.envs.toml;

import java.util.ArrayDeque;
import org.ctrlbench.envs.BadInputException;

/// Rejects deeply nested lists, inline tables and dotted keys in one linear scan. The parser's time
/// and stack grow faster than linearly with the depth.
final class NestingValidator {
  static final int MAX_DEPTH = 32;

  private NestingValidator() {}

  /// Throws a [BadInputException] at the first bracket or dot of `source` that exceeds `MAX_DEPTH`.
  static void requireShallowNesting(TomlSource source) {
    String text = source.text();
    var expectedClosers = new ArrayDeque<Character>();
    int keyPartCount = 1;
    for (int offset = 0; offset < text.length(); offset++) {
      char character = text.charAt(offset);
      switch (character) {
        case '#' -> offset = findLineEnd(text, offset) - 1;
        case '"', '\'' -> offset = findStringEnd(text, offset) - 1;
        case '[', '{' -> expectedClosers.push(character == '[' ? ']' : '}');
        case ']', '}' -> {
          if (!expectedClosers.isEmpty() && expectedClosers.peek() == character) {
            expectedClosers.pop();
          }
        }
        // A number has one dot, and a row of dots is a syntax error that the parser reports.
        case '.' -> keyPartCount += offset > 0 && text.charAt(offset - 1) == '.' ? 0 : 1;
        case '=', ',', ';', '\n' -> keyPartCount = 1;
        default -> {}
      }
      if (Math.max(expectedClosers.size(), keyPartCount) > MAX_DEPTH) {
        throw new BadInputException(TomlError.NESTED_TOO_DEEPLY, MAX_DEPTH)
            .withLocation(source.toLocation(offset));
      }
    }
  }

  private static int findLineEnd(String text, int offset) {
    int end = text.indexOf('\n', offset);
    return end < 0 ? text.length() : end;
  }

  /// Returns the offset after the string that opens at `start`. An unterminated single-line string
  /// ends with its line.
  private static int findStringEnd(String text, int start) {
    char quote = text.charAt(start);
    String tripleQuote = String.valueOf(quote).repeat(3);
    boolean isMultiline = text.startsWith(tripleQuote, start);
    int offset = start + (isMultiline ? 3 : 1);
    while (offset < text.length()) {
      char character = text.charAt(offset);
      if (!isMultiline && (character == quote || character == '\n')) {
        return character == quote ? offset + 1 : offset;
      }
      // Of up to five quotes, the last three are the delimiter.
      if (isMultiline
          && text.startsWith(tripleQuote, offset)
          && !text.startsWith(tripleQuote, offset + 1)) {
        return offset + 3;
      }
      offset += character == '\\' && quote == '"' ? 2 : 1;
    }
    return text.length();
  }
}
