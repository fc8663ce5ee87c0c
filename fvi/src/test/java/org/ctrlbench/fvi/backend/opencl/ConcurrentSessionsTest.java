package org.ctrlbench.fvi.backend.opencl;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.fvi.backend.FviBackend;
import org.ctrlbench.fvi.backend.FviSession;
import org.ctrlbench.fvi.backend.OptimizerSpec;
import org.ctrlbench.fvi.backend.RolloutSpec;
import org.ctrlbench.fvi.backend.TargetBatch;
import org.ctrlbench.fvi.backend.TargetSpec;
import org.ctrlbench.fvi.backend.opencl.driver.DeviceInfo;
import org.ctrlbench.fvi.backend.opencl.source.DeviceTilingSelector;
import org.ctrlbench.fvi.backend.opencl.source.NetworkTiling;
import org.ctrlbench.fvi.backend.opencl.source.ParameterLayout;
import org.ctrlbench.fvi.backend.opencl.source.TilingSelector;
import org.ctrlbench.fvi.backend.opencl.source.UpdateTiling;
import org.ctrlbench.fvi.network.NetworkArchitecture;
import org.ctrlbench.fvi.network.RandomNetworks;
import org.ctrlbench.fvi.problem.AbsoluteAdversaryModel;
import org.ctrlbench.fvi.problem.AdversaryModel;
import org.ctrlbench.fvi.problem.FeatureMap;
import org.ctrlbench.fvi.problem.SymbolicClosedLoop;
import org.ctrlbench.fvi.settings.IntegrationScheme;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.numerics.concurrent.ParallelExecutor;
import org.junit.jupiter.api.Test;

/// A seed must give the same bits whatever else runs on the device.
class ConcurrentSessionsTest {
  private static final int MEMBER_COUNT = 2;
  private static final List<double[]> STATES =
      IntStream.range(0, 151).mapToObj(i -> new double[] {0.02 * i - 1.5, Math.sin(i)}).toList();
  private static final RolloutSpec ROLLOUT =
      new RolloutSpec(
          new AbsoluteAdversaryModel(new AdversaryModel.Strengths(0.1, 0.1, 0.1, 0), 0.01),
          IntegrationScheme.EULER,
          0.01,
          List.of(1.0, 1.0),
          List.of(Range.UNLIMITED, Range.UNLIMITED));

  private final Problem problem = Problem.of(Tasks.load("sos"));
  private final SymbolicClosedLoop loop =
      new SymbolicClosedLoop(
          problem, FeatureMap.createIdentity(problem.coordinates()), List.of(), true);

  @Test
  void givesIdenticalWeightsWithSmallAndLargeTiles() {
    // Every launch fills a device with one compute unit, and none fills one with a million.
    Object[] expected = trainSeeds(createBackend(1_000_000, _ -> {}), 70).getFirst();
    assertArrayEquals(expected, trainSeeds(createBackend(1, _ -> {}), 70).getFirst());
  }

  @Test
  void batchesFitsWithSameScheduleWithoutChangingWeights() {
    var maxJobCount = new AtomicInteger();
    FviBackend backend =
        createBackend(1, jobCount -> maxJobCount.accumulateAndGet(jobCount, Math::max));
    int[] batchSizes = {70, 70, 33, 70};
    List<Object[]> actual = trainSeeds(backend, batchSizes);
    assertEquals(3, maxJobCount.get());
    assertFalse(Arrays.deepEquals(actual.get(0), actual.get(1)));
    for (int seed = 0; seed < batchSizes.length; seed++) {
      try (FviSession session = openSession(backend, seed)) {
        assertArrayEquals(
            fitNetwork(session, computeTargets(session, seed), batchSizes[seed], seed),
            actual.get(seed));
      }
    }
  }

  @Test
  void completesOtherJobsWhenThreadOfBatchIsInterrupted() {
    var wasInterrupted = new AtomicBoolean();
    FviBackend backend =
        createBackend(
            1,
            jobCount -> {
              if (jobCount == 2 && wasInterrupted.compareAndSet(false, true)) {
                Thread.currentThread().interrupt();
              }
            });
    Object[] expected = trainSeeds(backend, 70).getFirst();
    try (FviSession first = openSession(backend, 0);
        FviSession second = openSession(backend, 0)) {
      List<CompletableFuture<Object[]>> fits =
          Stream.of(first, second)
              .map(session -> Map.entry(session, computeTargets(session, 0)))
              .toList()
              .stream()
              .map(entry ->
                  CompletableFuture.supplyAsync(
                      () -> fitNetwork(entry.getKey(), entry.getValue(), 70, 0),
                      task -> new Thread(task).start()))
              .toList();
      CompletableFuture.allOf(fits.get(0), fits.get(1)).exceptionally(_ -> null).join();
      int failedIndex = fits.getFirst().isCompletedExceptionally() ? 0 : 1;
      var error = assertThrows(CompletionException.class, fits.get(failedIndex)::join);
      assertTrue(error.getCause() instanceof CancellationException, error::toString);
      assertArrayEquals(expected, fits.get(1 - failedIndex).join());
    }
  }

  /// Runs one iteration for each seed. All targets are computed before any fit is submitted.
  private List<Object[]> trainSeeds(FviBackend backend, int... batchSizes) {
    int count = batchSizes.length;
    List<FviSession> sessions =
        IntStream.range(0, count).mapToObj(seed -> openSession(backend, seed)).toList();
    try {
      List<TargetBatch> targets =
          ParallelExecutor.mapIndices(
              count, count, seed -> computeTargets(sessions.get(seed), seed));
      return ParallelExecutor.mapIndices(
          count,
          count,
          seed -> fitNetwork(sessions.get(seed), targets.get(seed), batchSizes[seed], seed));
    } finally {
      sessions.forEach(FviSession::close);
    }
  }

  private FviSession openSession(FviBackend backend, int seed) {
    var architecture = new NetworkArchitecture(2, 2, 8, 1, false);
    return backend.openSession(
        loop, RandomNetworks.createWeights(architecture, MEMBER_COUNT, new Random(seed)), 1);
  }

  private static TargetBatch computeTargets(FviSession session, int seed) {
    return session.computeTargets(STATES, ROLLOUT, new TargetSpec(5, 0.8, 0, 100, true), seed);
  }

  private static Object[] fitNetwork(
      FviSession session, TargetBatch targets, int batchSize, int seed) {
    double loss =
        session
            .fitNetwork(targets, new OptimizerSpec(3, batchSize, 0.01 * (seed + 1)), seed)
            .meanLoss();
    return new Object[] {loss, session.getWeights().members().toArray()};
  }

  /// @param batchListener receives the number of jobs in each batch, on the thread that runs it
  private static FviBackend createBackend(int computeUnitCount, IntConsumer batchListener) {
    var selector =
        new DeviceTilingSelector(
            new DeviceInfo("test", true, true, computeUnitCount, 256, 32 << 10, 1 << 30));
    return new OpenClBackend(
        TestDevices.requireDevice(),
        new TilingSelector() {
          @Override
          public NetworkTiling selectNetworkTiling(
              ParameterLayout layout, long passCount, boolean training) {
            return selector.selectNetworkTiling(layout, passCount, training);
          }

          @Override
          public UpdateTiling selectUpdateTiling(ParameterLayout layout, int memberCount) {
            batchListener.accept(memberCount / MEMBER_COUNT);
            return selector.selectUpdateTiling(layout, memberCount);
          }
        });
  }
}
