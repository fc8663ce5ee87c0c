package org.ctrlbench.ipa;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import org.ctrlbench.envs.toml.TomlSource;
import org.ctrlbench.models.Json;
import tools.jackson.databind.JsonNode;

/// The reference values of Wallace and Si's study, and comparisons with them.
final class IpaPaperFixtures {
  static final JsonNode REFERENCE_VALUES =
      Json.parse(TomlSource.readResource(IpaPaperFixtures.class, "/wallace-si.json").text());

  private IpaPaperFixtures() {}

  /// Returns the numbers of a scalar, vector or matrix in row-major order.
  static double[] flattenNumbers(Object value) {
    JsonNode node = Json.toTree(value);
    return node.isArray()
        ? node.valueStream().flatMapToDouble(item -> Arrays.stream(flattenNumbers(item))).toArray()
        : new double[] {node.doubleValue()};
  }

  /// Bounds the relative error in the Frobenius norm.
  static void assertClose(Object expected, Object actual, double tolerance, String label) {
    double[] expectedValues = flattenNumbers(expected);
    double[] actualValues = flattenNumbers(actual);
    assertEquals(expectedValues.length, actualValues.length, label);
    double squaredError = 0;
    double squaredNorm = 0;
    for (int k = 0; k < expectedValues.length; k++) {
      squaredError += (expectedValues[k] - actualValues[k]) * (expectedValues[k] - actualValues[k]);
      squaredNorm += expectedValues[k] * expectedValues[k];
    }
    assertTrue(
        Math.sqrt(squaredError) <= tolerance * Math.sqrt(squaredNorm),
        "%s: expected %s, but was %s"
            .formatted(label, Arrays.toString(expectedValues), Arrays.toString(actualValues)));
  }

  /// Bounds the relative error of each entry.
  static void assertEachClose(Object expected, Object actual, double tolerance, String label) {
    double[] expectedValues = flattenNumbers(expected);
    double[] actualValues = flattenNumbers(actual);
    assertEquals(expectedValues.length, actualValues.length, label);
    for (int k = 0; k < expectedValues.length; k++) {
      assertEquals(
          expectedValues[k], actualValues[k], tolerance * Math.abs(expectedValues[k]), label);
    }
  }
}
