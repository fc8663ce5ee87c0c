package org.ctrlbench.fvi.backend;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.fvi.backend.cpu.CpuBackend;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.network.NetworkArchitecture;
import org.ctrlbench.fvi.network.RandomNetworks;
import org.ctrlbench.fvi.problem.AbsoluteAdversaryModel;
import org.ctrlbench.fvi.problem.AdversaryModel.Strengths;
import org.ctrlbench.fvi.problem.FeatureMap;
import org.ctrlbench.fvi.problem.FeatureWhitening;
import org.ctrlbench.fvi.problem.RelativeAdversaryModel;
import org.ctrlbench.fvi.problem.SymbolicClosedLoop;
import org.ctrlbench.fvi.settings.AdversarySettings;
import org.ctrlbench.fvi.settings.IntegrationScheme;
import org.ctrlbench.models.problem.Problem;

/// Runs one iteration of rFVI with a random network on a back end and on the default CPU back end,
/// whose passes are tested against Deeplearning4j.
public record BackendComparison(
    SymbolicClosedLoop loop, EnsembleWeights weights, RolloutSpec rollout, List<double[]> states) {
  private static final int STATE_COUNT = 151;
  private static final int STEP_COUNT = 6;
  private static final double LEARNING_RATE = 1e-4;

  /// @param displacements each state's change in one step, which depends on the network's gradient
  /// @param weightChanges the effect of two epochs
  private record IterationResult(
      double[] values,
      double[] displacements,
      double[] targets,
      double loss,
      double[] weightChanges) {}

  public static BackendComparison of(
      Task task,
      AdversarySettings.Scaling scaling,
      IntegrationScheme scheme,
      int memberCount,
      int depth,
      int width) {
    Problem problem = Problem.of(task);
    FeatureMap featureMap = FeatureWhitening.createFeatureMap(problem);
    var loop =
        new SymbolicClosedLoop(
            problem,
            featureMap,
            problem.model().getEquations().getParameterNames().stream().limit(2).toList(),
            true);
    var random = new Random(1);
    var architecture =
        new NetworkArchitecture(
            featureMap.getFeatureCount(), depth, width, depth > 1 ? 2.5 : 1, depth > 1);
    double dt = 0.01 / problem.scales().maxEigenvalueModulus();
    var strengths = new Strengths(0.01, 0.05, 0.01, 0.1);
    var adversaries =
        switch (scaling) {
          case ABSOLUTE -> new AbsoluteAdversaryModel(strengths, dt);
          case RELATIVE ->
              new RelativeAdversaryModel(strengths, problem.scales().minDecayRate(), STEP_COUNT);
        };
    double[] halfRanges = problem.scales().region().getHalfRanges();
    var rollout =
        new RolloutSpec(
            new UnitNoisePerturbation(adversaries),
            scheme,
            dt,
            Arrays.stream(halfRanges, 0, featureMap.periods().length).boxed().toList(),
            Collections.nCopies(loop.getStateCount(), Range.UNLIMITED));
    List<double[]> states =
        Stream.generate(() ->
                IntStream.range(0, loop.getStateCount())
                    .mapToDouble(j ->
                        j < featureMap.periods().length
                            ? random.nextDouble(-0.5, 0.5) * halfRanges[j]
                            : 0)
                    .toArray())
            .limit(STATE_COUNT)
            .toList();
    return new BackendComparison(
        loop, RandomNetworks.createWeights(architecture, memberCount, random), rollout, states);
  }

  public void assertAgreement(FviBackend backend, int batchSize) {
    IterationResult expected = runIteration(new CpuBackend(), batchSize);
    IterationResult actual = runIteration(backend, batchSize);
    assertRelativeError("values", expected.values, actual.values, 1e-5);
    assertRelativeError("displacements", expected.displacements, actual.displacements, 1e-5);
    assertRelativeError("targets", expected.targets, actual.targets, 1e-5);
    assertEquals(expected.loss, actual.loss, 1e-3 * expected.loss);
    // The changes are about 10⁻³ of the weights, so their rounding error is 10³ times as large.
    assertRelativeError("weight changes", expected.weightChanges, actual.weightChanges, 1e-3);
  }

  private IterationResult runIteration(FviBackend backend, int batchSize) {
    try (FviSession session = backend.openSession(loop, weights, 1)) {
      // The target of a rollout of zero duration is the value.
      var instant =
          new RolloutSpec(
              rollout.perturbation(),
              IntegrationScheme.EULER,
              0,
              rollout.halfRanges(),
              rollout.clipBounds());
      var target = new TargetSpec(STEP_COUNT, 0.8, 0.1, Double.POSITIVE_INFINITY, true);
      double[] values =
          convertToDoubles(session.computeTargets(states, instant, target, 0).getTargets());
      List<double[]> pairs = session.collectStates(states, rollout, 2, 1, 0);
      double[] displacements =
          IntStream.range(0, STATE_COUNT)
              .mapToObj(i -> subtractVectors(pairs.get(2 * i + 1), pairs.get(2 * i)))
              .flatMapToDouble(Arrays::stream)
              .toArray();
      TargetBatch batch = session.computeTargets(states, rollout, target, 0);
      double loss =
          session.fitNetwork(batch, new OptimizerSpec(2, batchSize, LEARNING_RATE), 7).meanLoss();
      return new IterationResult(
          values,
          displacements,
          convertToDoubles(batch.getTargets()),
          loss,
          subtractVectors(flattenWeights(session.getWeights()), flattenWeights(weights)));
    }
  }

  private static void assertRelativeError(
      String name, double[] expected, double[] actual, double tolerance) {
    double error = computeNorm(subtractVectors(actual, expected)) / computeNorm(expected);
    assertTrue(error <= tolerance, "The %s have the relative error %s.".formatted(name, error));
  }

  private static double computeNorm(double[] vector) {
    return Math.sqrt(Arrays.stream(vector).map(x -> x * x).sum());
  }

  private static double[] subtractVectors(double[] a, double[] b) {
    return IntStream.range(0, a.length).mapToDouble(i -> a[i] - b[i]).toArray();
  }

  private static double[] flattenWeights(EnsembleWeights weights) {
    return weights.members().stream()
        .map(BackendComparison::convertToDoubles)
        .flatMapToDouble(Arrays::stream)
        .toArray();
  }

  private static double[] convertToDoubles(float[] values) {
    return IntStream.range(0, values.length).mapToDouble(i -> values[i]).toArray();
  }
}
