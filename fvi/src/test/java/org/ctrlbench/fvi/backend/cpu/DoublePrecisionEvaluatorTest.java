package org.ctrlbench.fvi.backend.cpu;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Random;
import org.ctrlbench.fvi.backend.cpu.kernel.FloatKernels;
import org.ctrlbench.fvi.backend.cpu.kernel.KernelLoader;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.network.NetworkArchitecture;
import org.ctrlbench.fvi.network.RandomNetworks;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DoublePrecisionEvaluatorTest {
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void matchesFusedPassToSinglePrecision(boolean linearLastDiagonal) {
    var architecture = new NetworkArchitecture(3, 2, 10, 2, linearLastDiagonal);
    EnsembleWeights weights = RandomNetworks.createWeights(architecture, 2, new Random(3));
    double[] features = {0.5, -1, 0.25, 0.75, 1.5, -2};
    var expected = new EnsembleEvaluator(KernelLoader.getKernels(), weights);
    for (int j = 0; j < 3; j++) {
      expected.inputs[j * FloatKernels.BLOCK_SIZE] = (float) features[j];
      expected.errors[j * FloatKernels.BLOCK_SIZE] = (float) features[3 + j];
    }
    expected.evaluateBlock(1);

    double[] gradient = new double[6];
    double value = new DoublePrecisionEvaluator(weights).evaluateFeatures(features, gradient);
    assertEquals(expected.values[0], value, 1e-5);
    for (int j = 0; j < 3; j++) {
      assertEquals(expected.inputGradients[j * FloatKernels.BLOCK_SIZE], gradient[j], 1e-5);
      assertEquals(expected.errorGradients[j * FloatKernels.BLOCK_SIZE], gradient[3 + j], 1e-5);
    }
  }
}
