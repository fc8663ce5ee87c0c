package org.ctrlbench.fvi.backend.cpu.kernel;

import org.ctrlbench.fvi.backend.OptimizerSpec;

/// AMSGrad (Reddi, Kale and Kumar 2018) with coupled weight decay, for a range of the parameter
/// array c.
///
/// ```
/// g = ∂loss/∂c + 10⁻⁶ c;  m = 0.9 m + 0.1 g;  v = 0.999 v + 0.001 g²;  v̂ = max(v̂, v)
/// c = c − learningRate (m / (1 − 0.9ᵗ)) / (√(v̂ / (1 − 0.999ᵗ)) + 10⁻⁸)
/// ```
public final class AmsGrad {
  static final float WEIGHT_DECAY = (float) OptimizerSpec.WEIGHT_DECAY;
  static final float FIRST_MOMENT_RATE = (float) (1 - OptimizerSpec.FIRST_MOMENT_DECAY);
  static final float SECOND_MOMENT_RATE = (float) (1 - OptimizerSpec.SECOND_MOMENT_DECAY);

  final int fromIndex;
  final float[] firstMoments;
  final float[] secondMoments;
  final float[] maxSecondMoments;
  private double firstMomentBias = 1;
  private double secondMomentBias = 1;

  /// Creates an optimizer whose moments are zero. Both indices must be multiples of
  /// [FloatKernels#ALIGNMENT].
  public AmsGrad(int fromIndex, int toIndex) {
    this.fromIndex = fromIndex;
    int parameterCount = toIndex - fromIndex;
    firstMoments = new float[parameterCount];
    secondMoments = new float[parameterCount];
    maxSecondMoments = new float[parameterCount];
  }

  /// Applies one descent step to `parameters`, in place.
  public void updateParameters(
      FloatKernels kernels, float[] parameters, float[] gradient, double learningRate) {
    firstMomentBias *= OptimizerSpec.FIRST_MOMENT_DECAY;
    secondMomentBias *= OptimizerSpec.SECOND_MOMENT_DECAY;
    // Both bias corrections reduce to two scalars: c −= stepSize m / (√v̂ + ε′).
    double correction = Math.sqrt(1 - secondMomentBias);
    float stepSize = (float) (learningRate * correction / (1 - firstMomentBias));
    kernels.applyAmsGrad(
        parameters, gradient, this, stepSize, (float) (OptimizerSpec.EPSILON * correction));
  }
}
