package org.ctrlbench.envs;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/// An error code with the values of its fields.
///
/// @param fields values by placeholder name. Numbers, booleans and enum constants keep their type,
///   vectors and collections become lists, and any other value becomes its text
/// @param message the code's template with the values filled in
public record ErrorDetail(ErrorCode code, Map<String, Object> fields, String message)
    implements Serializable {
  private static final Pattern PLACEHOLDER = Pattern.compile("\\{(\\w+)(?::(\\w[\\w -]*))?}");

  private static final String TRUNCATED_FORMAT = "short";

  /// Copies `fields`, preserving their order.
  public ErrorDetail {
    fields = Collections.unmodifiableMap(new LinkedHashMap<>(fields));
  }

  /// Binds `values` to the placeholders of `code`, in order of first appearance.
  ///
  /// @throws IllegalArgumentException if the number of values differs from the number of fields
  public static ErrorDetail of(ErrorCode code, @Nullable Object... values) {
    List<String> names = listFieldNames(code);
    if (names.size() != values.length) {
      throw new IllegalArgumentException(
          "%s has the fields %s, but %d values were given"
              .formatted(code.name(), names, values.length));
    }
    var fields = new LinkedHashMap<String, Object>();
    for (int i = 0; i < values.length; i++) {
      fields.put(names.get(i), toFieldValue(values[i]));
    }
    String message =
        PLACEHOLDER
            .matcher(code.getTemplate())
            .replaceAll(match ->
                Matcher.quoteReplacement(
                    formatValue(values[names.indexOf(match.group(1))], match.group(2))));
    return new ErrorDetail(code, fields, message);
  }

  /// Returns the placeholder names of `code`, in order of first appearance.
  public static List<String> listFieldNames(ErrorCode code) {
    return PLACEHOLDER
        .matcher(code.getTemplate())
        .results()
        .map(m -> m.group(1))
        .distinct()
        .toList();
  }

  /// Returns the value of the field `name`.
  ///
  /// @throws IllegalArgumentException if the code has no such field
  public Object getField(String name) {
    Object value = fields.get(name);
    if (value == null) {
      throw new IllegalArgumentException(
          "%s has no field '%s', only %s".formatted(code.name(), name, fields.keySet()));
    }
    return value;
  }

  /// Converts to an immutable, serializable value, because errors travel between Spark nodes.
  private static Object toFieldValue(@Nullable Object value) {
    return switch (value) {
      case null -> "null";
      case Number _, Boolean _, Enum<?> _ -> value;
      case double[] vector -> Arrays.stream(vector).boxed().toList();
      case Collection<?> elements -> elements.stream().map(ErrorDetail::toFieldValue).toList();
      case Throwable cause -> Objects.requireNonNullElse(cause.getMessage(), cause.toString());
      default -> value.toString();
    };
  }

  private static String formatValue(@Nullable Object value, @Nullable String format) {
    return switch (value) {
      case Number number -> formatNumber(number, format);
      case double[] vector -> NumberFormats.formatVector(vector);
      case Collection<?> elements ->
          elements.stream().map(e -> formatValue(e, format)).collect(Collectors.joining(", "));
      case null, default -> {
        String text = toFieldValue(value).toString();
        yield TRUNCATED_FORMAT.equals(format) ? MessageFormats.truncateText(text) : text;
      }
    };
  }

  private static String formatNumber(Number number, @Nullable String format) {
    boolean isDigitCount = format != null && Character.isDigit(format.charAt(0));
    if (number instanceof Double || number instanceof Float) {
      return isDigitCount
          ? NumberFormats.formatNumber(number.doubleValue(), Integer.parseInt(format))
          : NumberFormats.formatNumber(number.doubleValue());
    }
    return format == null || isDigitCount || format.equals(TRUNCATED_FORMAT)
        ? number.toString()
        : MessageFormats.formatCount(number.longValue(), format);
  }
}
