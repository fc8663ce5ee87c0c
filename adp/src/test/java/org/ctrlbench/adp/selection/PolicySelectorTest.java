package org.ctrlbench.adp.selection;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.ctrlbench.adp.AdpTestTasks;
import org.ctrlbench.envs.sim.Outcome;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.score.EpisodeResult;
import org.junit.jupiter.api.Test;

/// The candidates are gains K. A stub gives each the cost K, and fails it from states above 10 K.
class PolicySelectorTest {
  private final List<Double> published = new ArrayList<>();
  private final List<Boolean> decisions = new ArrayList<>();
  private final List<Integer> episodeCounts = new ArrayList<>();

  private final PolicySelector<Double> selector =
      createSelector(PolicySelectorTest::runStubRollout, 2, 1, 2);

  private PolicySelector<Double> createSelector(
      PolicyEvaluator evaluator, int minStateCount, double... states) {
    return new PolicySelector<>(
        evaluator,
        createStates(states),
        minStateCount,
        4.0,
        AdpTestTasks::createScalarLaw,
        new PolicySelector.Listener<>() {
          @Override
          public void recordEvaluation(
              EvaluationResult evaluation, int episodeCount, boolean accepted) {
            decisions.add(accepted);
            episodeCounts.add(episodeCount);
          }

          @Override
          public void publishPolicy(Double gain) {
            published.add(gain);
          }
        });
  }

  private static List<double[]> createStates(double... states) {
    return Arrays.stream(states).mapToObj(x -> new double[] {x}).toList();
  }

  private static double getGain(Law law) {
    return ((LinearLaw) law).K()[0][0];
  }

  private static EpisodeResult runStubRollout(Law law, double[] y, double maxCost) {
    double gain = getGain(law);
    if (Double.isNaN(gain)) {
      throw new IllegalStateException("evaluation interrupted");
    }
    return createRollout(y[0], y[0] > 10 * gain || gain > maxCost ? Double.NaN : gain);
  }

  private static EpisodeResult createRollout(double initialState, double cost) {
    return new EpisodeResult(
        List.of(new double[] {initialState}),
        List.of(0.0),
        cost,
        Outcome.COMPLETED,
        !Double.isNaN(cost),
        1);
  }

  @Test
  void publishesEachAcceptedPolicyBeforeLaterException() {
    assertEquals(new PolicySelector.Decision(true, 0.25), selector.acceptIfNoWorse(3.0, 2));
    assertEquals(new PolicySelector.Decision(false, -0.5), selector.acceptIfNoWorse(6.0, 2));
    selector.acceptIfBetter(2.0, 2);
    assertThrows(IllegalStateException.class, () -> selector.acceptIfNoWorse(Double.NaN, 2));
    assertEquals(List.of(3.0, 2.0), published);
    assertEquals(List.of(true, true, false, true), decisions);
    assertEquals(2.0, selector.getSelectedCandidate());
    assertEquals(0.5, selector.computeTotalImprovement());
  }

  @Test
  void acceptsTieOnlyForFullStep() {
    assertFalse(selector.acceptIfBetter(4.0, 2).accepted());
    assertFalse(selector.hasAcceptedCandidate());
    assertTrue(selector.acceptIfNoWorse(4.0, 2).accepted());
  }

  @Test
  void rejectsCheaperPolicyThatFailsFromMoreStates() {
    assertEquals(new PolicySelector.Decision(false, -1), selector.acceptIfNoWorse(0.15, 2));
  }

  @Test
  void keepsBestRejectedFullStep() {
    selector.acceptIfNoWorse(8.0, 2);
    selector.acceptIfNoWorse(5.0, 2);
    selector.acceptIfNoWorse(6.0, 2);
    selector.acceptIfBetter(4.5, 2);
    assertEquals(Optional.of(5.0), selector.findBestRejectedCandidate());
  }

  @Test
  void restoresPredecessorWhenConfirmationFails() {
    selector.acceptIfNoWorse(3.0, 2);
    selector.acceptIfNoWorse(1.0, 2);
    assertTrue(selector.confirmSelection(createStates(5.0)));
    assertFalse(selector.confirmSelection(createStates(5.0, 20.0)));
    assertEquals(List.of(3.0, 1.0, 3.0), published);
    assertEquals(0, selector.countFailures());
    // The state 20 now takes part in selection.
    assertEquals(3, selector.getMinStateCount());
    assertFalse(selector.acceptIfNoWorse(1.0, 2).accepted());
  }

  @Test
  void neverRestoresInitialPolicy() {
    selector.acceptIfNoWorse(1.0, 2);
    assertTrue(selector.confirmSelection(createStates(20.0)));
    assertEquals(1, selector.countFailures());
  }

  @Test
  void stopsAtFirstFailureOfCandidate() {
    selector.acceptIfNoWorse(0.05, 2);
    assertEquals(List.of(2, 1), episodeCounts);
  }

  @Test
  void doublesStatesOnlyWhileComparisonIsInconclusive() {
    // K = 3 is better from odd states and worse from even ones, and K = 1 is better from all.
    PolicyEvaluator evaluator =
        (law, y, _) ->
            createRollout(y[0], getGain(law) == 3 ? (y[0] % 2 == 1 ? 3 : 5.1) : getGain(law));
    episodeCounts.clear();
    PolicySelector<Double> sequential = createSelector(evaluator, 2, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10);
    assertFalse(sequential.acceptIfNoWorse(3.0, 8).accepted());
    assertTrue(sequential.acceptIfNoWorse(1.0, 8).accepted());
    // The inconclusive comparison runs its candidate 8 times, and the selected policy 6 more times.
    assertEquals(List.of(2, 14, 2), episodeCounts);
  }
}
