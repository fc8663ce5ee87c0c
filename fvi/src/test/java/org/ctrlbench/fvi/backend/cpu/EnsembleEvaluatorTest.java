package org.ctrlbench.fvi.backend.cpu;

import static org.ctrlbench.fvi.backend.cpu.kernel.FloatKernels.BLOCK_SIZE;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ctrlbench.fvi.backend.cpu.kernel.FloatKernels;
import org.ctrlbench.fvi.backend.cpu.kernel.KernelLoader;
import org.ctrlbench.fvi.backend.cpu.kernel.ScalarKernels;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.network.NetworkArchitecture;
import org.ctrlbench.fvi.network.RandomNetworks;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/// Compares the fused passes with Deeplearning4j.
class EnsembleEvaluatorTest {
  static Stream<Arguments> createCases() {
    return Stream.of(
            new NetworkArchitecture(1, 1, 3, 1, false),
            new NetworkArchitecture(3, 2, 50, 1, true),
            new NetworkArchitecture(6, 3, 96, 7.5, false),
            new NetworkArchitecture(12, 2, 128, 2, false))
        .flatMap(architecture ->
            Stream.of(KernelLoader.getKernels(), new ScalarKernels())
                .map(kernels -> Arguments.of(architecture, kernels)));
  }

  @ParameterizedTest
  @MethodSource("createCases")
  void matchesDl4jValueAndFeatureGradients(NetworkArchitecture architecture, FloatKernels kernels) {
    var random = new Random(1);
    EnsembleWeights weights = RandomNetworks.createWeights(architecture, 2, random);
    int d = architecture.featureCount();
    int stateCount = 37;
    float[] z = RandomNetworks.sampleGaussian(d * stateCount, 2, random);
    float[] e = RandomNetworks.sampleGaussian(d * stateCount, 1, random);
    var evaluator = new EnsembleEvaluator(kernels, weights).createCopy();
    for (int i = 0; i < d * stateCount; i++) {
      evaluator.inputs[i % d * BLOCK_SIZE + i / d] = z[i];
      evaluator.errors[i % d * BLOCK_SIZE + i / d] = e[i];
    }
    evaluator.evaluateBlock(stateCount);

    var firstMember = new Dl4jReferenceNetwork(weights, 0);
    var secondMember = new Dl4jReferenceNetwork(weights, 1);
    for (int i = 0; i < stateCount; i += 4) {
      var first = firstMember.evaluateState(copyRow(z, i, d), copyRow(e, i, d));
      var second = secondMember.evaluateState(copyRow(z, i, d), copyRow(e, i, d));
      assertClose((first.value() + second.value()) / 2, evaluator.values[i]);
      for (int j = 0; j < d; j++) {
        assertClose(
            (first.inputGradient()[j] + second.inputGradient()[j]) / 2,
            evaluator.inputGradients[j * BLOCK_SIZE + i]);
        assertClose(
            (first.errorGradient()[j] + second.errorGradient()[j]) / 2,
            evaluator.errorGradients[j * BLOCK_SIZE + i]);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("createCases")
  void matchesDl4jParameterGradient(NetworkArchitecture architecture, FloatKernels kernels) {
    var random = new Random(2);
    EnsembleWeights weights = RandomNetworks.createWeights(architecture, 1, random);
    var parameters = new LayerParameters(architecture, weights.members().getFirst());
    var gradient = new LayerParameters(architecture, new float[architecture.getParameterCount()]);
    float[][] gradientLayers =
        IntStream.range(0, architecture.getLayerCount())
            .mapToObj(gradient::getLayer)
            .toArray(float[][]::new);
    var evaluator = new MemberEvaluator(kernels, architecture);
    var reference = new Dl4jReferenceNetwork(weights, 0);
    double[] expected = new double[architecture.getParameterCount()];
    for (int stateCount : new int[] {35, 5}) {
      float[] stateWeights = RandomNetworks.sampleGaussian(BLOCK_SIZE, 0.1, random);
      for (int i = 0; i < stateCount; i++) {
        float[] z = RandomNetworks.sampleGaussian(architecture.featureCount(), 1, random);
        for (int j = 0; j < z.length; j++) {
          evaluator.inputs[j * BLOCK_SIZE + i] = evaluator.errors[j * BLOCK_SIZE + i] = z[j];
        }
        float[] referenceGradient = reference.evaluateState(z, z).parameterGradient();
        for (int k = 0; k < expected.length; k++) {
          expected[k] += stateWeights[i] / 2 * referenceGradient[k];
        }
      }
      evaluator.computeValues(parameters, stateCount);
      float[][] deltas = MemberEvaluator.allocateTransposedDeltas(architecture);
      evaluator.computeDeltas(parameters, stateCount, stateWeights, deltas);
      for (int k = 0; k < deltas.length; k++) {
        int stride = LayerParameters.computeRowStride(architecture, k);
        var rows =
            new FloatKernels.GemmShape(0, architecture.getInputCount(k) + 1, BLOCK_SIZE, 1, stride);
        evaluator.computeLayerGradient(
            k, rows, stateCount, deltas[k], gradientLayers[k], stateCount == 5);
      }
    }
    float[] actual = gradient.toFlatArray();
    for (int k = 0; k < actual.length; k++) {
      assertClose(expected[k], actual[k]);
    }
  }

  private static float[] copyRow(float[] matrix, int row, int columnCount) {
    return Arrays.copyOfRange(matrix, row * columnCount, (row + 1) * columnCount);
  }

  private static void assertClose(double expected, double actual) {
    assertEquals(expected, actual, 2e-5 * (1 + Math.abs(expected)));
  }
}
