package org.ctrlbench.fvi.backend.cpu;

import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.ctrlbench.fvi.backend.TargetBatch;

/// The regression data, in host memory. The loss is the mean over states and members of lossWeight
/// × |value − target|.
///
/// @param inputs the vectors z of all states, concatenated
/// @param errors the vectors e of all states, concatenated

public record TrainingSet(float[] inputs, float[] errors, float[] targets, float[] lossWeights)
    implements TargetBatch {
  @Override
  public int getStateCount() {
    return targets.length;
  }

  @Override
  public OptionalInt findNonFiniteTarget() {
    return IntStream.range(0, targets.length).filter(i -> !Float.isFinite(targets[i])).findFirst();
  }

  @Override
  public float[] getTargets() {
    return targets.clone();
  }
}
