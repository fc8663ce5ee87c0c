package org.ctrlbench.envs.task;

/// A mass on a spring, as a task file that the tests edit by text replacement.
final class SpringTask {
  static final String TEXT =
      """
      [parameters]
      mass = 2
      [states]
      x = { range = [-1, 1] }
      v = { range = [-3, 3] }
      [inputs]
      u = {}
      [terms]
      spring = "-4 * x"
      [dynamics]
      x = "v"
      v = "(spring + u) / mass"
      [cost]
      Q = [1, 0.5]
      R = [1]
      """;

  private SpringTask() {}

  static Task parseText(String text) {
    return Tasks.parseTask("spring", text);
  }
}
