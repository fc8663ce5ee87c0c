package org.ctrlbench.envs.toml;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.CommonError;
import org.ctrlbench.envs.ErrorCode;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.envs.NameSuggester;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.ExprParser;
import org.ctrlbench.envs.expr.ExpressionException;
import org.jspecify.annotations.Nullable;
import org.tomlj.TomlArray;
import org.tomlj.TomlPosition;
import org.tomlj.TomlTable;

/// A value in a TOML file. An accessor for the wrong type throws a [BadInputException] with the
/// file, line, column and key. Keywords are case-insensitive; user-defined names are not.
public final class TomlNode {
  /// A decimal literal, after any white space and comments.
  private static final Pattern NUMBER_LITERAL =
      Pattern.compile("(?:\\s|#.*)*+([-+]?[\\d_]+(?:\\.[\\d_]+)?(?:[eE][-+]?\\d{1,3})?)");

  private final TomlSource source;
  private final String keyPath;
  private final Object value;
  private final int line;
  private final int column;

  /// One key of a table, with its value.
  public record TomlEntry(String name, TomlNode node) {}

  TomlNode(TomlSource source, String keyPath, Object value, int line, int column) {
    this.source = source;
    this.keyPath = keyPath;
    this.value = value;
    this.line = line;
    this.column = column;
  }

  /// Returns the file position and the key of this value; for the root table, only the file.
  public List<ErrorLocation> getLocations() {
    return keyPath.isEmpty()
        ? List.of(ErrorLocation.ofFile(source.label()))
        : List.of(
            ErrorLocation.ofPosition(source.label(), line, column), ErrorLocation.ofKey(keyPath));
  }

  /// Creates an error located at this value.
  public BadInputException createError(ErrorCode code, @Nullable Object... values) {
    return locateError(new BadInputException(code, values));
  }

  /// Returns a copy of `error` located at this value.
  public BadInputException locateError(BadInputException error) {
    return error.withLocations(getLocations());
  }

  /// Runs `action`, and locates any [BadInputException] that it throws at this value.
  public <T> T computeAt(Supplier<T> action) {
    return BadInputException.at(getLocations(), action);
  }

  /// Like [#computeAt], for an action without a result.
  public void runAt(Runnable action) {
    computeAt(() -> {
      action.run();
      return this;
    });
  }

  public boolean isTable() {
    return value instanceof TomlTable;
  }

  public boolean isList() {
    return value instanceof TomlArray;
  }

  public boolean isString() {
    return value instanceof String;
  }

  /// Returns whether this is TOML's `inf` or `-inf`.
  public boolean isInfinite() {
    return value instanceof Double number && number.isInfinite();
  }

  /// Returns a table's entries in file order.
  public List<TomlEntry> getEntries() {
    TomlTable table = asTable();
    var entries = new ArrayList<TomlEntry>();
    for (var entry : table.entrySet()) {
      String key = entry.getKey();
      TomlPosition position = table.inputPositionOf(List.of(key));
      String childPath = keyPath.isEmpty() ? key : keyPath + "." + key;
      TomlNode child =
          position == null
              ? new TomlNode(source, childPath, entry.getValue(), line, column)
              : new TomlNode(
                  source, childPath, entry.getValue(), position.line(), position.column());
      entries.add(new TomlEntry(key, child));
    }
    entries.sort(
        Comparator.<TomlEntry>comparingInt(entry -> entry.node().line)
            .thenComparingInt(entry -> entry.node().column));
    return entries;
  }

  /// Returns a table's entries, and rejects any whose key is not in `knownNames`.
  ///
  /// @param kind what a key denotes, such as "state"
  public List<TomlEntry> getEntries(String kind, Collection<String> knownNames) {
    List<TomlEntry> entries = getEntries();
    for (TomlEntry entry : entries) {
      if (!knownNames.contains(entry.name())) {
        throw entry
            .node()
            .locateError(NameSuggester.createUnknownNameError(kind, entry.name(), knownNames));
      }
    }
    return entries;
  }

  /// Rejects a file whose `format_version`, by default 1, is above `latestVersion`.
  public void requireFormatVersion(int latestVersion) {
    findChild("format_version").ifPresent(node -> node.requireSupportedVersion(latestVersion));
  }

  /// Rejects a table that has a key other than `keywords`.
  public void requireKnownKeys(String... keywords) {
    List<String> knownKeys = List.of(keywords);
    for (TomlEntry entry : getEntries()) {
      if (knownKeys.stream().noneMatch(entry.name()::equalsIgnoreCase)) {
        String kind = keyPath.isEmpty() && entry.node().isTable() ? "section" : "key";
        throw entry
            .node()
            .locateError(NameSuggester.createUnknownNameError(kind, entry.name(), knownKeys));
      }
    }
  }

  /// Returns the value of `keyword` in this table, if it is present.
  public Optional<TomlNode> findChild(String keyword) {
    List<TomlEntry> matches =
        getEntries().stream().filter(entry -> entry.name().equalsIgnoreCase(keyword)).toList();
    if (matches.size() > 1) {
      throw matches.get(1).node().createError(TomlError.DUPLICATE_KEY, keyword);
    }
    return matches.stream().findFirst().map(TomlEntry::node);
  }

