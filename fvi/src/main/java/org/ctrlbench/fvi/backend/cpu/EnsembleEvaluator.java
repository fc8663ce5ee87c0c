package org.ctrlbench.fvi.backend.cpu;

import static org.ctrlbench.fvi.backend.cpu.kernel.FloatKernels.BLOCK_SIZE;

import java.util.Arrays;
import java.util.List;
import org.ctrlbench.fvi.backend.cpu.kernel.FloatKernels;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.network.NetworkArchitecture;

/// The fused value and gradient pass of an ensemble on one block of states. Fill [#inputs] and
/// [#errors], call [#evaluateBlock], and read the outputs. Each thread needs its own copy.
public final class EnsembleEvaluator {
  /// The block z.
  public final float[] inputs;

  /// The block e.
  public final float[] errors;

  /// One row: the mean over members of |L(z)ᵀe|².
  public final float[] values = new float[BLOCK_SIZE];

  /// The block ∂value/∂z.
  final float[] inputGradients;

  /// The block ∂value/∂e.
  final float[] errorGradients;

  private final FloatKernels kernels;
  private final NetworkArchitecture architecture;
  private final List<LayerParameters> members;
  private final MemberEvaluator memberEvaluator;
  private final float[] valueWeights = new float[BLOCK_SIZE];
  private final float[] gradientWeights = new float[BLOCK_SIZE];

  public EnsembleEvaluator(FloatKernels kernels, EnsembleWeights weights) {
    this(
        kernels,
        weights.architecture(),
        weights.members().stream()
            .map(member -> new LayerParameters(weights.architecture(), member))
            .toList());
  }

  private EnsembleEvaluator(
      FloatKernels kernels, NetworkArchitecture architecture, List<LayerParameters> members) {
    this.kernels = kernels;
    this.architecture = architecture;
    this.members = members;
    memberEvaluator = new MemberEvaluator(kernels, architecture);
    inputs = memberEvaluator.inputs;
    errors = memberEvaluator.errors;
    inputGradients = MemberEvaluator.allocateBlock(architecture.featureCount());
    errorGradients = MemberEvaluator.allocateBlock(architecture.featureCount());
    Arrays.fill(valueWeights, 1f / members.size());
    Arrays.fill(gradientWeights, 2f / members.size());
  }

  /// Creates an evaluator that shares the weights and has its own working memory.
  public EnsembleEvaluator createCopy() {
    return new EnsembleEvaluator(kernels, architecture, members);
  }

  /// Computes the value and both gradients at the first `stateCount` states of the block.
  public void evaluateBlock(int stateCount) {
    Arrays.fill(values, 0);
    Arrays.fill(inputGradients, 0);
    Arrays.fill(errorGradients, 0);
    for (LayerParameters member : members) {
      memberEvaluator.computeValues(member, stateCount);
      kernels.addProduct(values, 0, memberEvaluator.values, 0, valueWeights, 0);
      memberEvaluator.addFeatureGradients(
          member, stateCount, gradientWeights, inputGradients, errorGradients);
    }
  }
}
