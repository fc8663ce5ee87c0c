package org.ctrlbench.adp.data;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.DoubleFunction;
import java.util.stream.IntStream;
import org.ctrlbench.adp.AdpTestTasks;
import org.ctrlbench.adp.settings.DataSettings;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.sim.Controller;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.Outcome;
import org.ctrlbench.envs.sim.Sample;
import org.ctrlbench.models.identification.IntervalIntegrals;
import org.ctrlbench.models.policy.Law;
import org.junit.jupiter.api.Test;

/// The plant is dx/dt = u. Under u = −K x + p it follows x(t) = p/K + (x₀ − p/K) exp(−K t).
class TrainingDataSourceTest {
  private static final PlantContext PLANT = AdpTestTasks.createPlant(AdpTestTasks.INTEGRATOR);
  private static final Law UNIT_GAIN = AdpTestTasks.createScalarLaw(1);
  private static final ExcitationSignal CONSTANT_EXCITATION = (_, v) -> v[0] += 0.5;

  /// Episodes of 2 s in 4 intervals; from x = 1, or from 3 restarts within ±2.
  private static final DataSettings SETTINGS =
      new DataSettings(
          DataSettings.SamplingMode.RESTARTS,
          List.of(),
          2,
          4,
          new double[] {1},
          3,
          new double[] {2},
          1e-10);

  private static DataRequest createRequest(Law law, DataRequest.Content content, int episodeCount) {
    return new DataRequest(law, content, SamplingRegion.STATE_RANGES, episodeCount, 2);
  }

  private static DataRequest createExcitedRequest(int episodeCount) {
    return createRequest(UNIT_GAIN, DataRequest.Content.EXCITED_INTERVALS, episodeCount);
  }

  private static double getFinalState(Dataset dataset) {
    return dataset.intervals().getLast().interval().end().state()[0];
  }

  private static List<Double> getInitialStates(Dataset dataset) {
    return dataset.episodes().stream().map(episode -> episode.initialState()[0]).toList();
  }

  @Test
  void addsExcitationToSingleRun() {
    var source = new SingleRunDataSource(PLANT, SETTINGS, Optional.empty(), CONSTANT_EXCITATION);
    Dataset dataset = source.collectData(createExcitedRequest(1));
    assertEquals(4, dataset.intervals().size());
    assertEquals(0.5 + 0.5 * Math.exp(-2), getFinalState(dataset), 1e-8);
    assertFalse(dataset.regularized());
  }

  @Test
  void dividesSingleRunAmongOnPolicyIterationsWithoutReset() {
    var source =
        new SingleRunDataSource(
            PLANT, SETTINGS, Optional.of(new double[] {3}), CONSTANT_EXCITATION);
    assertEquals(3 * Math.exp(-1), getFinalState(source.collectOnPolicyData(UNIT_GAIN, 2)), 1e-8);
    assertEquals(
        3 * Math.exp(-1 - 2),
        getFinalState(source.collectOnPolicyData(AdpTestTasks.createScalarLaw(2), 2)),
        1e-8);
  }

  @Test
  void restartsFromRequestedStateAndHaltonPoints() {
    var source =
        new RestartDataSource(
            PLANT, SETTINGS, Optional.of(new double[] {0.7}), ExcitationSignal.NONE);
    for (int iteration = 0; iteration < 2; iteration++) {
      Dataset dataset = source.collectOnPolicyData(UNIT_GAIN, 2);
      // The base-2 Halton sequence starts 1/2, 1/4, which ±2 maps to 0, −1.
      assertEquals(List.of(0.7, 0.0, -1.0), getInitialStates(dataset));
      assertEquals(12, dataset.intervals().size());
      assertEquals(-Math.exp(-2), getFinalState(dataset), 1e-8);
    }
  }

  @Test
  void cyclesAdaptiveControllerThroughRestarts() {
    var source =
        new RestartDataSource(
            PLANT, SETTINGS, Optional.of(new double[] {0.7}), ExcitationSignal.NONE);
    Controller integrateState = (_, y, _, _, derivative) -> derivative[0] = y[0];
    for (double initialState : new double[] {0.7, 0, -1, 0.7}) {
      Interval interval = source.runAdaptiveController(_ -> integrateState, new double[] {5}, 4);
      assertEquals(5 + 2 * initialState, interval.end().controllerState()[0], 1e-9);
    }
  }

