package org.ctrlbench.models;

import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;

/// Small tasks for tests.
public final class TestTasks {
  private TestTasks() {}

  /// Returns the task dx/dt = `derivative` with x in ±2, an input u, a parameter a = 1 and Q = R =
  /// 1.
  ///
  /// @param extraToml further lines of the task file
  public static Task createScalarTask(String derivative, String extraToml) {
    return Tasks.parseTask(
        "scalar",
        """
        parameters.a = 1
        states.x.range = 2
        inputs.u.unit = "N"
        dynamics.x = "%s"
        cost.Q = 1
        cost.R = 1
        %s\
        """
            .formatted(derivative, extraToml));
  }
}
