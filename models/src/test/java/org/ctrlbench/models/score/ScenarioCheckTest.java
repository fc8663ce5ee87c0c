package org.ctrlbench.models.score;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.policy.ControlSession;
import org.ctrlbench.models.policy.ControllerBatch;
import org.ctrlbench.models.policy.MeasurementLaw;
import org.ctrlbench.models.policy.Policy;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// The costs, the status and the margins under the scenario keys that are not random.
class ScenarioCheckTest {
  private static final String INTEGRATOR =
      """
      states.x.range = 1
      inputs.u = {}
      dynamics.x = "u"
      starts.points = [[0.8], [-0.4]]
      cost = { Q = 1, R = 1 }
      """;

  private static final String UNSTABLE_CART =
      """
      states = { x.range = 1, v.range = 2 }
      inputs.u = {}
      dynamics = { x = "v", v = "x + u" }
      starts.points = [[0.5, 0]]
      cost = { Q = [1, 0.1], R = 1, horizon = 10 }
      """;

  @ParameterizedTest
  @CsvSource({"1, 1e-9", "3, 1e-9", "50, 1e-9", "400, 1e-5"})
  void gainMarginMatchesClosedFormUnderWholeSampleDelay(int sampleCount, double tolerance) {
    // x⁺ = x − k h x[−d] is stable for k h < 2 sin(π / (4 d + 2)). The longest delay is
    // approximated.
    double h = 0.5 / sampleCount;
    StabilityMargins margins =
        computeMargins(1, "sample_time=" + h, "input_delay=0.2", "measurement_delay=0.3");
    double expected = 2 * Math.sin(Math.PI / (4 * sampleCount + 2)) / h;
    assertEquals(expected, margins.gain().getLast(), tolerance * expected);
  }

  @ParameterizedTest
  @CsvSource({"0.04, 8.333333333", "0.12, 8.333333333"})
  void gainMarginMatchesClosedFormUnderFractionalDelay(double delay, double expected) {
    // z² − (1 − k (h − f)) z + k f is stable for k < 1 / f and k < 2 / (h − 2 f).
    StabilityMargins margins = computeMargins(1, "sample_time=0.32", "input_delay=" + delay);
    assertEquals(expected, margins.gain().getLast(), 1e-7);
  }

  @Test
  void delayUsesUpDelayMargin() {
    Double undelayed = computeMargins(1, "sample_time=0.1").delaySeconds();
    assertEquals(
        Objects.requireNonNull(undelayed) - 0.37,
        computeMargins(1, "sample_time=0.1", "input_delay=0.37").delaySeconds(),
        1e-6);
    StabilityCheck check =
        ScoringFixture.parseScenario(INTEGRATOR, "sample_time=0.1", "input_delay=1.6")
            .checkLinearPolicy(1);
    var failure =
        assertInstanceOf(StabilityFailure.UnstableDelay.class, check.failure().orElseThrow());
    assertEquals(undelayed, failure.delayMargin(), 1e-9);
    assertEquals(0, check.score().getSuccessRate());
  }

  @Test
  void marginsAndCostIncludeLagAndGain() {
    // L = 2 / (s (s / 2 + 1)) has |L| = 1 at ω² = 2 (√5 − 1).
    StabilityCheck check =
        ScoringFixture.parseScenario(INTEGRATOR, "actuator_time_constant=0.5", "input_gain=2")
            .checkLinearPolicy(1);
    double omega = Math.sqrt(2 * (Math.sqrt(5) - 1));
    double phase = Math.PI / 2 - Math.atan(omega / 2);
    StabilityMargins margins = check.computeMargins().orElseThrow();
    assertEquals(Math.toDegrees(phase), margins.phaseDegrees(), 1e-6);
    assertEquals(phase / omega, margins.delaySeconds(), 1e-6);
    // ẍ + 2 ẋ + 4 x = 0 from rest has ∫ x² = x₀² / 2 and ∫ ẋ² = x₀², and ẋ is the applied input.
    assertEquals(1.5 * 0.4, check.score().meanCost(), 1e-5);
  }

