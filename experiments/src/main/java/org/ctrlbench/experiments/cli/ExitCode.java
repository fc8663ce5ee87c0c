package org.ctrlbench.experiments.cli;

/// The exit statuses of `ctrl`.
final class ExitCode {
  static final int SUCCESS = 0;

  /// No usable controller, a failed trial, a replay that differs, or an internal error.
  static final int FAILURE = 1;

  static final int BAD_INPUT = 2;

  private ExitCode() {}
}
