package org.ctrlbench.fvi.backend;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.concurrent.CancellationException;
import java.util.stream.IntStream;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.sim.Outcome;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.fvi.critic.NetworkCritic;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.problem.ExplorationNoise;
import org.ctrlbench.fvi.problem.FeatureMap;
import org.ctrlbench.fvi.problem.FeatureWhitening;
import org.ctrlbench.fvi.problem.RolloutPerturbation;
import org.ctrlbench.fvi.settings.AdversarySettings;
import org.ctrlbench.fvi.settings.IntegrationScheme;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.score.EpisodeResult;
import org.ctrlbench.models.score.Score;
import org.ctrlbench.models.score.TerminationCriteria;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;
import org.junit.jupiter.params.provider.ValueSource;

/// The behavior that every [FviBackend] must have. A back end's test class extends this one.
///
/// Most cases use dx/dt = x + u with the cost rate x² + u², and a network with V = p x². Its greedy
/// input is u = −p x, so dx/dt = (1 − p) x, the cost rate is (1 + p²) x², and every expected value
/// has a closed form.
public abstract class FviBackendContract extends FviSessionFixture {
  protected static final List<String> PARITY_TASKS =
      List.of("pendulum", "swingup", "hsv", "saturated", "windup", "cross-term", "stiff");

  @ParameterizedTest
  @CsvSource({"EULER, 0.8, 0", "EULER, 0, 0", "EULER, 1, 0.7", "MIDPOINT, 0.8, 0.7"})
  void computesLambdaReturnOfLinearLoop(
      IntegrationScheme scheme, double lambda, double discountRate) {
    TargetBatch batch =
        openLinearSession(P)
            .computeTargets(
                STATES,
                scheme == IntegrationScheme.EULER ? EULER : MIDPOINT,
                new TargetSpec(10, lambda, discountRate, INFINITY, false),
                0);
    double factor = computeTargetFactor(scheme, lambda, discountRate);
    float[] targets = batch.getTargets();
    assertEquals(STATES.size(), batch.getStateCount());
    assertEquals(OptionalInt.empty(), batch.findNonFiniteTarget());
    for (int i = 0; i < targets.length; i++) {
      assertClose(factor * Math.pow(STATES.get(i)[0], 2), targets[i]);
    }
  }

  @Test
  void limitsReturnToMaxExcessValue() {
    // With p = 0.5 the loop is unstable, and every return from x = 1 exceeds V + 0.001.
    TargetBatch batch =
        openLinearSession(0.5)
            .computeTargets(createStates(1), EULER, new TargetSpec(10, 0.8, 0, 0.001, false), 0);
    assertClose((0.5 + 0.001) / 0.5, batch.getTargets()[0]);
  }

  @Test
  void findsFirstNonFiniteTarget() {
    FviSession session = openScalarSession("1 - sqrt(1 + x) + u", P, 1);
    assertEquals(
        OptionalInt.of(2),
        session
            .computeTargets(createStates(0.5, -0.5, -2, 1, -3), MIDPOINT, TARGET, 0)
            .findNonFiniteTarget());
  }

  @Test
  void collectsStatesGroupedByRolloutAndClampsThem() {
    RolloutSpec rollout =
        createRollout(RolloutPerturbation.NONE, IntegrationScheme.EULER, new Range(-2, 1.03));
    List<double[]> states =
        openLinearSession(0.5).collectStates(createStates(1, -1), rollout, 3, 4, 0);
    double growth = Math.pow(1 + 0.5 * DT, 4);
    assertArrayEquals(
        new double[] {1, growth, 1.03, -1, -growth, -growth * growth},
        flattenStates(states),
        TOLERANCE);
  }

  @Test
  void wrapsAnglesInsteadOfClampingThem() {
    Problem problem = parseProblem("{ range = 'pi', angle = true }", "u");
    FeatureMap featureMap = FeatureMap.createIdentity(problem.coordinates());
    FviSession session = openSession(problem, featureMap, createNearIdentityWeights(2, 0), 1);
    RolloutSpec rollout =
        createRollout(RolloutPerturbation.NONE, IntegrationScheme.EULER, new Range(-0.1, 0.1));
    // V = sin²x + (cos x − 1)² = 2 − 2 cos x, so u = −sin x.
    double actual = session.collectStates(createStates(4), rollout, 2, 1, 0).getLast()[0];
    assertClose(4 - DT * Math.sin(4) - 2 * Math.PI, actual);
  }

