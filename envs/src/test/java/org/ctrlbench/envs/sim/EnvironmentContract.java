package org.ctrlbench.envs.sim;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.hipparchus.linear.LUDecomposition;
import org.hipparchus.linear.MatrixUtils;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// What every [Environment] must do. The controllers here give constant inputs, so the expected
/// values hold with and without a zero-order hold.
abstract class EnvironmentContract {
  static final Recording RECORDING = Recording.integrals(Accuracy.of(1e-11, 1e-13));
  static final Controller ZERO_INPUT = (_, _, _, u, _) -> u[0] = 0;

  /// Returns the environment under test, with the task's own state and input.
  abstract Environment createEnvironment(Task task);

  /// Returns the task dx/dt = `derivative`, with further TOML lines.
  static Task createTask(String derivative, String extraToml) {
    return Tasks.parseTask(
        "scalar",
        """
        states.x.range = 1
        inputs.u.unit = "N"
        dynamics.x = "%s"
        cost.R = 1
        %s
        """
            .formatted(
                derivative, extraToml.contains("cost.Q") ? extraToml : "cost.Q = 1\n" + extraToml));
  }

  private boolean isSampled() {
    return createEnvironment(createTask("u", "")).getSpec().isSampled();
  }

  final Episode startEpisode(String derivative, double initialState) {
    return createEnvironment(createTask(derivative, "")).start(new double[] {initialState});
  }

  @Test
  void continuesStateAndTimeAcrossIntervals() {
    Episode episode = startEpisode("-x + u", 1);
    Interval first = episode.advance(ZERO_INPUT, 0.25, RECORDING);
    Interval second = episode.advance(ZERO_INPUT, 0.5, RECORDING);
    assertEquals(0, first.start().time());
    assertEquals(first.end().time(), second.start().time());
    assertArrayEquals(first.end().state(), second.start().state());
    assertEquals(0.5, second.getDurationSeconds(), 1e-15);
    assertEquals(Math.exp(-0.75), second.end().state()[0], 1e-10);
    assertArrayEquals(
        isSampled() ? new double[0] : new double[] {-Math.exp(-0.75)}, second.end().rate(), 1e-10);
    assertTrue(second.completed());
  }

  @Test
  void keepsInterleavedEpisodesIndependent() {
    Environment environment = createEnvironment(createTask("-x + u", ""));
    Episode first = environment.start(new double[] {1});
    Episode second = environment.start(new double[] {-0.5});
    first.advance(ZERO_INPUT, 1, RECORDING);
    assertEquals(-0.5 / Math.E, second.advance(ZERO_INPUT, 1, RECORDING).end().state()[0], 1e-10);
    assertEquals(Math.exp(-2), first.advance(ZERO_INPUT, 1, RECORDING).end().state()[0], 1e-10);
  }

  @Test
  void retainsNoArrayOfTheCaller() {
    double[] initialState = {1};
    Episode episode = createEnvironment(createTask("-x + u", "")).start(initialState);
    initialState[0] = 99;
    Sample end = episode.advance(ZERO_INPUT, 0.25, RECORDING).end();
    Arrays.fill(end.state(), 99);
    Arrays.fill(end.input(), 99);
    assertEquals(1 / Math.E, episode.advance(ZERO_INPUT, 0.75, RECORDING).end().state()[0], 1e-10);
  }

  @Test
  void integratesFunctionOfStateByQuadrature() {
    Interval interval = startEpisode("-x + u", 1).advance(ZERO_INPUT, 2, RECORDING);
    assertEquals(2, interval.integral(_ -> 1), 1e-13);
    assertEquals(
        computeExpectedQuarticIntegral(),
        interval.integral(node -> Math.pow(node.state()[0], 4)),
        1e-10);
  }

  /// Returns the environment's quadrature of exp(−4 t) from 0 to 2.
  double computeExpectedQuarticIntegral() {
    return (1 - Math.exp(-8)) / 4;
  }

  @Test
  void integratesControllerState() {
    Controller clock = (_, _, _, _, derivative) -> derivative[0] = 3;
    Interval interval = startEpisode("-x + u", 1).advance(clock, new double[] {1}, 2, RECORDING);
    assertArrayEquals(new double[] {1}, interval.start().controllerState());
    assertArrayEquals(new double[] {7}, interval.end().controllerState(), 1e-12);
  }

  @Test
  void saturatesInputAndRecordsAppliedValue() {
    Interval interval =
        createEnvironment(createTask("u", "inputs.u.limit = [-1, 0.5]"))
            .start(new double[] {0})
            .advance((_, _, _, u, _) -> u[0] = 9, 1, RECORDING);
    assertEquals(0.5, interval.end().state()[0], 1e-12);
    assertEquals(0.5, interval.end().input()[0]);
  }

  @Test
  void reportsFiniteEscapeTime() {
    // dx/dt = x² from 1 gives x = 1 / (1 − t).
    Episode episode = startEpisode("x^2 + u", 1);
    assertEquals(10, episode.advance(ZERO_INPUT, 0.9, RECORDING).end().state()[0], 1e-8);
    Interval interval = episode.advance(ZERO_INPUT, 1.1, RECORDING);
    assertEquals(Outcome.ESCAPED, interval.outcome());
    assertEquals(1, interval.end().time(), 1.1e-3);
  }

  @Test
  void stallsOnUndefinedInput() {
    Interval interval =
        startEpisode("u", 1).advance((_, _, _, u, _) -> u[0] = Double.NaN, 1, RECORDING);
    assertEquals(Outcome.STALLED, interval.outcome());
    assertEquals(0, interval.getDurationSeconds());
  }

  @Test
  void propagatesSingularMatrixErrorFromController() {
    RuntimeException expected =
        assertThrows(
            RuntimeException.class,
            () -> new LUDecomposition(MatrixUtils.createRealMatrix(1, 1)).getSolver().getInverse());
    Controller controller =
        (time, _, _, _, _) -> {
          if (time > 0.5) {
            throw expected;
          }
        };
    Episode episode = startEpisode("-x + u", 1);
    assertSame(
        expected,
        assertThrows(RuntimeException.class, () -> episode.advance(controller, 1, RECORDING)));
  }

  @ParameterizedTest
  @ValueSource(doubles = {-0.1, 0, Double.NaN, Double.POSITIVE_INFINITY})
  void rejectsInvalidDuration(double duration) {
    Episode episode = startEpisode("-x + u", 1);
    var exception =
        assertThrows(
            EnvironmentArgumentException.class,
            () -> episode.advance(ZERO_INPUT, duration, RECORDING));
    assertEquals(EnvironmentError.INVALID_DURATION, exception.getDetail().code());
    assertEquals(duration, exception.getDetail().getField("duration"));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 4})
  void rejectsInitialStateOfWrongLength(int length) {
    Environment environment = createEnvironment(createTask("-x + u", ""));
    var exception =
        assertThrows(
            EnvironmentArgumentException.class, () -> environment.start(new double[length]));
    assertEquals(EnvironmentError.WRONG_STATE_LENGTH, exception.getDetail().code());
    assertEquals(length, exception.getDetail().getField("actual"));
  }
}
