package org.ctrlbench.fvi.backend.cpu;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.Random;
import org.ctrlbench.fvi.backend.OptimizerSpec;
import org.ctrlbench.fvi.backend.TrainingResult;
import org.ctrlbench.fvi.backend.cpu.EnsembleTrainer.FittedEnsemble;
import org.ctrlbench.fvi.backend.cpu.kernel.KernelLoader;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.network.NetworkArchitecture;
import org.ctrlbench.fvi.network.RandomNetworks;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class EnsembleTrainerTest {
  private final Random random = new Random(1);

  @Test
  void fitsQuarticWithSmallLoss() {
    TrainingResult result =
        fitEnsemble(
                new OptimizerSpec(60, 100, 3e-3), createWeights(2, 16), createQuarticData(2050), 2)
            .result();
    assertTrue(result.meanLoss() < 0.15, "loss " + result.meanLoss());
    assertEquals(60 * 20, result.stepCount());
  }

  @ParameterizedTest
  @CsvSource({"3, 20, 50, 3", "1, 200, 500, 3", "1, 48, 128, 2", "2, 61, 300, 7", "1, 50, 999, 16"})
  void computesSameWeightsAndLossOnAnyThreadCount(
      int memberCount, int width, int batchSize, int threadCount) {
    EnsembleWeights weights = createWeights(memberCount, width);
    TrainingSet data = createQuarticData(1000);
    var optimizer = new OptimizerSpec(2, batchSize, 1e-3);
    FittedEnsemble expected = fitEnsemble(optimizer, weights, data, 1);
    FittedEnsemble actual = fitEnsemble(optimizer, weights, data, threadCount);
    assertArrayEquals(expected.weights().members().toArray(), actual.weights().members().toArray());
    assertEquals(expected.result(), actual.result());
  }

  /// The targets 2x² + x⁴ for standard normal x; their mean is 5.
  private TrainingSet createQuarticData(int stateCount) {
    float[] x = RandomNetworks.sampleGaussian(stateCount, 1, random);
    float[] targets = new float[stateCount];
    float[] lossWeights = new float[stateCount];
    Arrays.fill(lossWeights, 1);
    for (int i = 0; i < stateCount; i++) {
      targets[i] = x[i] * x[i] * (2 + x[i] * x[i]);
    }
    return new TrainingSet(x, x, targets, lossWeights);
  }

  private EnsembleWeights createWeights(int memberCount, int width) {
    return RandomNetworks.createWeights(
        new NetworkArchitecture(1, 2, width, 1, false), memberCount, random);
  }

  private static FittedEnsemble fitEnsemble(
      OptimizerSpec optimizer, EnsembleWeights weights, TrainingSet data, int threadCount) {
    return new EnsembleTrainer(KernelLoader.getKernels(), optimizer, threadCount)
        .fitEnsemble(weights, data, 7);
  }
}