  @ParameterizedTest
  @ValueSource(strings = {"measured = ['x']", "input_delay = 0.13", "actuator_time_constant = 0.1"})
  void marginsOfOutputFeedbackMatchSimulation(String declaredKey) {
    String task = UNSTABLE_CART + "[scenario]\nsample_time = 0.05\n" + declaredKey;
    Evaluator evaluator = ScoringFixture.parseScenario(task).evaluator();
    Policy policy = evaluator.createNominalLqr();
    StabilityCheck check = evaluator.check(policy);
    assertTrue(check.linearizedLoop().orElseThrow().hasFixedSampleTime());
    StabilityMargins margins = check.computeMargins().orElseThrow();
    double minGain = Objects.requireNonNull(margins.gain().getFirst());
    double maxGain = Objects.requireNonNull(margins.gain().getLast());
    double delay = Objects.requireNonNull(margins.delaySeconds());
    for (double factor : new double[] {0.97, 1.03}) {
      for (String key :
          List.of(
              "input_gain=" + minGain / factor,
              "input_gain=" + maxGain * factor,
              "measurement_delay=" + delay * factor)) {
        assertEquals(factor > 1, growsInSimulation(task, policy, key), key);
      }
    }
  }

  @Test
  void acceptsPredictorOnPlantWithCoulombFriction() {
    String task =
        UNSTABLE_CART.replace("x + u", "u - 0.02 * sign(v)") + "scenario.input_delay = 0.35";
    Evaluator evaluator = ScoringFixture.parseScenario(task).evaluator();
    StabilityCheck check = evaluator.check(evaluator.createNominalLqr());
    assertEquals(Status.OK, check.getStatus(), check.getMessage());
    assertTrue(check.computeMargins().isPresent());
  }

  @ParameterizedTest
  @CsvSource({"0.02, OK", "1, UNSTABLE"})
  void judgesHuntingAgainstSteepFrictionByItsAmplitude(double friction, Status expected) {
    // The friction's slope locks the cart, which leaves the pole of the falling pendulum.
    String task =
        """
        states = { x.range = 1, v.range = 2, theta.range = 0.5, omega.range = 2 }
        inputs.u = {}
        terms.a = "u - %s * tanh(v / 0.0001)"
        dynamics = { x = "v", v = "a", theta = "omega", omega = "16 * theta - a" }
        starts.points = [[0, 0, 0.1, 0]]
        cost = { Q = [1, 0.1, 1, 0.1], R = 0.1, horizon = 10 }
        """
            .formatted(friction);
    StabilityCheck check = ScoringFixture.parseScenario(task).checkLqr();
    assertEquals(expected, check.getStatus(), check.getMessage());
    assertTrue(check.linearizedLoop().orElseThrow().usesSecantSlopes());
    assertFalse(check.score().episodes().getFirst().longTerm().atRest());
    assertTrue(check.computeMargins().isPresent());
  }

  @Test
  void addsEstimatorToLawThatLacksSensor() {
    var fixture = ScoringFixture.parseScenario(UNSTABLE_CART, "measured=['x']");
    StabilityCheck check = fixture.checkLqr();
    assertEquals(Status.OK, check.getStatus());
    assertEquals(
        List.of(ScoreError.OBSERVER_ADDED),
        check.getWarnings().stream().map(ErrorDetail::code).toList());
  }

  @ParameterizedTest
  @CsvSource({"0.004, OK, false", "0.06, OK, true", "0.3, UNSTABLE, false"})
  void classifiesQuantizationLimitCycle(
      double resolution, Status expected, boolean expectsWarning) {
    // Within half a quantum u = 0, so dx/dt = x + u chatters about |x| = q / 2.
    StabilityCheck check =
        ScoringFixture.parseScenario(
                INTEGRATOR.replace("\"u\"", "\"x + u\""), "quantization.x=" + resolution)
            .checkLqr();
    assertEquals(expected, check.getStatus(), check.getMessage());
    assertEquals(
        expectsWarning,
        check.getWarnings().stream().anyMatch(w -> w.code() == ScoreError.LIMIT_CYCLE));
  }

