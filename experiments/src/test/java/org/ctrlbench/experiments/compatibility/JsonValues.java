package org.ctrlbench.experiments.compatibility;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import org.ctrlbench.models.Json;
import org.jspecify.annotations.Nullable;

/// Reads JSON as maps, lists and scalars, so that a snapshot depends on no Java name.
final class JsonValues {
  private JsonValues() {}

  static Object parseJson(String text) throws IOException {
    return Json.MAPPER.readValue(text, Object.class);
  }

  /// Returns `value` as the product serializes it.
  static Object serializeValue(Object value) throws IOException {
    return parseJson(Json.MAPPER.writeValueAsString(value));
  }

  /// Visits each scalar, null and empty container with its path, such as `gain[0][1]`.
  static void visitLeaves(
      String path, @Nullable Object value, BiConsumer<String, @Nullable Object> visitor) {
    if (value instanceof Map<?, ?> map && !map.isEmpty()) {
      map.forEach((key, child) -> visitLeaves(appendKey(path, key.toString()), child, visitor));
    } else if (value instanceof List<?> list && !list.isEmpty()) {
      for (int index = 0; index < list.size(); index++) {
        visitLeaves(path + "[" + index + "]", list.get(index), visitor);
      }
    } else {
      visitor.accept(path, value);
    }
  }

  static String appendKey(String path, String key) {
    return path.isEmpty() ? key : path + "." + key;
  }
}
