package org.ctrlbench.envs.step;

import static org.ctrlbench.envs.scenario.TestScenarios.SPRING;
import static org.ctrlbench.envs.scenario.TestScenarios.resolve;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.SplittableRandom;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.budget.BudgetExhaustedException;
import org.ctrlbench.envs.budget.BudgetMeter;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.sim.Accuracy;
import org.ctrlbench.envs.sim.EnvironmentArgumentException;
import org.ctrlbench.envs.sim.EnvironmentError;
import org.ctrlbench.envs.sim.Episode;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.PlantUsage;
import org.ctrlbench.envs.sim.Recording;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class StepEnvironmentTest {
  private static StepPlant createPlant(Task task, String... scenario) {
    return new StepPlant(task, resolve(task, scenario), new BudgetMeter(Budget.UNLIMITED));
  }

  private static Task createScalarTask(String derivative, String extraToml) {
    return Tasks.parseTask(
        "scalar",
        """
        states.x.range = 1
        inputs.u.limit = 5
        dynamics.x = "%s"
        cost = { Q = 1, R = 2 }
        %s
        """
            .formatted(derivative, extraToml));
  }

  private static void assertRejected(EnvironmentError code, Executable action) {
    assertEquals(code, assertThrows(EnvironmentArgumentException.class, action).getDetail().code());
  }

  @Test
  void chargesTrueStateAndAppliedInput() {
    // The applied input is 0 for 0.25 s and then 0.5 · 5, so J = 2.5² (0.75³ / 3 + 2 · 0.75).
    StepEnvironment environment =
        createPlant(
                createScalarTask("u", ""),
                "sample_time=1",
                "input_delay=0.25",
                "input_gain=0.5",
                "quantization.x=1")
            .createEnvironment();
    environment.resetEpisode(0, null);
    StepResult result = environment.applyInput(new double[] {9});
    assertEquals(6.25 * (Math.pow(0.75, 3) / 3 + 1.5), result.cost(), 1e-9);
    assertEquals(1.875 * 1.875 + 12.5, result.costRate(), 1e-9);
    assertArrayEquals(new double[] {2}, result.observation());
  }

  @Test
  void observesMeasuredStatesThenIntegrators() {
    Task task =
        Tasks.parseTask(
            "rotor",
            """
            states.w.range = 1
            states.x = { range = 1, angle = true }
            inputs.u.unit = "N"
            dynamics = { w = "u", x = "w" }
            integrators.z = { of = "x" }
            cost = { Q = [1, 1, 1], R = 1 }
            """);
    StepPlant plant = createPlant(task, "sample_time=0.1", "measured=x");
    assertEquals(List.of("x", "z"), plant.getObservationNames());
    StepEnvironment environment = plant.createEnvironment();
    double[] start = {0, 2 * Math.PI + 0.5};
    assertArrayEquals(new double[] {0.5, 0}, environment.resetEpisode(0, start), 1e-12);
    StepResult result = environment.applyInput(new double[1]);
    assertArrayEquals(new double[] {0.5, 0.05}, result.observation(), 1e-12);
    assertEquals(0.25 * (0.1 + 0.001 / 3), result.cost(), 1e-12);
  }

  /// Returns a plant with two inputs, whose design coordinates mix them if `isMixed`.
  private static Task createTwoInputTask(boolean isMixed) {
    String design =
        """
        design.states = { s = "x + 2*w", d = "10*w" }
        design.inputs = { p = "a + b", q = "3*a - b" }
        """;
    return Tasks.parseTask(
        "mixed",
        """
        states = { x.range = 2, w.range = 2 }
        inputs = { a.limit = 3, b = {} }
        dynamics = { x = "-x + sin(w) + a", w = "-x*w - 1 + b" }
        equilibrium = { x = 1, w = 0.5 }
        cost = { Q = [1, 1], R = [1, 1] }
        """
            + (isMixed ? design : ""));
  }

  private static Scenario createTwoInputScenario(Task task, String extraArgument) {
    return resolve(
        task,
        "input_delay=0.031",
        "measurement_delay=0.007",
        "input_gain=0.8",
        "disturbances=[{input=a, shape=sine, amplitude=1, period=0.7},"
            + " {input=b, shape=sine, amplitude=2, start=0.1, duration=0.5},"
            + " {input=b, shape=step, amplitude=-1, start=0.25}]",
        extraArgument);
  }

  /// The step environment has a compiled derivative in design coordinates, and an episode has not.
  @ParameterizedTest
  @ValueSource(strings = {"actuator_time_constant=0", "actuator_time_constant=0.05"})
  void matchesEpisodeInPhysicalCoordinates(String lag) {
    Task task = createTwoInputTask(true);
    Scenario scenario = createTwoInputScenario(task, lag);
    double[] start = {0.5, 1};
    Episode episode = task.createEnvironment(scenario).start(start);
    StepEnvironment environment =
        new StepPlant(task, scenario, new BudgetMeter(Budget.UNLIMITED)).createEnvironment();
    environment.resetEpisode(0, start);
    var random = new SplittableRandom(1);
    for (int k = 0; k < 50; k++) {
      double[] input = random.doubles(2, -5, 5).toArray();
      Interval expected =
          episode.advance(
              (_, _, _, u, _) -> System.arraycopy(input, 0, u, 0, 2),
              scenario.getSampleTime(),
              Recording.endpoints(Accuracy.of(1e-10, 1e-12)));
      assertArrayEquals(expected.end().state(), environment.applyInput(input).observation(), 1e-6);
    }
  }

  @Test
  void addsInputNoiseInPhysicalUnitsForAnyDesignCoordinates() {
    double[][] observations = new double[2][];
    for (int index = 0; index < 2; index++) {
      Task task = createTwoInputTask(index == 1);
      Scenario scenario = createTwoInputScenario(task, "input_noise={a=0.5, b=2}");
      StepEnvironment environment =
          new StepPlant(task, scenario, new BudgetMeter(Budget.UNLIMITED)).createEnvironment();
      environment.resetEpisode(0, null);
      for (int k = 0; k < 20; k++) {
        observations[index] = environment.applyInput(new double[2]).observation();
      }
    }
    assertArrayEquals(observations[0], observations[1], 1e-5);
  }

  @Test
  void givesSameResultsAloneAndInBatch() {
    StepPlant plant = createPlant(SPRING, "measurement_noise=0.01", "input_delay=0.03");
    StepBatch batch = plant.createBatch(3);
    StepEnvironment single = plant.createEnvironment();
    for (int index = 0; index < 3; index++) {
      batch.resetEpisode(index, index, null);
    }
    batch.applyInputs(new double[][] {{1}, {2}, null});
    assertArrayEquals(single.resetEpisode(7, null), batch.resetEpisode(1, 7, null));
    for (int k = 0; k < 10; k++) {
      StepResult expected = single.applyInput(new double[] {k});
      StepResult actual = batch.applyInputs(new double[][] {{0}, {k}, {-k}}).get(1);
      assertArrayEquals(expected.observation(), actual.observation());
      assertEquals(expected.cost(), actual.cost());
    }
  }

  @Test
  void chargesBatchStepEntirelyOrNotAtAll() {
    var meter = new BudgetMeter(Budget.UNLIMITED.with("seconds", 0.3));
    StepBatch batch =
        new StepPlant(SPRING, resolve(SPRING, "sample_time=0.1"), meter).createBatch(2);
    batch.resetEpisode(0, 0, null);
    batch.resetEpisode(1, 1, null);
    double[][] inputs = {{1}, {2}};
    batch.applyInputs(inputs);
    assertThrows(BudgetExhaustedException.class, () -> batch.applyInputs(inputs));
    assertEquals(new PlantUsage(2, 2, 0.2, 4), meter.getUsage());
  }

  @Test
  void rejectsInvalidCallsAndEndsAtDivergence() {
    StepEnvironment environment =
        createPlant(createScalarTask("x^2 + u", ""), "sample_time=2").createEnvironment();
    Executable step = () -> environment.applyInput(new double[1]);
    assertRejected(EnvironmentError.NO_RUNNING_EPISODE, step);
    assertRejected(
        EnvironmentError.START_NOT_FINITE,
        () -> environment.resetEpisode(0, new double[] {Double.NaN}));
    environment.resetEpisode(0, new double[] {1});
    assertRejected(
        EnvironmentError.INVALID_INPUT, () -> environment.applyInput(new double[] {Double.NaN}));
    assertRejected(EnvironmentError.INVALID_INPUT, () -> environment.applyInput(new double[2]));
    assertTrue(environment.applyInput(new double[1]).terminated());
    assertRejected(EnvironmentError.NO_RUNNING_EPISODE, step);
  }
}
