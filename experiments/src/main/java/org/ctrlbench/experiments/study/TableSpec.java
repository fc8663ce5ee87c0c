package org.ctrlbench.experiments.study;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import org.jspecify.annotations.Nullable;

/// A table that a study defines, such as published values beside measured ones.
public record TableSpec(
    String title, List<String> columns, List<List<CellSpec>> rows, List<String> notes) {
  /// One cell. Exactly one component is non-null.
  @JsonInclude(JsonInclude.Include.NON_NULL)
  public record CellSpec(
      @Nullable String text, @Nullable Double number, @Nullable ResultQuery query) {}
}
