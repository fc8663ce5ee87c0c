package org.ctrlbench.models.method;

/// The parts of the plant's equations dx/dt = f(x) + g(x) u that a method reads while it learns.
public enum Knowledge {
  NOTHING("nothing"),
  INPUT_GAIN("nominal g"),
  MODEL("nominal f, g"),
  /// The equations of the actual plant, which the user of a real plant would not have.
  ACTUAL_PLANT("actual plant (privileged)"),
  /// Not observable, because the controller is external.
  UNKNOWN("unknown (made elsewhere)");

  private final String description;

  Knowledge(String description) {
    this.description = description;
  }

  /// Returns a short description for a table cell.
  public String getDescription() {
    return description;
  }
}
