package org.ctrlbench.envs.toml;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ctrlbench.numerics.Internal;
import org.tomlj.Toml;
import org.tomlj.TomlArray;
import org.tomlj.TomlTable;

/// Changes entries of the top-level tables of a valid TOML document, and keeps all other text with
/// its comments. The name of a table is case-insensitive; a key is not.
@Internal
public final class TomlEditor {
  private final List<Statement> statements = new ArrayList<>();

  /// A table header, an entry, or a line with neither.
  ///
  /// @param table the path of the enclosing table; for a header, its own
  /// @param key empty unless it is an entry
  /// @param prefix the text before an entry's value; otherwise all but the comment
  /// @param suffix the white space and the comment after the value
  private record Statement(
      List<String> table, List<String> key, String prefix, String value, String suffix) {
    boolean isHeader() {
      return key.isEmpty() && !prefix.isBlank();
    }

    boolean belongsTo(String tableName) {
      return (isHeader() || !key.isEmpty())
          && Stream.concat(table.stream(), key.stream())
              .findFirst()
              .orElseThrow()
              .equalsIgnoreCase(tableName);
    }

    /// Returns whether this is `[name]`, or an entry with a simple key below it.
    boolean isPlain() {
      return table.size() == 1 && key.size() <= 1;
    }
  }

  /// Splits `source`, which must be valid, into statements.
  public TomlEditor(TomlSource source) {
    String text = source.text().stripTrailing() + "\n";
    List<String> table = List.of();
    for (int start = 0; start < text.length(); ) {
      int depth = 0;
      int equalsIndex = -1;
      int contentEnd = start;
      int index = start;
      for (; depth > 0 || text.charAt(index) != '\n'; index++) {
        char c = text.charAt(index);
        switch (c) {
          case '#' -> index = text.indexOf('\n', index) - 1;
          case '"', '\'' -> index = findStringEnd(text, index);
          case '[', '{' -> depth++;
          case ']', '}' -> depth--;
          case '=' -> equalsIndex = equalsIndex < 0 ? index : equalsIndex;
          default -> {}
        }
        contentEnd = c == '#' || Character.isWhitespace(c) ? contentEnd : index + 1;
      }
      String content = text.substring(start, contentEnd);
      String suffix = text.substring(contentEnd, index);
      if (equalsIndex >= 0) {
        String keyText = text.substring(start, equalsIndex);
        String value = text.substring(equalsIndex + 1, contentEnd).stripLeading();
        String prefix = content.substring(0, content.length() - value.length());
        statements.add(
            new Statement(table, Toml.parseDottedKey(keyText.strip()), prefix, value, suffix));
      } else {
        if (!content.isEmpty()) {
          table = Toml.parseDottedKey(content.strip().replaceAll("^\\[+|\\]+$", "").strip());
        }
        statements.add(new Statement(table, List.of(), content, "", suffix));
      }
      start = index + 1;
    }
  }

  /// Sets `key`, which needs no quotes, to the TOML text `value`. A missing entry or table is
  /// appended.
  public void setEntry(String tableName, String key, String value) {
    normalizeTable(tableName);
    for (int k = 0; k < statements.size(); k++) {
      Statement old = statements.get(k);
      if (old.belongsTo(tableName) && old.key().equals(List.of(key))) {
        statements.set(k, new Statement(old.table(), old.key(), old.prefix(), value, old.suffix()));
        return;
      }
    }
    if (statements.stream().noneMatch(statement -> statement.belongsTo(tableName))) {
      appendHeader(tableName);
    }
    int lastIndex =
        IntStream.range(0, statements.size())
            .filter(k -> statements.get(k).belongsTo(tableName))
            .max()
            .orElseThrow();
    statements.add(lastIndex + 1, createEntry(tableName, key, value));
  }

  /// Removes the entries of a table whose key passes `filter`.
  public void removeEntries(String tableName, Predicate<String> filter) {
    normalizeTable(tableName);
    statements.removeIf(statement ->
        statement.belongsTo(tableName)
            && !statement.isHeader()
            && filter.test(statement.key().getFirst()));
  }

  /// Removes a table with its subtables.
  public void removeTable(String tableName) {
    statements.removeIf(statement -> statement.belongsTo(tableName));
  }

  /// Returns the edited document.
  public String toText() {
    return statements.stream()
        .map(statement -> statement.prefix() + statement.value() + statement.suffix() + "\n")
        .collect(Collectors.joining());
  }

  /// Rewrites a table that is inline, or has dotted keys or subtables, as a header with one entry
  /// for each key. Only then can a key be edited alone.
  private void normalizeTable(String tableName) {
    if (statements.stream().allMatch(s -> s.isPlain() || !s.belongsTo(tableName))) {
      return;
    }
    TomlTable document = Toml.parse(toText());
    List<String> keys =
        new TomlSource("", toText())
            .parseDocument().getChild(tableName, "").getEntries().stream()
                .map(TomlNode.TomlEntry::name)
                .toList();
    String ownName =
        document.keySet().stream().filter(tableName::equalsIgnoreCase).findFirst().orElseThrow();
    removeTable(tableName);
    appendHeader(tableName);
    for (String key : keys) {
      statements.add(createEntry(tableName, key, formatValue(document.get(List.of(ownName, key)))));
    }
  }

  private void appendHeader(String tableName) {
    statements.add(new Statement(List.of(), List.of(), "", "", ""));
    statements.add(new Statement(List.of(tableName), List.of(), "[" + tableName + "]", "", ""));
  }

  private static Statement createEntry(String tableName, String key, String value) {
    return new Statement(List.of(tableName), List.of(key), formatKey(key) + " = ", value, "");
  }

  private static String formatKey(String key) {
    return Toml.joinKeyPath(List.of(key));
  }

  private static String formatValue(Object value) {
    return switch (value) {
      case TomlTable table ->
          joinItems(
              table.entrySet().stream(),
              entry -> formatKey(entry.getKey()) + " = " + formatValue(entry.getValue()),
              "{ ",
              " }");
      case TomlArray array -> joinItems(array.toList().stream(), TomlEditor::formatValue, "[", "]");
      case String text -> "\"" + Toml.tomlEscape(text) + "\"";
      default -> value.toString().replace("Infinity", "inf");
    };
  }

  private static <T> String joinItems(
      Stream<T> items, Function<T, String> formatter, String prefix, String suffix) {
    return items.map(formatter).collect(Collectors.joining(", ", prefix, suffix));
  }

  /// Returns the index of the last quote of the string that starts at `start`.
  private static int findStringEnd(String text, int start) {
    char quote = text.charAt(start);
    String triple = String.valueOf(quote).repeat(3);
    String delimiter = text.startsWith(triple, start) ? triple : String.valueOf(quote);
    int index = start + delimiter.length();
    while (!text.startsWith(delimiter, index)) {
      index += quote == '"' && text.charAt(index) == '\\' ? 2 : 1;
    }
    index += delimiter.length() - 1;
    // A multi-line string may end in one or two quotes of its own.
    while (delimiter.length() == 3 && text.charAt(index + 1) == quote) {
      index++;
    }
    return index;
  }
}
