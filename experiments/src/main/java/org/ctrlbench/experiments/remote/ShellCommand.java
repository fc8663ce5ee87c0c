package org.ctrlbench.experiments.remote;

import java.io.File;
import java.util.List;

/// Runs a user's shell command so that none of its processes outlives this JVM, even if the JVM is
/// killed and so runs no shutdown hook.
final class ShellCommand {
  /// The command runs in its own process group, which is killed when the command exits. A watchdog
  /// in that group, detached so that it is no descendant, kills it once the JVM or this script is
  /// gone.
  private static final String SUPERVISOR_SCRIPT =
      """
      set -m
      (
        ( (while kill -0 "$PPID" && kill -0 $$; do sleep 0.2; done; kill -KILL 0) &) <&- >&- 2>&-
        exec sh -c "$1"
      ) &
      exec <&- >&- 2>&-
      wait $!
      status=$?
      kill -KILL -- -$!
      exit $status
      """;

  private ShellCommand() {}

  /// Returns the program and the arguments that run `command`. Windows has no process groups.
  static List<String> createArguments(String command) {
    return File.separatorChar == '\\'
        ? List.of("sh", "-c", command)
        : List.of("bash", "-c", SUPERVISOR_SCRIPT, "ctrl", command);
  }
}