  @Test
  void reportsDivergenceTimeOfSingleRun() {
    var source = new SingleRunDataSource(PLANT, SETTINGS, Optional.empty(), ExcitationSignal.NONE);
    var error =
        assertThrows(
            DivergenceException.class,
            () -> source.collectOnPolicyData(AdpTestTasks.createScalarLaw(-10), 1));
    assertEquals(AdpLearningError.POLICY_DIVERGED, error.getDetail().code());
    // x = exp(10 t) reaches 1000 half-ranges at t = 0.69 s, which is detected at the end of a step.
    assertEquals(Math.log(1000) / 10, error.getTime(), 0.05);
  }

  @Test
  void suppliesInitialStatesWithoutIntervals() {
    Dataset dataset =
        new RestartDataSource(PLANT, SETTINGS, Optional.empty(), ExcitationSignal.NONE)
            .collectData(createRequest(UNIT_GAIN, DataRequest.Content.INITIAL_STATES, 3));
    assertEquals(3, dataset.episodes().size());
    assertEquals(List.of(), dataset.intervals());
  }

  @Test
  void replacesIntervalsOfSampledRunByWindows() {
    PlantContext plant =
        AdpTestTasks.createPlant(
            AdpTestTasks.INTEGRATOR, Map.of(), Budget.UNLIMITED, "sample_time=0.01");
    Dataset dataset =
        new SingleRunDataSource(plant, SETTINGS, Optional.empty(), CONSTANT_EXCITATION)
            .collectData(createExcitedRequest(1));
    assertFalse(dataset.intervals().isEmpty());
    for (WeightedInterval weighted : dataset.intervals()) {
      Interval window = weighted.interval();
      assertFalse(window.differences().isEmpty());
      assertEquals(
          window.integral(node -> node.input()[0]),
          IntervalIntegrals.computeIncrement(window, Sample::state)[0],
          5e-3);
    }
  }

  @Test
  void samplesInProportionToPriorityWithCertainOutlier() {
    var population = new ArrayList<Observation>();
    for (int k = 0; k < 300; k++) {
      population.add(new Observation(new double[] {k}, k == 7 ? 1e6 : k < 150 ? 1 : 2, List.of()));
    }
    List<Double> states =
        Observation.sampleByPriority(population, 61).stream().map(data -> data.state()[0]).toList();
    assertEquals(61, states.size());
    assertTrue(states.contains(7.0));
    assertEquals(40.0, (double) states.stream().filter(x -> x >= 150).count(), 1);
  }

  /// Returns windows of 4 s at x = 1/count, 2/count, ..., 1, each with `nodeCount` nodes.
  private static List<Interval> createWindows(int count, int nodeCount) {
    return IntStream.rangeClosed(1, count)
        .mapToObj(k -> createWindow((double) k / count, nodeCount))
        .toList();
  }

  private static Interval createWindow(double x, int nodeCount) {
    DoubleFunction<Sample> sampleAt =
        time ->
            new Sample(
                time,
                4.0 / nodeCount,
                new double[] {x},
                new double[0],
                new double[1],
                new double[0]);
    return new Interval(
        sampleAt.apply(0),
        sampleAt.apply(4),
        Collections.nCopies(nodeCount, sampleAt.apply(2)),
        1,
        Outcome.COMPLETED);
  }

  @Test
  void suppliesAllWindowsOfShortLogAndQuarterNearTrim() {
    var source = new LogDataSource(PLANT, createWindows(100, 1), new double[1], false);
    assertEquals(100, source.collectData(createExcitedRequest(1)).intervals().size());
    var nearTrim =
        new DataRequest(
            UNIT_GAIN, DataRequest.Content.EXCITED_INTERVALS, SamplingRegion.NEAR_TRIM, 10, 2);
    assertEquals(0.25, Collections.max(getInitialStates(source.collectData(nearTrim))));
    assertEquals(Optional.empty(), source.findWarning());
    assertTrue(source.supportsWeightCount(50));
    assertFalse(source.supportsWeightCount(51));
  }

  @Test
  void subsamplesLongLogAndWarns() {
    var source = new LogDataSource(PLANT, createWindows(1000, 285), new double[1], false);
    // 4e6 operations allow 200 windows of 285 nodes with 30 + 40 weights.
    var request =
        new DataRequest(
            UNIT_GAIN, DataRequest.Content.EXCITED_INTERVALS, SamplingRegion.STATE_RANGES, 10, 30);
    List<Double> states = getInitialStates(source.collectData(request));
    assertEquals(200, states.size());
    // The probability is proportional to x, so a quarter of the sample lies below 1/2.
    assertEquals(50.0, (double) states.stream().filter(x -> x < 0.5).count(), 1);
    assertEquals(
        Map.of("sampleCount", 200, "windowCount", 1000),
        source.findWarning().orElseThrow().fields());
  }
}
