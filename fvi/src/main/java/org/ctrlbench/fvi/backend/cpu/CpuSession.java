package org.ctrlbench.fvi.backend.cpu;

import static org.ctrlbench.fvi.backend.cpu.kernel.FloatKernels.BLOCK_SIZE;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.function.DoubleSupplier;
import org.ctrlbench.envs.expr.CompiledFunction;
import org.ctrlbench.fvi.backend.FviSession;
import org.ctrlbench.fvi.backend.OptimizerSpec;
import org.ctrlbench.fvi.backend.RolloutSpec;
import org.ctrlbench.fvi.backend.TargetBatch;
import org.ctrlbench.fvi.backend.TargetSpec;
import org.ctrlbench.fvi.backend.TrainingResult;
import org.ctrlbench.fvi.backend.ValidationSpec;
import org.ctrlbench.fvi.backend.cpu.kernel.FloatKernels;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.problem.FastSubsystem;
import org.ctrlbench.fvi.problem.RolloutPerturbation;
import org.ctrlbench.fvi.problem.SymbolicClosedLoop;
import org.ctrlbench.models.score.EpisodeResult;
import org.ctrlbench.numerics.concurrent.ParallelExecutor;
import org.jspecify.annotations.Nullable;

/// Distributes blocks of rollouts over threads. Each block has its own random stream and writes its
/// own part of the result, so results do not depend on the thread count.
final class CpuSession implements FviSession {
  private final FloatKernels kernels;
  private final SymbolicClosedLoop loop;
  private final int threadCount;
  private final CompiledFunction encoder;

  /// Null if the loop has no fast states.
  private final @Nullable CompiledFunction fastJacobian;

  private final Map<RolloutPerturbation, CompiledFunction> compiledDynamics = new HashMap<>();
  private EnsembleWeights weights;

  CpuSession(
      FloatKernels kernels,
      SymbolicClosedLoop loop,
      EnsembleWeights initialWeights,
      int threadCount) {
    this.kernels = kernels;
    this.loop = loop;
    this.threadCount = threadCount;
    weights = initialWeights;
    encoder = loop.getFeatureMap().createEncoder().compileFunction();
    FastSubsystem fastSubsystem = loop.getFastSubsystem();
    fastJacobian =
        fastSubsystem.stateIndices().isEmpty() ? null : fastSubsystem.jacobian().compileFunction();
  }

  @Override
  public TargetBatch computeTargets(
      List<double[]> states, RolloutSpec rollout, TargetSpec target, long seed) {
    var calculator = new TargetCalculator(target, loop.getFeatureMap(), states.size());
    simulateBlocks(states, rollout, seed, calculator::computeTargets);
    return calculator.getTrainingSet();
  }

  @Override
  public TrainingResult fitNetwork(TargetBatch targets, OptimizerSpec optimizer, long seed) {
    var trainer = new EnsembleTrainer(kernels, optimizer, threadCount);
    EnsembleTrainer.FittedEnsemble fitted =
        trainer.fitEnsemble(weights, (TrainingSet) targets, seed);
    weights = fitted.weights();
    return fitted.result();
  }

  @Override
  public List<EpisodeResult> validatePolicy(
      List<double[]> initialStates, RolloutSpec rollout, ValidationSpec validation) {
    var runner = new ValidationRunner(validation, rollout.halfRanges(), initialStates.size());
    simulateBlocks(initialStates, rollout, 0, (batch, _) -> runner.runEpisodes(batch));
    return runner.getResults();
  }

  @Override
  public List<double[]> collectStates(
      List<double[]> initialStates,
      RolloutSpec rollout,
      int statesPerRollout,
      int stepInterval,
      long seed) {
    double[][] states = new double[initialStates.size() * statesPerRollout][];
    simulateBlocks(
        initialStates,
        rollout,
        seed,
        (batch, gaussian) -> {
          for (int k = 0; k < statesPerRollout; k++) {
            for (int step = 0; k > 0 && step < stepInterval; step++) {
              batch.advanceStep(gaussian);
            }
            for (int i = 0; i < batch.getRolloutCount(); i++) {
              states[(batch.getFirstIndex() + i) * statesPerRollout + k] =
                  batch.getState(i).clone();
            }
          }
        });
    return List.of(states);
  }

  @Override
  public EnsembleWeights getWeights() {
    return weights;
  }

  @Override
  public void setWeights(EnsembleWeights newWeights) {
    weights = newWeights;
  }

  @Override
  public void close() {
    compiledDynamics.clear();
  }

  /// Calls `simulation` for each block of `initialStates`, with the block's Gaussian samples.
  private void simulateBlocks(
      List<double[]> initialStates,
      RolloutSpec rollout,
      long seed,
      BiConsumer<RolloutBatch, DoubleSupplier> simulation) {
    CompiledFunction dynamics =
        compiledDynamics.computeIfAbsent(
            rollout.perturbation(),
            perturbation -> loop.createDynamics(perturbation).compileFunction());
    var evaluator = new EnsembleEvaluator(kernels, weights);
    ParallelExecutor.runJobs(
        threadCount,
        Math.ceilDiv(initialStates.size(), BLOCK_SIZE),
        () -> {
          var values = new ValueBatch(loop.getFeatureMap(), encoder, evaluator);
          FastStateSolver fastStateSolver =
              fastJacobian == null
                  ? null
                  : new FastStateSolver(loop.getFastSubsystem(), dynamics, fastJacobian);
          var batch = new RolloutBatch(loop, rollout, dynamics, fastStateSolver, values);
          return blockIndex -> {
            batch.resetStates(initialStates, blockIndex * BLOCK_SIZE);
            simulation.accept(batch, new SplittableRandom(seed + blockIndex)::nextGaussian);
          };
        });
  }
}
