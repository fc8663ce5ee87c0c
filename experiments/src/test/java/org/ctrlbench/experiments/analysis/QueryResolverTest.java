package org.ctrlbench.experiments.analysis;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.List;
import org.ctrlbench.experiments.study.ResultQuery;
import org.ctrlbench.models.Json;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

class QueryResolverTest {
  private static final JsonNode RECORD =
      Json.parse("{\"steps\": [{\"w\": [1, 2]}, {\"w\": [3, 4]}, {\"w\": [[5], [6]]}], \"n\": 7}");

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "n; [7.0]",
        "steps.0.w; [1.0, 2.0]",
        "steps.-1.w; [5.0, 6.0]",
        "steps.*.w.1; [2.0, 4.0, 6.0]",
        "steps.3.w; []",
        "steps.-4.w; []",
        "steps.first; []",
        "absent.key; []"
      })
  void resolvesDottedPath(String path, String expected) {
    assertEquals(
        expected, Arrays.toString(JsonPaths.flattenNumbers(JsonPaths.resolvePath(RECORD, path))));
  }

  /// The null and the text are trials without a value, which only `count` includes.
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "{}; [3.0, 4.0]",
        "{\"statistic\": \"median\"}; [3.0, 4.0]",
        "{\"statistic\": \"min\"}; [0.0, 0.0]",
        "{\"statistic\": \"max\"}; [6.0, 8.0]",
        "{\"statistic\": \"deviation\"}; [3.0, 4.0]",
        "{\"statistic\": \"max\", \"distance_from\": [3, 4]}; [5.0]",
        "{\"distance_from\": [1, 2, 3]}; []",
        "{\"statistic\": \"count\", \"matches\": \"unstable\"}; [1.0]",
        "{\"statistic\": \"count\", \"matches\": \"null\"}; [1.0]"
      })
  void reducesEachComponentOverTrials(String queryJson, String expected) {
    List<JsonNode> values =
        Json.parse("[[0, 0], [6, 8], null, [3, 4], \"unstable\"]").valueStream().toList();
    ResultQuery query = Json.MAPPER.readValue(queryJson, ResultQuery.class);
    assertEquals(expected, Arrays.toString(QueryResolver.reduceValues(values, query)));
  }
}
