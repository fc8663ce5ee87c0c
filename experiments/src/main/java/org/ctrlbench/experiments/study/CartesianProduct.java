package org.ctrlbench.experiments.study;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.ctrlbench.numerics.Internal;

/// Expands lists of values into all of their combinations.
@Internal
public final class CartesianProduct {
  private CartesianProduct() {}

  /// Returns one map, sorted by key, for each choice of one value for every key. The last key of
  /// `valuesByKey` varies fastest. The caller limits the size; see [#countCombinations].
  public static <T> List<Map<String, T>> expandValues(Map<String, List<T>> valuesByKey) {
    List<Map<String, T>> product = List.of(Map.of());
    for (Map.Entry<String, List<T>> entry : valuesByKey.entrySet()) {
      var extendedProduct = new ArrayList<Map<String, T>>();
      for (Map<String, T> partialCombination : product) {
        for (T value : entry.getValue()) {
          var combination = new TreeMap<>(partialCombination);
          combination.put(entry.getKey(), value);
          extendedProduct.add(combination);
        }
      }
      product = extendedProduct;
    }
    return product;
  }

  /// Returns the size of the product, as a `double` so that it cannot overflow.
  public static double countCombinations(Map<String, ? extends List<?>> valuesByKey) {
    return valuesByKey.values().stream().mapToDouble(List::size).reduce(1, (a, b) -> a * b);
  }
}