  @Test
  void rejectsSmallLimitCycleOfDelayAndSaturation() {
    // The limit keeps the oscillation within 5 %, but the trim is unstable.
    String task = INTEGRATOR.replace("inputs.u = {}", "inputs.u.limit = 0.1");
    StabilityCheck check =
        ScoringFixture.parseScenario(task, "sample_time=0.01", "input_delay=0.1")
            .checkLinearPolicy(30);
    assertInstanceOf(StabilityFailure.UnstableDelay.class, check.failure().orElseThrow());
  }

  @Test
  void rejectsLargeLimitCycleAroundStableTrim() {
    // The gain is 1 at the trim, and saturates the input from |x| = 0.3 on.
    String task = INTEGRATOR.replace("inputs.u = {}", "inputs.u.limit = 2");
    var fixture = ScoringFixture.parseScenario(task, "sample_time=0.05", "input_delay=0.5");
    StabilityCheck check =
        fixture
            .evaluator()
            .check(fixture.createPolicy((e, _, v) -> v[0] = -e[0] - 60 * Math.pow(e[0], 3)));
    assertTrue(check.computeMargins().isPresent());
    assertInstanceOf(StabilityFailure.UnsettledEpisodes.class, check.failure().orElseThrow());
  }

  @Test
  void chargesPulseAfterDerivedHorizon() {
    // From the trim, a pulse a of duration T gives x = a (1 − e⁻ᵗ) and the applied input a e⁻ᵗ.
    var fixture =
        ScoringFixture.parseScenario(
            INTEGRATOR,
            "disturbances=[{input='u', shape='pulse', amplitude=0.5, start=20, duration=2}]");
    double peak = 1 - Math.exp(-2);
    double expected = 0.25 * (2 - 2 * peak + (1 - Math.exp(-4)) + peak * peak);
    Score score =
        fixture.evaluator().score(fixture.createLinearPolicy(1), ScoringFixture.createStates(0));
    assertEquals(expected, score.meanCost(), 1e-5);
    assertEquals(1, score.getSuccessRate());
  }

  @ParameterizedTest
  @CsvSource({"0.04, OK", "0.2, OFFSET"})
  void chargesStepForDerivedHorizon(double amplitude, Status expectedStatus) {
    var fixture =
        ScoringFixture.parseScenario(
            INTEGRATOR,
            "disturbances=[{input='u', shape='step', amplitude=%s, start=15}]"
                .formatted(amplitude));
    StabilityCheck check =
        fixture.evaluator().check(fixture.createLinearPolicy(1), ScoringFixture.createStates(0));
    assertEquals(expectedStatus, check.getStatus());
    assertEquals(22, check.horizonSeconds(), 1e-9);
    // ∫₀⁷ (1 − e⁻ᵗ)² + e⁻²ᵗ dt
    assertEquals(
        6 + 2 * Math.exp(-7),
        Objects.requireNonNull(check.score().meanCost()) / (amplitude * amplitude),
        1e-3);
  }

  @Test
  void reportsForcedOscillationAsOffset() {
    // |x| = a / √(1 + ω²)
    StabilityCheck check =
        ScoringFixture.parseScenario(
                INTEGRATOR, "disturbances=[{input='u', shape='sine', amplitude=0.4, period=3}]")
            .checkLinearPolicy(1);
    var failure =
        assertInstanceOf(StabilityFailure.ForcedResponse.class, check.failure().orElseThrow());
    assertEquals(0.4 / Math.hypot(1, Math.TAU / 3), failure.distance(), 0.005);
    assertEquals(Status.OFFSET, check.getStatus());
  }