  /// Returns the value of a required keyword. If it is missing, the error shows `example`.
  public TomlNode getChild(String keyword, String example) {
    return findChild(keyword)
        .orElseThrow(() ->
            keyPath.isEmpty()
                ? createError(TomlError.MISSING_SECTION, keyword, example)
                : createError(TomlError.MISSING_KEY, keyword, example));
  }

  /// Returns a list's items.
  public List<TomlNode> getItems() {
    if (!(value instanceof TomlArray array)) {
      throw createTypeError("a list, such as [1, 2]");
    }
    var items = new ArrayList<TomlNode>();
    for (int i = 0; i < array.size(); i++) {
      TomlPosition position = array.inputPositionOf(i);
      String itemPath = keyPath + "[" + (i + 1) + "]";
      items.add(new TomlNode(source, itemPath, array.get(i), position.line(), position.column()));
    }
    return items;
  }

  /// Returns a list's items, or this value alone if it is not a list.
  public List<TomlNode> getItemsOrSelf() {
    return isList() ? getItems() : List.of(this);
  }

  public String asString() {
    if (value instanceof String text) {
      return text;
    }
    throw createTypeError("a string in quotes");
  }

  public boolean asBoolean() {
    if (value instanceof Boolean flag) {
      return flag;
    }
    throw createTypeError("true or false");
  }

  /// Returns a numeric literal, which may be infinite, or the value of a constant expression.
  public double asDouble() {
    if (value instanceof Number number && !Double.isNaN(number.doubleValue())) {
      return number.doubleValue();
    }
    return ((Expr.Constant) parseExpression(List.of())).value();
  }

  /// Returns half a unit in the last digit of a number that appears to be rounded: one with a
  /// fraction and at least three significant digits or decimals, or an integer of at least five
  /// digits. Any other value, such as 2, 0.25 or an expression, is exact and gives 0.
  public double getRoundingError() {
    if (!(value instanceof Number)) {
      return 0;
    }
    Matcher matcher = NUMBER_LITERAL.matcher(source.text());
    if (!matcher.region(findValueOffset(), source.text().length()).lookingAt()) {
      return 0;
    }
    String literal = matcher.group(1).replace("_", "");
    var number = new BigDecimal(literal);
    int decimalCount = new BigDecimal(literal.split("[eE]", 2)[0]).scale();
    boolean isRounded = decimalCount >= 3 || number.precision() >= (decimalCount > 0 ? 3 : 5);
    // A zero in exponential notation, such as 0.000e+00, is exact.
    boolean isExactZero = number.signum() == 0 && literal.matches(".*[eE].*");
    return isRounded && !isExactZero ? number.ulp().doubleValue() / 2 : 0;
  }

  /// Parses a finite number, or an expression in quotes that may use `variableNames`.
  public Expr parseExpression(Collection<String> variableNames) {
    return switch (value) {
      case Number number when Double.isFinite(number.doubleValue()) ->
          ExprFactory.createConstant(number.doubleValue());
      case String text -> parseString(text, variableNames);
      default -> throw createTypeError("a finite number or an expression in quotes");
    };
  }

  /// Returns a table as JSON text.
  public String toJson() {
    return asTable().toJson();
  }

  private TomlTable asTable() {
    if (value instanceof TomlTable table) {
      return table;
    }
    throw createTypeError("a table, such as { key = value } or a [section]");
  }

  private void requireSupportedVersion(int latestVersion) {
    if (!(value instanceof Long version) || version < 1) {
      throw createTypeError("an integer, 1 or more");
    }
    if (version > latestVersion) {
      throw createError(CommonError.UNSUPPORTED_FORMAT_VERSION, version, latestVersion);
    }
  }

  /// Parses `text`, and converts an error's offset in the expression to a position in the file.
  private Expr parseString(String text, Collection<String> variableNames) {
    try {
      return ExprParser.parseExpression(text, variableNames);
    } catch (ExpressionException e) {
      int textOffset = source.text().indexOf(text, findValueOffset());
      // A string with escapes does not occur literally in the file.
      int errorOffset = textOffset < 0 ? source.toOffset(line, column) : textOffset + e.getOffset();
      throw new BadInputException(e.getDetail())
          .withLocations(List.of(source.toLocation(errorOffset), ErrorLocation.ofKey(keyPath)))
          .withCause(e);
    }
  }

  /// Returns an offset in the file from which only white space and comments precede the value.
  private int findValueOffset() {
    // The node's position is that of its key, or of the value itself for a list item.
    int nodeOffset = source.toOffset(line, column);
    return keyPath.endsWith("]") ? nodeOffset : source.text().indexOf('=', nodeOffset) + 1;
  }

  private BadInputException createTypeError(String expected) {
    String actual =
        switch (value) {
          case TomlTable _ -> "a table";
          case TomlArray _ -> "a list";
          default -> MessageFormats.truncateText("`" + value + "`");
        };
    return createError(TomlError.WRONG_TYPE, expected, actual);
  }
}
