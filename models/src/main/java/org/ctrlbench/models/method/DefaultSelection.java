package org.ctrlbench.models.method;

/// When a comparison that lists no methods includes a [Method].
public enum DefaultSelection {
  ALWAYS,
  /// Only if the actual plant differs from the model, because the method otherwise duplicates
  /// another one.
  WITH_MODEL_ERROR,
  /// Only if it is listed by name.
  NEVER;

  /// Returns whether the method is included, given whether the actual plant differs from the model.
  public boolean isSelected(boolean hasModelError) {
    return this == ALWAYS || (this == WITH_MODEL_ERROR && hasModelError);
  }
}