  @Test
  void furtherStateOfPlantFileActsLikeLag(@TempDir Path directory) throws IOException {
    String task = INTEGRATOR + "integrators.z = { of = 'x', prefilter = 1 }\n";
    task = task.replace("Q = 1, R = 1", "Q = [1, 1], R = 1e-12, horizon = 10");
    Path file =
        Files.writeString(
            directory.resolve("lagged.toml"),
            """
            states = { w.range = 1, x.range = 1 }
            inputs.u = {}
            dynamics = { x = "w", w = "(u - w) / 0.2" }
            cost = { Q = 1, R = 1 }
            """);
    StabilityCheck expected =
        ScoringFixture.parseScenario(task, "actuator_time_constant=0.2").checkLinearPolicy(1, 2);
    StabilityCheck actual =
        ScoringFixture.parseScenario(task, "plant='%s'".formatted(file)).checkLinearPolicy(1, 2);
    assertEquals(Status.OK, actual.getStatus());
    assertEquals(expected.score().meanCost(), actual.score().meanCost(), 1e-6);
    assertEquals(
        expected.computeMargins().orElseThrow().phaseDegrees(),
        actual.computeMargins().orElseThrow().phaseDegrees(),
        1e-6);
  }

  @Test
  void measurementLawScoresLikePlainLaw() {
    var fixture =
        ScoringFixture.parseScenario(
            INTEGRATOR, "sample_time=0.1", "input_delay=0.25", "measurement_noise.x=0.05");
    Evaluator evaluator = fixture.evaluator().withDrawCount(5);
    StabilityCheck check = evaluator.check(fixture.createPolicy(new ProportionalLaw(0)));
    assertEquals(Status.OK, check.getStatus());
    assertEquals(
        evaluator.score(fixture.createLinearPolicy(1)).meanCost(), check.score().meanCost(), 1e-4);
  }

  @Test
  void rejectsMeasurementLawWithoutItsSensor() {
    var fixture = ScoringFixture.parseScenario(UNSTABLE_CART, "measured=['x']");
    Policy policy = fixture.createPolicy(new ProportionalLaw(1));
    assertEquals(
        ScoreError.SENSOR_MISSING,
        assertThrows(BadInputException.class, () -> fixture.evaluator().score(policy)).getCode());
  }

  private static StabilityMargins computeMargins(double gain, String... scenario) {
    var fixture = ScoringFixture.parseScenario(INTEGRATOR, scenario);
    return fixture
        .evaluator()
        .check(fixture.createLinearPolicy(gain), List.of())
        .computeMargins()
        .orElseThrow();
  }

  /// Compares the peak of |x| in the last quarter of 80 s with that in the second.
  private static boolean growsInSimulation(String task, Policy policy, String scenarioKey) {
    double[] times = new double[800];
    Arrays.setAll(times, k -> 0.1 * k);
    List<double[]> states =
        ScoringFixture.parseScenario(task, scenarioKey)
            .evaluator()
            .simulateTrajectories(policy, List.of(new double[] {0.01, 0}), new double[0], times)
            .getFirst()
            .states();
    return states.size() < times.length
        || findPeak(states.subList(600, 800)) > Math.max(1e-6, findPeak(states.subList(200, 400)));
  }

  private static double findPeak(List<double[]> states) {
    return states.stream().mapToDouble(x -> Math.abs(x[0])).max().orElseThrow();
  }

  /// u = −y, for the measurement y of one state.
  private record ProportionalLaw(int stateIndex) implements MeasurementLaw, ControllerBatch {
    @Override
    public double getSamplePeriodSeconds() {
      return 0.1;
    }

    @Override
    public List<Integer> getMeasuredIndices() {
      return List.of(stateIndex);
    }

    @Override
    public boolean isSingleThreaded() {
      return true;
    }

    @Override
    public ControlSession createSession() {
      return (_, _, state, input) -> input[0] = -state[stateIndex];
    }

    @Override
    public ControllerBatch createBatch(int trajectoryCount) {
      return this;
    }

    @Override
    public void start(int trajectoryIndex, double[] measurement) {}

    @Override
    public void computeInputs(
        int[] trajectoryIndices,
        int count,
        double[][] measurements,
        double[] commands,
        double[][] inputs) {
      for (int row = 0; row < count; row++) {
        inputs[row][0] = -measurements[row][stateIndex];
      }
    }
  }
}
