package org.ctrlbench.envs.scenario;

import java.util.Arrays;
import java.util.List;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;

/// A linear plant whose trim is not at the origin, and fixed defaults for its scenarios.
public final class TestScenarios {
  public static final double DEFAULT_SAMPLE_TIME = 0.02;
  public static final double INPUT_HALF_RANGE = 4;
  public static final List<double[]> STARTS = List.of(new double[] {1.5, 0}, new double[] {1, -1});

  /// The trim is x = 1, v = 0, u = k / 2.
  public static final String SPRING_TEXT =
      """
      parameters.k = 3
      states.x.range = 2
      states.v.range = 5
      inputs.u.unit = "N"
      dynamics.x = "v"
      dynamics.v = "-k*x - 0.4*v + 2*u"
      equilibrium.x = 1
      cost = { Q = [1, 0.5], R = 0.1 }
      """;

  public static final Task SPRING = Tasks.parseTask("spring", SPRING_TEXT);

  private TestScenarios() {}

  /// Resolves `KEY=VALUE` arguments against `task`, with a horizon of 10 s.
  public static Scenario resolve(Task task, String... arguments) {
    return resolve(task, ScenarioSpec.parse(arguments));
  }

  public static Scenario resolve(Task task, ScenarioSpec spec) {
    double[] inputHalfRanges = new double[task.equations().getInputs().size()];
    Arrays.fill(inputHalfRanges, INPUT_HALF_RANGE);
    return task.resolveScenario(
        spec, new ScenarioDefaults(DEFAULT_SAMPLE_TIME, 10, inputHalfRanges, STARTS));
  }
}
