package org.ctrlbench.models.score;

import static org.ctrlbench.models.score.ScoringFixture.createStates;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.util.List;
import java.util.Map;
import org.ctrlbench.models.method.Status;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Constraints along trajectories, and the statistics of a [Score].
class ConstraintScoreTest {
  /// Under u = −x − 2 v from (0, 1), x = t exp(−t), which peaks at 1/e at t = 1.
  private static StabilityCheck checkOvershoot(String constraint) {
    var fixture =
        ScoringFixture.parseTask(
            """
            states = { x = { range = 1 }, v = { range = 1 } }
            inputs.u = {}
            dynamics = { x = "v", v = "u" }
            cost = { Q = [1, 1], R = 1, horizon = 0.5 }
            starts.points = [[0, 1]]
            constraints.wall = "%s"
            """
                .formatted(constraint),
            Map.of());
    return fixture.evaluator().check(fixture.createLinearPolicy(1, 2));
  }

  @Test
  void findsPeakBetweenStepsAndBeyondHorizon() {
    StabilityCheck check = checkOvershoot("x - 0.36786");
    ConstraintViolation violation = check.score().episodes().getFirst().violation().orElseThrow();
    assertEquals("wall", violation.name());
    assertEquals(Math.exp(-1) - 0.36786, violation.value(), 3e-6);
    assertEquals(1, violation.time(), 1e-3);
    assertEquals(Status.OK, check.getStatus());
    assertEquals(ScoreError.CONSTRAINT_VIOLATED, check.getWarnings().getFirst().code());
    assertEquals(0, check.score().getSuccessRate());
  }

  @ParameterizedTest
  @CsvSource({
    "x - 0.36789, 0",
    "1e-5 - abs(v - 0.5), 1",
    "abs(u) - 2, 0",
    "abs(u) - 1.999, 1",
    "sqrt(0.3 - x) - 1, 1"
  })
  void countsViolationsOfAnyDuration(String constraint, double expectedRate) {
    assertEquals(expectedRate, checkOvershoot(constraint).score().getConstraintViolationRate());
  }

  @Test
  void checksStateBetweenSamples() {
    // With h = 0.75 and u = −2 xₖ, the samples are 1, −½, ¼, ..., and x crosses 0.7 between two.
    var fixture = ScoringFixture.of("u", "constraints.band = \"0.001 - abs(x - 0.7)\"");
    Score score =
        fixture
            .evaluator()
            .withSampleTime(0.75)
            .score(fixture.createLinearPolicy(2), createStates(1, 0.6));
    assertEquals(List.of(false, true), score.getSuccesses());
    assertEquals(0.15, score.episodes().getFirst().violation().orElseThrow().time(), 1e-6);
  }

  @Test
  void computesRatesMedianAndRatioOverCommonSuccesses() {
    // Unsaturated, u = −k x costs (1 + k²) x₀² / 2(k − 1). The state diverges from |x| > 1.
    var fixture =
        ScoringFixture.of("x + u", "inputs.u.limit = 1\nconstraints.effort = \"abs(u) - 0.7\"");
    List<double[]> initialStates = createStates(0.1, 0.2, 0.3, 1.5);
    Score score = fixture.evaluator().score(fixture.createLinearPolicy(3), initialStates);
    Score baseline = fixture.evaluator().score(fixture.createLinearPolicy(1.5), initialStates);
    assertEquals(List.of(true, true, false, false), score.getSuccesses());
    assertEquals(0.5, score.getSuccessRate());
    assertEquals(0.5, score.getConstraintViolationRate());
    assertEquals(0.75, baseline.getSuccessRate());
    assertNull(score.meanCost());
    assertEquals(2.5 * (0.04 + 0.09) / 2, score.getMedianCost(), 1e-5);
    assertEquals(2.5 / 3.25, score.computeCostRatio(baseline), 1e-4);

    Score lastTwo = score.selectEpisodes(index -> index >= 2);
    assertNull(lastTwo.getMedianCost());
    assertNull(lastTwo.computeCostRatio(baseline.selectEpisodes(index -> index >= 2)));
  }
}
