package org.ctrlbench.experiments.analysis;

import java.util.Arrays;
import org.ctrlbench.models.Json;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.MissingNode;

/// Extracts values from a trial record by the dotted paths that study files use.

final class JsonPaths {
  private JsonPaths() {}

  /// Resolves a path such as `diagnostics.steps.-1.weights`. In an array, a negative index counts
  /// from the end, and `*` maps the remainder of the path over all elements.
  ///
  /// @return a missing node if the path does not exist
  static JsonNode resolvePath(JsonNode node, String path) {
    if (path.isEmpty()) {
      return node;
    }
    String[] parts = path.split("\\.", 2);
    String segment = parts[0];
    String remainder = parts.length == 2 ? parts[1] : "";
    if (!node.isArray()) {
      return resolvePath(node.path(segment), remainder);
    }
    if (segment.equals("*")) {
      ArrayNode results = Json.MAPPER.createArrayNode();
      node.forEach(element -> results.add(resolvePath(element, remainder)));
      return results;
    }
    if (!segment.matches("-?\\d{1,9}")) {
      return MissingNode.getInstance();
    }
    int index = Integer.parseInt(segment);
    return resolvePath(node.path(index < 0 ? node.size() + index : index), remainder);
  }

  /// Returns a number, or the numbers of nested arrays in row-major order; empty for other nodes.
  static double[] flattenNumbers(JsonNode node) {
    if (node.isArray()) {
      return node.valueStream()
          .map(JsonPaths::flattenNumbers)
          .flatMapToDouble(Arrays::stream)
          .toArray();
    }
    return node.isNumber() ? new double[] {node.asDouble()} : new double[0];
  }

  /// Returns the text of a scalar, `null` for JSON null, and an empty string for other nodes.
  static String formatScalar(JsonNode node) {
    return node.isNull() ? "null" : node.asString("");
  }
}
