package org.ctrlbench.models.score;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Objects;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.models.method.Status;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Scores under noise, mostly of dx/dt = u with u = −k x.
class NoisyScoreTest {
  private static final String INTEGRATOR =
      """
      states.x.range = 1
      inputs.u = {}
      dynamics.x = "u"
      starts.points = [[0.8], [-0.4]]
      cost.Q = 1
      cost.R = 1
      """;

  private static final String STATED_HORIZON = "cost.horizon = 10\n";

  @ParameterizedTest
  @CsvSource({"0.5, 0, true", "0, 0.6, true", "0.3, 0.4, true", "0.3, 0.4, false"})
  void matchesClosedFormCost(double sensorNoise, double inputNoise, boolean isHorizonStated) {
    // The derived horizon is seven time constants of LQR, 7 s.
    double horizon = isHorizonStated ? 10 : 7;
    var fixture =
        ScoringFixture.parseScenario(
            INTEGRATOR + (isHorizonStated ? STATED_HORIZON : ""),
            "sample_time=0.1",
            "measurement_noise.x=" + sensorNoise,
            "input_noise.u=" + inputNoise);
    Evaluator evaluator = fixture.evaluator().withDrawCount(500);
    StabilityCheck check = evaluator.check(fixture.createLinearPolicy(1.5));
    double variance = Math.pow(1.5 * sensorNoise, 2) + inputNoise * inputNoise;
    double expected = computeExpectedCost(1.5, 0.1, variance, (0.64 + 0.16) / 2, horizon);
    double standardError = Objects.requireNonNull(check.score().getStandardError());
    assertEquals(horizon, evaluator.getHorizonSeconds(), 1e-9);
    assertEquals(expected, check.score().meanCost(), 3.5 * standardError);
    assertTrue(standardError < 0.01 * expected, "standard error " + standardError);
    assertEquals(Status.OK, check.getStatus(), check.getMessage());
  }

  @Test
  void standardErrorMatchesScatterOverSeeds() {
    var fixture = ScoringFixture.parseScenario(INTEGRATOR, "sample_time=0.2", "input_noise.u=0.5");
    double expected = computeExpectedCost(1, 0.2, 0.25, 0.4, 7);
    int seedCount = 100;
    double squaredErrorSum = 0;
    double varianceSum = 0;
    for (int seed = 0; seed < seedCount; seed++) {
      Scenario scenario = fixture.evaluator().getScenario().withSeed(seed);
      Score score =
          new Evaluator(fixture.problem(), fixture.problem().model(), scenario, 1)
              .withDrawCount(8)
              .score(fixture.createLinearPolicy(1));
      squaredErrorSum += Math.pow(Objects.requireNonNull(score.meanCost()) - expected, 2);
      varianceSum += Math.pow(Objects.requireNonNull(score.getStandardError()), 2);
    }
    assertEquals(1, Math.sqrt(squaredErrorSum / varianceSum), 0.25);
  }

  @Test
  void givesOneResultOnAnyThreadCountAndSharesDraws() {
    var fixture = ScoringFixture.parseScenario(INTEGRATOR, "input_noise.u=0.5", "input_delay=0.13");
    Evaluator parallel = fixture.evaluator();
    var serial =
        new Evaluator(fixture.problem(), fixture.problem().model(), parallel.getScenario(), 1);
    Score score = parallel.score(fixture.createLinearPolicy(1));
    assertEquals(64, score.getDrawCount());
    assertEquals(score.drawCosts(), serial.score(fixture.createLinearPolicy(1)).drawCosts());
    // With independent draws, two nearly equal controllers would differ by a standard error.
    assertEquals(
        score.meanCost(),
        parallel.score(fixture.createLinearPolicy(1.0001)).meanCost(),
        0.02 * Objects.requireNonNull(score.getStandardError()));
    assertEquals(
        score.drawCosts().getLast().subList(0, 3),
        parallel.withDrawCount(3).score(fixture.createLinearPolicy(1)).drawCosts().getLast());
  }

  @Test
  void chargesWholeSlowTransientUnderFaintNoise() {
    // k = 0.1 has a time constant of 10 s, so a quarter of its cost lies beyond the horizon.
    var noisy = ScoringFixture.parseScenario(INTEGRATOR, "sample_time=0.1", "input_noise.u=1e-6");
    Score score = noisy.evaluator().withDrawCount(2).score(noisy.createLinearPolicy(0.1));
    double expected = computeExpectedCost(0.1, 0.1, 0, 0.4, 500);
    assertEquals(expected, score.meanCost(), 1e-3 * expected);
    assertEquals(1, score.getSuccessRate());
  }

  @Test
  void hasNoStandardErrorWithoutNoise() {
    var fixture = ScoringFixture.parseScenario(INTEGRATOR, "input_delay=0.1", "input_noise=0");
    assertNull(fixture.checkLqr().score().getStandardError());
  }

