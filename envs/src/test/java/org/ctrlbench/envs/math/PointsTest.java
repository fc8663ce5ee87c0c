package org.ctrlbench.envs.math;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.util.List;
import java.util.SplittableRandom;
import org.hipparchus.random.HaltonSequenceGenerator;
import org.junit.jupiter.api.Test;

class PointsTest {
  @Test
  void matchesHipparchusHaltonSequence() {
    int[] primes = {2, 3, 5, 7, 11};
    var generator = new HaltonSequenceGenerator(primes.length, primes, null);
    // Point 0 is the corner of the cube, which createHalton omits.
    generator.nextVector();
    for (double[] actual : Points.createHalton(primes.length, 50)) {
      double[] expected = generator.nextVector();
      for (int j = 0; j < expected.length; j++) {
        expected[j] = 2 * expected[j] - 1;
      }
      assertArrayEquals(expected, actual, 1e-14);
    }
  }

  @Test
  void placesOnePointInEachStratumOfEachAxis() {
    List<double[]> latin = Points.latin(3, 5, 7);
    List<double[]> stratified = Points.sampleStratified(3, 5, new SplittableRandom(7));
    for (int axis = 0; axis < 3; axis++) {
      int j = axis;
      assertArrayEquals(
          new double[] {-1, -0.5, 0, 0.5, 1},
          latin.stream().mapToDouble(point -> point[j]).sorted().toArray());
      assertArrayEquals(
          new int[] {0, 1, 2, 3, 4},
          stratified.stream().mapToInt(point -> (int) (2.5 * (point[j] + 1))).sorted().toArray());
    }
  }

  @Test
  void variesLastGridAxisFastest() {
    assertArrayEquals(
        new double[][] {{-1, 0, -1}, {-1, 0, 1}, {1, 0, -1}, {1, 0, 1}},
        Points.createGrid(2, 1, 2).toArray());
  }
}
