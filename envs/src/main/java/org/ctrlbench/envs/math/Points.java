package org.ctrlbench.envs.math;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntToDoubleFunction;

/// Point sets in the cube [−1, 1]ⁿ.
public final class Points {
  private Points() {}

  /// Returns Halton points 1 to `count`. Entry j of point i is 2 H(i, p) − 1, where H is the
  /// radical inverse and p the j-th prime. Hipparchus's generator is limited to 40 dimensions.
  public static List<double[]> createHalton(int dimension, int count) {
    var points = new double[count][dimension];
    BigInteger prime = BigInteger.TWO;
    for (int j = 0; j < dimension; j++, prime = prime.nextProbablePrime()) {
      int base = prime.intValue();
      for (int i = 0; i < count; i++) {
        double radicalInverse = 0;
        double digitWeight = 1.0 / base;
        for (int remainingDigits = i + 1;
            remainingDigits > 0;
            remainingDigits /= base, digitWeight /= base) {
          radicalInverse += digitWeight * (remainingDigits % base);
        }
        points[i][j] = 2 * radicalInverse - 1;
      }
    }
    return List.of(points);
  }

  /// Returns a Latin hypercube: each coordinate takes `count` evenly spaced values from −1 to 1, in
  /// an order set by `seed`. Unlike a short Halton sequence, it stays uniform in high dimensions.
  public static List<double[]> latin(int dimension, int count, long seed) {
    return shuffleAxes(
        dimension, count, new SplittableRandom(seed), i -> computeGridCoordinate(i, count));
  }

  /// Returns a stratified sample: each point is uniform in the cube, and one point falls in each of
  /// `count` equal strata of every axis. A mean over it has lower variance than over i.i.d. points.
  public static List<double[]> sampleStratified(int dimension, int count, SplittableRandom random) {
    return shuffleAxes(dimension, count, random, i -> 2 * (i + random.nextDouble()) / count - 1);
  }

  /// Permutes the values `coordinate(i)` on each axis, by the inside-out Fisher-Yates shuffle.
  private static List<double[]> shuffleAxes(
      int dimension, int count, SplittableRandom random, IntToDoubleFunction coordinate) {
    var points = new double[count][dimension];
    for (int j = 0; j < dimension; j++) {
      for (int i = 0; i < count; i++) {
        int swapIndex = random.nextInt(i + 1);
        points[i][j] = points[swapIndex][j];
        points[swapIndex][j] = coordinate.applyAsDouble(i);
      }
    }
    return List.of(points);
  }

  /// Returns a grid with `counts[j]` values on axis j, bounds included. The last axis varies
  /// fastest.
  public static List<double[]> createGrid(int... counts) {
    List<double[]> points = List.of(new double[counts.length]);
    for (int j = 0; j < counts.length; j++) {
      var extended = new ArrayList<double[]>();
      for (double[] point : points) {
        for (int i = 0; i < counts[j]; i++) {
          double[] copy = point.clone();
          copy[j] = computeGridCoordinate(i, counts[j]);
          extended.add(copy);
        }
      }
      points = extended;
    }
    return points;
  }

  private static double computeGridCoordinate(int i, int count) {
    return count == 1 ? 0 : (2.0 * i - (count - 1)) / (count - 1);
  }
}
