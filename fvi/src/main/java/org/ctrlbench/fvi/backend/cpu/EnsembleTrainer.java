package org.ctrlbench.fvi.backend.cpu;

import java.util.List;
import org.ctrlbench.fvi.backend.MinibatchOrder;
import org.ctrlbench.fvi.backend.OptimizerSpec;
import org.ctrlbench.fvi.backend.TrainingResult;
import org.ctrlbench.fvi.backend.cpu.kernel.FloatKernels;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.network.NetworkArchitecture;
import org.ctrlbench.numerics.concurrent.ParallelExecutor;

/// Fits an ensemble as [OptimizerSpec] defines. The members' gradients are independent, so the
/// members are fitted in parallel without synchronization. Any further threads are divided among
/// them.
public record EnsembleTrainer(FloatKernels kernels, OptimizerSpec optimizer, int threadCount) {
  /// The fitted weights and the statistics of the fit.
  public record FittedEnsemble(EnsembleWeights weights, TrainingResult result) {}

  private record FittedMember(float[] parameters, double meanLoss) {}

  /// Fits a copy of `initialWeights`, with the minibatch order drawn from `seed`.
  public FittedEnsemble fitEnsemble(
      EnsembleWeights initialWeights, TrainingSet trainingSet, long seed) {
    List<float[]> members = initialWeights.members();
    NetworkArchitecture architecture = initialWeights.architecture();
    int batchCount = trainingSet.getStateCount() / optimizer.batchSize();
    List<FittedMember> fittedMembers =
        ParallelExecutor.mapIndices(
            threadCount,
            members.size(),
            memberIndex -> {
              var trainer =
                  new MemberTrainer(
                      kernels,
                      architecture,
                      members.get(memberIndex),
                      members.size(),
                      trainingSet,
                      optimizer,
                      Math.max(1, threadCount / members.size()));
              return fitMember(trainer, trainingSet.getStateCount(), seed);
            });
    double meanLoss =
        fittedMembers.stream().mapToDouble(FittedMember::meanLoss).sum() / members.size();
    return new FittedEnsemble(
        new EnsembleWeights(
            architecture, fittedMembers.stream().map(FittedMember::parameters).toList()),
        new TrainingResult(meanLoss, (long) optimizer.epochCount() * batchCount));
  }

  private FittedMember fitMember(MemberTrainer trainer, int stateCount, long seed) {
    var order = new MinibatchOrder(stateCount, seed);
    double meanLoss = 0;
    for (int epoch = 0; epoch < optimizer.epochCount(); epoch++) {
      meanLoss = trainer.fitEpoch(order.shuffleIndices());
    }
    return new FittedMember(trainer.getParameters(), meanLoss);
  }
}
