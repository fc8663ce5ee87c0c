package org.ctrlbench.adp.rollout;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import org.ctrlbench.adp.AdpTestTasks;
import org.ctrlbench.adp.data.DataRequest;
import org.ctrlbench.adp.data.Dataset;
import org.ctrlbench.adp.data.EpisodeSpec;
import org.ctrlbench.adp.data.Observation;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.adp.data.SamplingRegion;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.sim.Outcome;
import org.ctrlbench.envs.sim.Sample;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.score.EpisodeResult;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// The plant is dx/dt = u with Q = R = 1. Under u = −K x the cost is (1 + K²) x² / 2K.
class RolloutRunnerTest {
  private static final Law UNIT_GAIN = AdpTestTasks.createScalarLaw(1);

  private static RolloutRunner createRunner(Budget budget, String... scenarioKeys) {
    PlantContext plant =
        AdpTestTasks.createPlant(AdpTestTasks.INTEGRATOR, Map.of(), budget, scenarioKeys);
    return new RolloutRunner(plant, new SplittableRandom(1), 0.25, 1e-10);
  }

  private static EpisodeResult runGain(RolloutRunner runner, double gain) {
    var spec =
        RolloutPlan.createUnexcited(
            runner.getPlant().getTimeoutSeconds(), Double.POSITIVE_INFINITY);
    return runner
        .runRollout(AdpTestTasks.createScalarLaw(gain), new double[] {0.8}, spec, true)
        .result();
  }

  private static DataRequest createRequest(SamplingRegion region, int sampleCount) {
    return new DataRequest(
        UNIT_GAIN, DataRequest.Content.EXCITED_INTERVALS, region, sampleCount, 2);
  }

  @Test
  void computesClosedFormCost() {
    EpisodeResult result = runGain(createRunner(Budget.UNLIMITED), 2);
    assertTrue(result.settled());
    assertEquals(1.25 * 0.64, result.cost(), 1e-4);
  }

  @Test
  void estimatesCostAndNoiseFromMeasurements() {
    RolloutRunner runner =
        createRunner(Budget.UNLIMITED, "measurement_noise=0.02", "sample_time=0.005");
    EpisodeResult result = runGain(runner, 2);
    assertTrue(result.settled());
    assertEquals(1.25 * 0.64, result.cost(), 0.03);
    // The mean of x² over the range is 1/3.
    assertEquals(0.02 * Math.sqrt(3), runner.getNoiseDistance(), 0.005);
  }

  @ParameterizedTest
  @ValueSource(doubles = {0, -1})
  void failsPolicyThatDoesNotReturnToTrim(double gain) {
    EpisodeResult result = runGain(createRunner(Budget.UNLIMITED), gain);
    assertFalse(result.settled() || result.hasCost());
  }

  @Test
  void recordsOppositePulsesAlongTransient() {
    Rollout rollout =
        createRunner(Budget.UNLIMITED)
            .runRollout(
                UNIT_GAIN, new double[] {1}, RolloutPlan.createExploration(true, 0, 30), true);
    assertTrue(rollout.observations().size() >= 5);
    for (Observation observation : rollout.observations()) {
      Sample first = observation.intervals().get(0).interval().start();
      Sample second = observation.intervals().get(1).interval().start();
      double pulse = first.input()[0] + first.state()[0];
      assertTrue(Math.abs(pulse) > 0.3 * Math.abs(first.state()[0]));
      assertEquals(-pulse, second.input()[0] + second.state()[0], 1e-12);
      assertEquals(pulse + (first.state()[0] - pulse) * Math.exp(-0.25), second.state()[0], 1e-8);
    }
  }

  @Test
  void continuesOnlyEpisodeUntilSecondsAreUsed() {
    RolloutRunner runner =
        createRunner(Budget.UNLIMITED.with(Budget.EPISODES, 1).with(Budget.SECONDS, 5));
    var spec = RolloutPlan.createExploration(true, 0.5, 3);
    EpisodeResult first =
        runner.tryRollout(UNIT_GAIN, new double[] {1}, spec).orElseThrow().result();
    EpisodeResult second =
        runner.tryRollout(UNIT_GAIN, new double[] {1}, spec).orElseThrow().result();
    assertArrayEquals(first.states().getLast(), second.getInitialState());
    assertEquals(1, runner.getPlant().meter().getUsage().episodes());
    assertTrue(second.getEndTime() > 0 && first.getEndTime() + second.getEndTime() <= 5 + 1e-9);
  }

  @Test
  void reusesDataOfEarlierEpisodes() {
    RolloutRunner runner = createRunner(Budget.UNLIMITED);
    var source = new RolloutDataSource(runner, new SplittableRandom(2), 1);
    Dataset first = source.collectData(createRequest(SamplingRegion.STATE_RANGES, 90));
    Dataset second = source.collectData(createRequest(SamplingRegion.STATE_RANGES, 90));
    assertEquals(16, runner.getPlant().meter().getUsage().episodes());
    assertTrue(second.intervals().stream().anyMatch(first.intervals()::contains));
    assertFalse(first.intervals().containsAll(second.intervals()));
  }

  @Test
  void staysNearTrimForLinearData() {
    var source = new RolloutDataSource(createRunner(Budget.UNLIMITED), new SplittableRandom(2), 1);
    Dataset dataset = source.collectData(createRequest(SamplingRegion.NEAR_TRIM, 20));
    assertTrue(dataset.countRows() >= 20);
    dataset.episodes().forEach(episode -> assertEquals(0, episode.initialState()[0], 0.02));
  }

  @Test
  void samplesModelStatesAlongSettledRollouts() {
    var sampler =
        new InitialStateSampler(createRunner(Budget.UNLIMITED).getPlant(), new SplittableRandom(2));
    List<EpisodeSpec> states =
        sampler.sampleStates(
            SamplingRegion.STATE_RANGES,
            List.of(createRollout(5, 4, true), createRollout(-5, -4, false)),
            40);
    assertEquals(40, states.size());
    // Samples of the ranges lie within ±1.1, and those nearer to the failed rollout are dropped.
    assertTrue(states.stream().allMatch(state -> state.initialState()[0] > 0));
    assertEquals(35, states.stream().filter(state -> state.initialState()[0] > 3).count());
  }

  private static EpisodeResult createRollout(
      double initialState, double finalState, boolean settled) {
    List<double[]> states = List.of(new double[] {initialState}, new double[] {finalState});
    return new EpisodeResult(
        states, List.of(0.0, 1.0), settled ? 1 : Double.NaN, Outcome.COMPLETED, settled, 1);
  }
}
