package org.ctrlbench.envs.log;

/// How the input is interpolated between the rows of a log.
public enum InputInterpolation {
  /// Zero-order hold: each row's value applies until the next row, as under a digital controller.
  HELD,
  /// Local polynomial interpolation through the rows' values.
  SMOOTH
}
