package org.ctrlbench.export.emit;

import java.util.List;
import java.util.stream.Collectors;

/// A function that the target language lacks. A file defines it only if it calls it.
record HelperFunction(String name, String definition) {
  /// Returns the definitions of those `helpers` that `code` calls.
  static String emitCalledHelpers(String code, List<HelperFunction> helpers) {
    return helpers.stream()
        .filter(helper -> code.contains(helper.name() + "("))
        .map(helper -> "\n" + helper.definition())
        .collect(Collectors.joining());
  }
}