  @Test
  void rejectsAndShortensUnstableMidpointStep() {
    // |λ| dt = 10, so step 1 is rejected. Step 2 has |λ| h / 2 = TARGET_DERIVATIVE_CHANGE.
    List<double[]> states =
        openLinearSession(1001).collectStates(createStates(1), MIDPOINT, 3, 1, 0);
    double z = -2 * RolloutSpec.TARGET_DERIVATIVE_CHANGE;
    assertArrayEquals(new double[] {1, 1, 1 + z + z * z / 2}, flattenStates(states), TOLERANCE);
  }

  @Test
  void samplesIndependentNoiseWithSpecifiedVariance() {
    var noise = new ExplorationNoise(new double[] {2}, new double[] {0}, DT);
    int rolloutCount = 4000;
    List<double[]> states =
        openLinearSession(P)
            .collectStates(
                Collections.nCopies(rolloutCount, new double[1]),
                createRollout(noise, IntegrationScheme.EULER, Range.UNLIMITED),
                2,
                1,
                5);
    double[] increments =
        IntStream.range(0, rolloutCount).mapToDouble(i -> states.get(2 * i + 1)[0]).toArray();
    // The increments are N(0, σ² dt). Both tolerances are four standard errors.
    double variance = 4 * DT;
    assertEquals(
        0,
        Arrays.stream(increments).average().orElseThrow(),
        4 * Math.sqrt(variance / rolloutCount));
    assertEquals(
        variance,
        Arrays.stream(increments).map(x -> x * x).average().orElseThrow(),
        4 * variance * Math.sqrt(2.0 / rolloutCount));
    assertTrue(Arrays.stream(increments).distinct().count() > 0.99 * rolloutCount);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void reportsWeightedAbsoluteErrorBeforeUpdate(boolean relativeLoss) {
    FviSession session = openLinearSession(P);
    TargetBatch batch =
        session.computeTargets(
            STATES, EULER, new TargetSpec(10, 0.8, 0, INFINITY, relativeLoss), 0);
    TrainingResult result = session.fitNetwork(batch, new OptimizerSpec(1, STATES.size(), 0.1), 0);
    double errorFactor = Math.abs(1 - computeTargetFactor(IntegrationScheme.EULER, 0.8, 0));
    double expected =
        STATES.stream()
            .mapToDouble(x -> x[0] * x[0])
            .map(
                value -> errorFactor * value / (relativeLoss ? value + TargetSpec.VALUE_OFFSET : 1))
            .average()
            .orElseThrow();
    assertEquals(expected, result.meanLoss(), 1e-3 * expected);
  }

  @Test
  void movesBiasByLearningRateInFirstStepOfEveryFit() {
    // The first AMSGrad step is learningRate × sign(gradient). The targets are below V, because
    // p = 3 exceeds the optimum.
    FviSession session = openLinearSession(P);
    double initialBias = getOutputBias(session.getWeights());
    for (int fitCount = 1; fitCount <= 2; fitCount++) {
      session.fitNetwork(
          session.computeTargets(STATES, EULER, TARGET, 0),
          new OptimizerSpec(1, STATES.size(), 1e-3),
          0);
      assertEquals(initialBias - fitCount * 1e-3, getOutputBias(session.getWeights()), 1e-6);
    }
  }

  @Test
  void dropsIncompleteMinibatch() {
    FviSession session = openLinearSession(P);
    TargetBatch batch = session.computeTargets(STATES, EULER, TARGET, 0);
    assertEquals(3 * 4, session.fitNetwork(batch, new OptimizerSpec(3, 32, 1e-3), 0).stepCount());
  }

  @Test
  void convergesToRiccatiSolution() {
    FviSession session = openLinearSession(P);
    for (int iteration = 0; iteration < 20; iteration++) {
      TargetBatch batch =
          session.computeTargets(STATES, MIDPOINT, new TargetSpec(30, 1, 0, INFINITY, true), 0);
      session.fitNetwork(
          batch, new OptimizerSpec(10, 32, 0.01 * Math.pow(0.8, iteration)), iteration);
    }
    // 2p − p² + 1 = 0
    double value =
        new NetworkCritic(createScalarFeatureMap(P), session.getWeights()).value(new double[] {1});
    assertEquals(1 + Math.sqrt(2), value, 0.01);
  }

  @Test
  void dependsOnBothSeedsButNotOnThreadCount() {
    Object[] expected = trainWithAdversaries(1, 1, 1);
    assertArrayEquals(expected, trainWithAdversaries(3, 1, 1));
    assertFalse(Arrays.deepEquals(expected, trainWithAdversaries(1, 100, 1)));
    assertFalse(Arrays.deepEquals(expected, trainWithAdversaries(1, 1, 100)));
  }

  @Test
  void usesFittedWeightsUntilTheyAreReplaced() {
    FviSession session = openLinearSession(P);
    EnsembleWeights initialWeights = session.getWeights();
    TargetBatch batch = session.computeTargets(STATES, EULER, TARGET, 0);
    float[] initialTargets = batch.getTargets();
    session.fitNetwork(batch, new OptimizerSpec(2, 32, 0.01), 0);
    assertFalse(
        Arrays.equals(
            initialTargets, session.computeTargets(STATES, EULER, TARGET, 0).getTargets()));
    session.setWeights(initialWeights);
    assertArrayEquals(
        initialTargets, session.computeTargets(STATES, EULER, TARGET, 0).getTargets());
  }

  @ParameterizedTest
  @CsvSource({
    "3, 100, 2000, 0, COMPLETED, true, 228", // converged: 0.98²ᵏ ≤ 1e-4
    "0.5, 100, 2000, 0, ESCAPED, false, 601", // 1.005ᵏ > 10 half-ranges of 2
    "3, 0.495, 2000, 0, COMPLETED, false, 50", // x = 0.36 is outside the settling distance
    "3, 1.195, 2000, 0, COMPLETED, true, 120", // x = 0.089 is within it
    "3, 100, 7, 1, COMPLETED, true, 7", // too short to settle, and the value fell
    "0.5, 100, 7, 1, COMPLETED, false, 7" // too short to settle, and the value rose
  })
  void endsAndClassifiesValidationEpisode(
      double p,
      double maxSeconds,
      int maxStepCount,
      double settlingSeconds,
      Outcome expectedOutcome,
      boolean expectedSettled,
      int expectedStepCount) {
    var spec = new ValidationSpec(CRITERIA, maxSeconds, maxStepCount, settlingSeconds, List.of(0));
    EpisodeResult episode =
        openLinearSession(p).validatePolicy(createStates(1), EULER, spec).getFirst();
    assertEquals(expectedOutcome, episode.outcome());
    assertEquals(expectedSettled, episode.settled());
    assertEquals(expectedStepCount, episode.stepCount());
    double growth = 1 + DT * (1 - p);
    double x = Math.pow(growth, expectedStepCount);
    assertClose(x, episode.states().getLast()[0]);
    assertClose(expectedStepCount * DT, episode.getEndTime());
    assertClose(DT * (1 + p * p) * (1 - x * x) / (1 - growth * growth) + p * x * x, episode.cost());
  }

  @Test
  void failsValidationEpisodeOutsideDomainOfDynamics() {
    FviSession session = openScalarSession("1 - sqrt(1 + x) + u", P, 1);
    EpisodeResult episode = session.validatePolicy(createStates(-2), EULER, VALIDATION).getFirst();
    assertEquals(Outcome.STALLED, episode.outcome());
    assertFalse(episode.settled());
  }

  @Test
  void recordsTrajectoryOfEachEpisodeWithRelativeSpacing() {
    List<EpisodeResult> episodes = openLinearSession(P).validatePolicy(STATES, EULER, VALIDATION);
    for (int i = 0; i < STATES.size(); i++) {
      assertArrayEquals(STATES.get(i), episodes.get(i).states().getFirst());
    }
    // x falls by the factor 0.98 per step, and 0.98⁻ᵏ − 1 > 0.2 first holds for k = 10. The final
    // state is that of step 50.
    double[] expected =
        IntStream.range(0, 6).mapToDouble(k -> -1.51 * Math.pow(0.98, 10 * k)).toArray();
    assertArrayEquals(expected, flattenStates(episodes.getFirst().states()), TOLERANCE);
  }

  @Test
  void throwsCancellationExceptionWhenInterrupted() {
    FviSession session = openLinearSession(P);
    TargetBatch batch = session.computeTargets(STATES, EULER, TARGET, 0);
    Thread.currentThread().interrupt();
    assertThrows(
        CancellationException.class,
        () -> session.fitNetwork(batch, new OptimizerSpec(1, 32, 0.01), 0));
    assertThrows(
        CancellationException.class, () -> session.computeTargets(STATES, EULER, TARGET, 0));
    assertThrows(CancellationException.class, () -> session.collectStates(STATES, EULER, 2, 1, 0));
    assertThrows(
        CancellationException.class, () -> session.validatePolicy(STATES, EULER, VALIDATION));
    assertTrue(Thread.interrupted());
  }

  /// Covers both adversary models, both schemes, every operation of the expression language, two
  /// coupled fast states, and shapes that are no multiple of a vector or a tile.
  @ParameterizedTest
  @CsvSource({
    "hsv, ABSOLUTE, EULER, 2, 3, 21, 70",
    "functions, RELATIVE, MIDPOINT, 3, 1, 8, 1",
    "two-fast-states, RELATIVE, MIDPOINT, 1, 1, 8, 32"
  })
  void agreesWithReferenceBackend(
      String taskName,
      AdversarySettings.Scaling scaling,
      IntegrationScheme scheme,
      int memberCount,
      int depth,
      int width,
      int batchSize) {
    Task task =
        switch (taskName) {
          case "functions" -> Tasks.parseTask(taskName, FUNCTIONS_TASK);
          case "two-fast-states" -> Tasks.parseTask(taskName, TWO_FAST_STATES_TASK);
          default -> Tasks.load(taskName);
        };
    BackendComparison.of(task, scaling, scheme, memberCount, depth, width)
        .assertAgreement(createBackend(), batchSize);
  }

  /// The parity test of the compiled loop. The tasks cover a wrapped angle with a log-cos cost, a
  /// saturated input, integral states with scaled coordinates and a state that is not fed back,
  /// anti-windup, a cross term, and a fast state.
  @ParameterizedTest
  @FieldSource("PARITY_TASKS")
  protected void matchesEvaluatorCostForSamePolicy(String taskName) {
    // A reference prefilter belongs to scoring only, so it is removed from the task.
    String taskText =
        switch (taskName) {
          case "saturated" -> SATURATED_TASK;
          case "windup" -> WINDUP_TASK;
          case "cross-term" -> CROSS_TERM_TASK;
          case "stiff" -> STIFF_TASK;
          default -> Tasks.load(taskName).source().text().replaceAll(", prefilter = [0-9.]+", "");
        };
    Task task = Tasks.parseTask(taskName, taskText);
    var trainer = new Trainer(task);
    Problem problem = trainer.getProblem();
    FeatureMap featureMap = FeatureWhitening.createFeatureMap(problem);
    // The rows of L for fast features must be those of the identity.
    boolean stiff = !featureMap.getFastStateIndices().isEmpty();
    assertEquals(taskName.equals("stiff"), stiff);
    EnsembleWeights weights =
        createNearIdentityWeights(featureMap.getFeatureCount(), stiff ? 0 : 0.01);
    List<double[]> initialStates =
        List.of(task.initialStates().getFirst(), task.initialStates().getLast());
    Score score =
        trainer
            .evaluator(Map.of(), 1)
            .score(
                new NetworkCritic(featureMap, weights).createGreedyPolicy(problem), initialStates);

    double horizon = problem.scales().horizon();
    double dt = horizon / 4000;
    List<Double> halfRanges =
        Arrays.stream(problem.scales().region().getHalfRanges())
            .limit(featureMap.periods().length)
            .boxed()
            .toList();
    var rollout =
        new RolloutSpec(
            RolloutPerturbation.NONE,
            IntegrationScheme.MIDPOINT,
            dt,
            halfRanges,
            Collections.nCopies(problem.coordinates().size(), Range.UNLIMITED));
    List<EpisodeResult> episodes =
        openSession(problem, featureMap, weights, 1)
            .validatePolicy(
                initialStates.stream().map(problem.frame()::toDesignState).toList(),
                rollout,
                new ValidationSpec(
                    TerminationCriteria.SCORING, horizon - dt / 2, 100_000, 0, List.of()));
    // With L = I, the critic gives the quadratic value that the episode adds to its running cost.
    var quadraticCritic =
        new NetworkCritic(featureMap, createNearIdentityWeights(featureMap.getFeatureCount(), 0));
    for (int i = 0; i < initialStates.size(); i++) {
      double expected = score.getCostsOrNaN()[i];
      EpisodeResult episode = episodes.get(i);
      assertEquals(
          expected,
          episode.cost() - quadraticCritic.value(episode.states().getLast()),
          1e-4 * expected);
    }
  }
}
