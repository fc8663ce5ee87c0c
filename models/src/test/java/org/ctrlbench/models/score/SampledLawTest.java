package org.ctrlbench.models.score;

import static org.ctrlbench.models.score.ScoringFixture.createStates;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.models.policy.ControlSession;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.policy.SampledLaw;
import org.junit.jupiter.api.Test;

/// Controllers with internal state, on the plant dx/dt = u with h = 1.
class SampledLawTest {
  private final ScoringFixture fixture = ScoringFixture.of("u", "cost.horizon = 60");

  private record SessionLaw(Supplier<ControlSession> factory) implements SampledLaw {
    @Override
    public double getSamplePeriodSeconds() {
      return 1;
    }

    @Override
    public ControlSession createSession() {
      return factory.get();
    }
  }

  /// uₖ = −`gain` xₖ₋₁, with u₀ = 0. The poles solve z² − z + gain = 0.
  private static SampledLaw createDelayedLaw(double gain) {
    return new SessionLaw(() -> {
      double[] previousError = {0};
      return (_, error, _, input) -> {
        input[0] = -gain * previousError[0];
        previousError[0] = error[0];
      };
    });
  }

  @Test
  void matchesClosedFormCostWithOneSessionPerTrajectory() {
    // A gain of ¼ gives a double pole at ½: xₖ = (k + 1) 2⁻ᵏ x₀ and uₖ = −k 2⁻ᵏ x₀ / 2. A sample
    // costs xₖ² + xₖ uₖ + 4 uₖ² / 3, and the sum is (80 − 16 + 20/3) / 27 = 212/81 times x₀².
    double[] initialStates = IntStream.range(0, 70).mapToDouble(k -> (k - 30.5) / 20).toArray();
    Score score =
        fixture
            .evaluator()
            .score(fixture.createPolicy(createDelayedLaw(0.25)), createStates(initialStates));
    for (int k = 0; k < initialStates.length; k++) {
      assertEquals(
          212.0 / 81 * initialStates[k] * initialStates[k], score.getCostsOrNaN()[k], 1e-9);
    }
  }

  @Test
  void keepsSessionsMatchedAfterTrajectoryDiverges() {
    // From x = 5, dx/dt = x³ / 8 diverges within the first sample, which shifts the batch's rows.
    var cubic = ScoringFixture.of("x^3 / 8 + u", "cost.horizon = 30");
    Policy policy = cubic.createPolicy(createDelayedLaw(0.25));
    double[] alone = cubic.evaluator().score(policy, createStates(0.3)).getCostsOrNaN();
    assertTrue(Double.isFinite(alone[0]));
    assertArrayEquals(
        new double[] {Double.NaN, alone[0]},
        cubic.evaluator().score(policy, createStates(5, 0.3)).getCostsOrNaN());
  }

  @Test
  void callsSessionOncePerSampleWhileRecording() {
    var callTimes = new ArrayList<Double>();
    Policy policy =
        fixture.createPolicy(new SessionLaw(() -> (time, _, _, _) -> callTimes.add(time)));
    fixture
        .evaluator()
        .simulateTrajectories(
            policy, createStates(1), new double[0], new double[] {0, 0.5, 1, 1, 3.5});
    assertEquals(List.of(0.0, 1.0, 2.0, 3.0), callTimes);
  }

  @Test
  void passesStableLoopWhoseFirstInputIsZero() {
    assertTrue(fixture.evaluator().check(fixture.createPolicy(createDelayedLaw(0.25))).isPassed());
  }

  @Test
  void detectsInstabilityCausedByInternalState() {
    // The poles have modulus √1.5, although the gain would be stable without the delay. The horizon
    // is too short for the task's own initial state to show it.
    var shortTask = ScoringFixture.of("u", "cost.horizon = 1\nstarts.points = [[0.001]]");
    StabilityCheck check =
        shortTask.evaluator().check(shortTask.createPolicy(createDelayedLaw(1.5)));
    var failure =
        assertInstanceOf(
            StabilityFailure.UnstablePerturbation.class, check.failure().orElseThrow());
    assertEquals(List.of(0.02), failure.getDetail().getField("initialState"));
  }

  @Test
  void keepsSessionBetweenDiscreteSteps() {
    var controller = new DiscreteController(fixture.createPolicy(createDelayedLaw(0.25)));
    double[] empty = {};
    assertEquals(0, controller.computeStep(new double[] {2}, empty, 1, empty).input()[0], 0);
    assertEquals(-0.5, controller.computeStep(new double[] {7}, empty, 1, empty).input()[0]);
  }

  @Test
  void rejectsScenarioWithDifferentSampleTime() {
    Policy policy = fixture.createPolicy(createDelayedLaw(0.25));
    Evaluator evaluator = fixture.evaluator().withSampleTime(0.5);
    assertEquals(
        ScoreError.SAMPLE_TIME_MISMATCH,
        assertThrows(BadInputException.class, () -> evaluator.score(policy)).getCode());
    assertEquals(
        ScoreError.SAMPLE_TIME_MISMATCH,
        assertThrows(BadInputException.class, () -> new PolicyController(policy, Scenario.NOMINAL))
            .getCode());
  }
}
