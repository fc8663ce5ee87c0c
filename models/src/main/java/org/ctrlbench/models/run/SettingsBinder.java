package org.ctrlbench.models.run;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.NameSuggester;
import org.ctrlbench.envs.toml.TomlNode;
import org.ctrlbench.envs.toml.TomlSource;
import org.ctrlbench.models.Json;
import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.exc.MismatchedInputException;
import tools.jackson.databind.exc.UnrecognizedPropertyException;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.LongNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/// Applies overrides to a settings record through its JSON tree, so that its constructor validates
/// the result.
@Internal
public final class SettingsBinder {
  private SettingsBinder() {}

  /// Returns `settings` with the values of a task file's `table`.
  public static <S extends Record> S applyOverrides(S settings, Class<S> type, TomlNode table) {
    ObjectNode tree = (ObjectNode) Json.toTree(settings);
    List<String> keys = listKeys(tree);
    for (TomlNode.TomlEntry entry : table.getEntries()) {
      if (!keys.contains(normalizeKey(entry.name()))) {
        throw entry
            .node()
            .locateError(NameSuggester.createUnknownNameError("setting", entry.name(), keys));
      }
    }
    mergeTrees(tree, Json.parse(table.toJson()));
    return table.computeAt(() -> bindTree(tree, type));
  }

  /// Returns `settings` with each `key=value` of `assignments`. A dotted key selects a component of
  /// a nested record.
  public static <S extends Record> S applyOverrides(
      S settings, Class<S> type, List<String> assignments) {
    if (assignments.isEmpty()) {
      return settings;
    }
    ObjectNode tree = (ObjectNode) Json.toTree(settings);
    mergeAssignments(tree, assignments);
    return bindTree(tree, type);
  }

  /// Returns the table that has the values of `assignments`.
  public static JsonNode parseAssignments(List<String> assignments) {
    ObjectNode tree = Json.MAPPER.createObjectNode();
    mergeAssignments(tree, assignments);
    return tree;
  }

  private static void mergeAssignments(ObjectNode tree, List<String> assignments) {
    for (String assignment : assignments) {
      String[] path = parseKey(assignment).split("\\.", -1);
      JsonNode override = parseValue(assignment.substring(assignment.indexOf('=') + 1).strip());
      for (int k = path.length - 1; k >= 0; k--) {
        override = Json.MAPPER.createObjectNode().set(path[k], override);
      }
      mergeTrees(tree, override);
    }
  }

  /// Converts `table` to a record. Components without a key are null.
  public static <S extends Record> S readTable(TomlNode table, Class<S> type) {
    return table.computeAt(
        () -> bindTree(convertIntegralNumbers(Json.parse(table.toJson())), type));
  }

  /// Returns the key of `key=value`, in lower case and with underscores.
  public static String parseKey(String assignment) {
    int equalsIndex = assignment.indexOf('=');
    if (equalsIndex <= 0) {
      throw new BadInputException(RunError.MALFORMED_ASSIGNMENT, assignment);
    }
    return normalizeKey(assignment.substring(0, equalsIndex).strip());
  }

  /// Returns the top-level keys of resolved settings.
  public static List<String> listKeys(JsonNode settings) {
    return settings.properties().stream().map(Map.Entry::getKey).toList();
  }

  private static String normalizeKey(String key) {
    return key.toLowerCase(Locale.ROOT).replace('-', '_');
  }

  /// Parses a TOML value. Any other text is a string, so that a word needs no quotes.
  private static JsonNode parseValue(String text) {
    if (text.matches("[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?")
        && !text.matches("[+-]?\\d{1,18}")) {
      return Json.toTree(Double.parseDouble(text));
    }
    return new TomlSource("", "value = " + text)
        .tryParseDocument()
        .map(document -> Json.parse(document.toJson()).path("value"))
        .orElseGet(() -> StringNode.valueOf(text));
  }

  private static void mergeTrees(ObjectNode tree, JsonNode overrides) {
    for (Map.Entry<String, JsonNode> override : overrides.properties()) {
      String key = normalizeKey(override.getKey());
      if (tree.get(key) instanceof ObjectNode nested && override.getValue().isObject()) {
        mergeTrees(nested, override.getValue());
      } else {
        tree.set(key, convertIntegralNumbers(override.getValue()));
      }
    }
  }

  /// Converts each integral floating-point number, such as 1.0e4, to an integer, which binds to
  /// both `int` and `double`.
  private static JsonNode convertIntegralNumbers(JsonNode node) {
    if (node instanceof ArrayNode list) {
      for (int i = 0; i < list.size(); i++) {
        list.set(i, convertIntegralNumbers(list.get(i)));
      }
    } else if (node instanceof ObjectNode table) {
      table.properties().forEach(entry -> entry.setValue(convertIntegralNumbers(entry.getValue())));
    } else if (node.isFloatingPointNumber()
        && node.doubleValue() == (double) (long) node.doubleValue()) {
      return LongNode.valueOf((long) node.doubleValue());
    }
    return node;
  }

  private static <S extends Record> S bindTree(JsonNode tree, Class<S> type) {
    try {
      return Json.MAPPER.treeToValue(tree, type);
    } catch (UnrecognizedPropertyException e) {
      List<String> knownKeys =
          e.getKnownPropertyIds().stream().map(Object::toString).sorted().toList();
      throw NameSuggester.createUnknownNameError("setting", e.getPropertyName(), knownKeys)
          .withCause(e);
    } catch (JacksonException e) {
      if (e.getCause() instanceof BadInputException validationError) {
        throw validationError;
      }
      throw createTypeError(e, tree);
    }
  }

  private static BadInputException createTypeError(JacksonException error, JsonNode tree) {
    var path = new StringBuilder();
    JsonNode actual = tree;
    for (JacksonException.Reference reference : error.getPath()) {
      String propertyName = reference.getPropertyName();
      path.append(
          propertyName == null ? "[" + (reference.getIndex() + 1) + "]" : "." + propertyName);
      actual = propertyName == null ? actual.path(reference.getIndex()) : actual.path(propertyName);
    }
    Class<?> expectedType =
        error instanceof MismatchedInputException mismatch ? mismatch.getTargetType() : null;
    String key = path.toString().replaceFirst("^\\.", "");
    String value = actual.isMissingNode() ? "missing" : actual.toString();
    return new BadInputException(
            RunError.WRONG_SETTING_TYPE, key, describeType(expectedType), value)
        .withCause(error);
  }

  private static String describeType(@Nullable Class<?> type) {
    if (type == null) {
      return "complete and within range";
    } else if (type.isEnum()) {
      return Arrays.stream(type.getEnumConstants())
          .map(constant -> Json.toTree(constant).asString())
          .collect(Collectors.joining(", ", "one of ", ""));
    } else if (type.isArray() || Collection.class.isAssignableFrom(type)) {
      return "a list";
    }
    return switch (type.getSimpleName().toLowerCase(Locale.ROOT)) {
      case "int", "integer", "long" -> "a whole number";
      case "double", "float" -> "a number";
      case "boolean" -> "true or false";
      case "string" -> "text";
      default -> "a table";
    };
  }
}
