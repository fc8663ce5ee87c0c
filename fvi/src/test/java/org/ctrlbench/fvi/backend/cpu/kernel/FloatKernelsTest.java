package org.ctrlbench.fvi.backend.cpu.kernel;

import static org.ctrlbench.fvi.backend.cpu.kernel.FloatKernels.BLOCK_SIZE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.ctrlbench.fvi.network.RandomNetworks;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class FloatKernelsTest {
  static Stream<FloatKernels> createKernels() {
    return Stream.of(KernelLoader.getKernels(), new ScalarKernels());
  }

  /// The smallest and largest product, and 40 seeded random shapes, for both kernel sets.
  static Stream<Arguments> createProductShapes() {
    var random = new Random(1);
    var shapes = new ArrayList<>(List.of(new int[] {1, 1, 1}, new int[] {20, 20, 5}));
    for (int i = 0; i < 40; i++) {
      shapes.add(new int[] {random.nextInt(1, 21), random.nextInt(1, 21), random.nextInt(1, 6)});
    }
    return shapes.stream()
        .flatMap(shape ->
            createKernels()
                .map(kernels ->
                    Arguments.of(kernels, shape[0], shape[1], shape[2] * FloatKernels.ALIGNMENT)));
  }

  @ParameterizedTest
  @MethodSource("createProductShapes")
  void multipliesMatricesLikeEjml(
      FloatKernels kernels, int rowCount, int innerSize, int columnCount) {
    var random = new Random(rowCount);
    float[] a = RandomNetworks.sampleGaussian(rowCount * innerSize, 1, random);
    float[] b = RandomNetworks.sampleGaussian(innerSize * columnCount, 1, random);
    float[] initialC = RandomNetworks.sampleGaussian(rowCount * columnCount, 1, random);
    SimpleMatrix product = toMatrix(a, innerSize).mult(toMatrix(b, columnCount));
    var shape = new FloatKernels.GemmShape(0, rowCount, innerSize, 1, columnCount);
    for (boolean accumulate : new boolean[] {false, true}) {
      SimpleMatrix expected = accumulate ? product.plus(toMatrix(initialC, columnCount)) : product;
      float[] c = initialC.clone();
      kernels.multiplyMatrices(shape, innerSize, columnCount, a, b, c, accumulate);
      assertEquals(0, expected.minus(toMatrix(c, columnCount)).elementMaxAbs(), 1e-5);
    }
  }

  @ParameterizedTest
  @MethodSource("createKernels")
  void computesTanhWithinRelativeTolerance(FloatKernels kernels) {
    float[] x = createTestPoints(100);
    float[] y = x.clone();
    kernels.applyTanh(y, 100);
    for (int i = 0; i < x.length; i++) {
      assertEquals(Math.tanh(x[i]), y[i], 4e-7 * Math.abs(Math.tanh(x[i])));
    }
  }

  @ParameterizedTest
  @MethodSource("createKernels")
  void computesSoftplusAndDerivativeWithoutOverflow(FloatKernels kernels) {
    float[] x = createTestPoints(50);
    float[] y = x.clone();
    float[] derivatives = new float[x.length];
    for (int row = 0; row < 50; row++) {
      kernels.applySoftplus(y, row, 2, 0.001f, derivatives, row);
    }
    for (int i = 0; i < x.length; i++) {
      double expected = (x[i] > 100 ? x[i] : Math.log1p(Math.exp(2.0 * x[i])) / 2) + 0.001;
      assertEquals(expected, y[i], 1e-6 * expected);
      assertEquals(1 / (1 + Math.exp(-2.0 * x[i])), derivatives[i], 3e-7);
    }
  }

  @ParameterizedTest
  @MethodSource("createKernels")
  void retainsMaximumSecondMomentInAmsGrad(FloatKernels kernels) {
    float[] parameters = new float[FloatKernels.ALIGNMENT];
    float[] gradient = new float[FloatKernels.ALIGNMENT];
    var optimizer = new AmsGrad(0, parameters.length);
    gradient[0] = 3;
    optimizer.updateParameters(kernels, parameters, gradient, 0.01);
    gradient[0] = 0;
    optimizer.updateParameters(kernels, parameters, gradient, 0.01);
    // The first step equals the learning rate. In the second, m = 0.27 and v̂ is still 0.009.
    float[] expected = new float[FloatKernels.ALIGNMENT];
    expected[0] = (float) (-0.01 - 0.01 * (0.27 / 0.19) / Math.sqrt(0.009 / 0.001999));
    assertArrayEquals(expected, parameters, 1e-8f);
  }

  /// Magnitudes from 1e-6 to 1e9 with both signs. Half of them are spaced evenly from 0 to 12.
  private static float[] createTestPoints(int rowCount) {
    float[] x = new float[rowCount * BLOCK_SIZE];
    for (int i = 1; i < x.length; i++) {
      double magnitude = i % 4 < 2 ? 12.0 * i / x.length : Math.pow(10, 15.0 * i / x.length - 6);
      x[i] = (float) (i % 2 == 0 ? magnitude : -magnitude);
    }
    return x;
  }

  private static SimpleMatrix toMatrix(float[] values, int columnCount) {
    var matrix = new SimpleMatrix(values.length / columnCount, columnCount);
    for (int i = 0; i < values.length; i++) {
      matrix.set(i, values[i]);
    }
    return matrix;
  }
}
