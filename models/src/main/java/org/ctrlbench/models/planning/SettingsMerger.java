package org.ctrlbench.models.planning;

import java.util.Map;
import org.ctrlbench.models.Json;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/// Carries a user's settings over from the nominal model to an identified one.
final class SettingsMerger {
  private SettingsMerger() {}

  /// Returns `newDefaults`, except for each value in which `settings` differs from `oldDefaults`.
  /// If that combination is invalid, it returns `settings`.
  static <S extends Record> S mergeSettings(
      Class<S> type, S settings, S oldDefaults, S newDefaults) {
    try {
      return Json.MAPPER.treeToValue(
          mergeNodes(Json.toTree(settings), Json.toTree(oldDefaults), Json.toTree(newDefaults)),
          type);
    } catch (JacksonException _) {
      return settings;
    }
  }

  private static JsonNode mergeNodes(JsonNode value, JsonNode oldDefault, JsonNode newDefault) {
    if (!value.isObject() || !oldDefault.isObject() || !newDefault.isObject()) {
      return value.equals(oldDefault) && !newDefault.isMissingNode() ? newDefault : value;
    }
    ObjectNode merged = Json.MAPPER.createObjectNode();
    for (Map.Entry<String, JsonNode> entry : value.properties()) {
      String key = entry.getKey();
      merged.set(key, mergeNodes(entry.getValue(), oldDefault.path(key), newDefault.path(key)));
    }
    return merged;
  }
}