  @ParameterizedTest
  @CsvSource({"1, 0", "1, 3", "2.5, 1"})
  void computesNoiseFloorOfDelayedLoop(double gain, int delaySampleCount) {
    var fixture =
        ScoringFixture.parseScenario(
            INTEGRATOR, "sample_time=0.1", "measurement_delay=" + 0.1 * delaySampleCount);
    // The variance is the sum of the squared impulse response of x⁺ = x − k h x[−d] + h a.
    double[] response = new double[2000];
    response[delaySampleCount] = 0.1 * Math.hypot(gain * 0.2, 0.3);
    double variance = 0;
    for (int k = delaySampleCount; k < response.length - 1; k++) {
      variance += response[k] * response[k];
      response[k + 1] = response[k] - gain * 0.1 * response[k - delaySampleCount];
    }
    SampledStabilityAnalyzer loop = fixture.checkLinearPolicy(gain).linearizedLoop().orElseThrow();
    assertEquals(
        Math.sqrt(variance),
        loop.computeNoiseDeviations(0.1, new double[] {0.2}, new double[] {0.3})[0],
        1e-10);
  }

  @Test
  void rejectsNearlyUnstableLoopThatAmplifiesNoise() {
    // k h = 1.98 puts the pole at −0.98. The floor is 10 σ, where LQR's is 0.23 σ.
    String[] scenario = {"sample_time=0.1", "measurement_noise.x=0.02"};
    var fixture = ScoringFixture.parseScenario(INTEGRATOR + STATED_HORIZON, scenario);
    StabilityCheck check = fixture.checkLinearPolicy(19.8);
    assertEquals(Status.UNSTABLE, check.getStatus());
    LongTermBehavior.NoiseExcess excess =
        check.score().episodes().getFirst().longTerm().noiseExcess().orElseThrow();
    assertEquals(0.06, excess.tolerance(), 0.01);
    var noiseFree = ScoringFixture.parseScenario(INTEGRATOR + STATED_HORIZON, scenario[0]);
    assertTrue(noiseFree.checkLinearPolicy(19.8).isPassed());
  }

  @Test
  void noiseHidesNeitherOffsetNorLimitCycle() {
    // The floor of 7 % would cover both, if the draws alone decided.
    String noise = "input_noise.u=0.3";
    var offset =
        ScoringFixture.parseScenario(
            INTEGRATOR, noise, "disturbances=[{input='u', shape='step', amplitude=0.1}]");
    assertEquals(Status.OFFSET, offset.checkLqr().getStatus());
    var cycle =
        ScoringFixture.parseScenario(
            INTEGRATOR.replace("\"u\"", "\"x + u\""), noise, "quantization.x=0.2");
    assertEquals(Status.UNSTABLE, cycle.checkLqr().getStatus());
  }

  @Test
  void failsStateThatNoiseCarriesOutOfRegionOfAttraction() {
    // With |u| ≤ 1, dx/dt = x + u diverges beyond |x| = 1.
    String task =
        INTEGRATOR.replace("\"u\"", "\"x + u\"").replace("inputs.u = {}", "inputs.u.limit = 1");
    var fixture = ScoringFixture.parseScenario(task, "sample_time=0.1", "input_noise.u=0.2");
    Score score =
        fixture
            .evaluator()
            .score(fixture.createLinearPolicy(3), ScoringFixture.createStates(0.2, 0.98));
    assertEquals(List.of(true, false), score.getSuccesses());
    assertNull(score.meanCost());
  }

  @Test
  void settlesStateThatNoiseMovesOffUnstableEquilibrium() {
    // With u = −x, dx/dt = −x (1 − x)², which is 0 at x = 1 and negative on both sides of it.
    String task = INTEGRATOR.replace("\"u\"", "\"u + 2 * x^2 - x^3\"") + "cost.horizon = 150";
    List<double[]> states = ScoringFixture.createStates(1);
    var noiseFree = ScoringFixture.parseScenario(task, "sample_time=0.1");
    assertEquals(
        0, noiseFree.evaluator().score(noiseFree.createLinearPolicy(1), states).getSuccessRate());
    var noisy = ScoringFixture.parseScenario(task, "sample_time=0.1", "input_noise.u=0.4");
    Score score = noisy.evaluator().withDrawCount(4).score(noisy.createLinearPolicy(1), states);
    assertEquals(1, score.getSuccessRate());
  }

  /// Returns the mean cost with Q = R = 1. The applied input is a = −k x + w, with w of `variance`,
  /// and one period costs ∫ (x + a t)² + a² dt.
  private static double computeExpectedCost(
      double k, double h, double variance, double initialMeanSquare, double horizon) {
    double meanSquare = initialMeanSquare;
    double cost = 0;
    for (long sample = 0; sample < Math.round(horizon / h); sample++) {
      double inputMeanSquare = k * k * meanSquare + variance;
      cost += meanSquare * h - k * meanSquare * h * h + inputMeanSquare * (h * h * h / 3 + h);
      meanSquare = Math.pow(1 - k * h, 2) * meanSquare + h * h * variance;
    }
    return cost;
  }
}
