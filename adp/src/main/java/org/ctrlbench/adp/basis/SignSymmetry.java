package org.ctrlbench.adp.basis;

import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.ctrlbench.envs.cost.Cost;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.TrimNotFoundException;
import org.ctrlbench.models.problem.Problem;

/// The sign changes under which the dynamics and the cost are invariant, for any parameter values.
/// The optimal value and policy have the same symmetries, so other monomials can be omitted.
///
/// A sign change is a bit mask, with one bit for each design state and then one for each input.
final class SignSymmetry {
  /// With more states and inputs than this, only the negation of all of them is tested.
  private static final int MAX_ENUMERATED_BIT_COUNT = 17;

  private static final int TEST_POINT_COUNT = 3;
  private static final double RELATIVE_TOLERANCE = 1e-7;

  private final int stateCount;
  private final int[] masks;

  private SignSymmetry(int stateCount, int[] masks) {
    this.stateCount = stateCount;
    this.masks = masks;
  }

  /// Finds the symmetries of the nominal model by testing each sign change at random points.
  static SignSymmetry detectSymmetries(Problem problem) {
    int stateCount = problem.coordinates().size();
    int bitCount = stateCount + problem.coordinates().getInputCount();
    if (bitCount >= Integer.SIZE) {
      return new SignSymmetry(stateCount, new int[0]);
    }
    List<TestPoint> points =
        IntStream.range(0, TEST_POINT_COUNT)
            .mapToObj(seed -> new TestPoint(problem, seed))
            .toList();
    IntStream candidates =
        bitCount <= MAX_ENUMERATED_BIT_COUNT
            ? IntStream.range(1, 1 << bitCount)
            : IntStream.of(-1 >>> (Integer.SIZE - bitCount));
    int limitMask = computeAsymmetricLimitMask(problem);
    return new SignSymmetry(
        stateCount,
        candidates
            .filter(mask -> (mask & limitMask) == 0)
            .filter(mask -> points.stream().allMatch(point -> point.isInvariant(mask)))
            .toArray());
  }

  /// Returns whether `monomial`, a list of state indices, is invariant under every symmetry.
  boolean allowsInCritic(int[] monomial) {
    return isEvenUnderAllMasks(computeOddFactorMask(monomial));
  }

  /// Returns whether `monomial` changes its sign exactly when the input `inputIndex` does.
  boolean allowsInActor(int[] monomial, int inputIndex) {
    return isEvenUnderAllMasks(computeOddFactorMask(monomial) | (1 << (stateCount + inputIndex)));
  }

  private boolean isEvenUnderAllMasks(int oddFactorMask) {
    return Arrays.stream(masks).allMatch(mask -> Integer.bitCount(mask & oddFactorMask) % 2 == 0);
  }

  private static int computeOddFactorMask(int[] monomial) {
    return Arrays.stream(monomial).reduce(0, (mask, stateIndex) -> mask ^ (1 << stateIndex));
  }

  /// Returns the bits of the inputs whose limits are not symmetric about the trim.
  private static int computeAsymmetricLimitMask(Problem problem) {
    int mask = 0;
    for (int j = 0; j < problem.coordinates().getInputCount(); j++) {
      Range limit = problem.frame().getDesignInputLimit(j);
      if (limit.hasFiniteBound() && !isClose(limit.low(), -limit.high())) {
        mask |= 1 << (problem.coordinates().size() + j);
      }
    }
    return mask;
  }

  private static boolean isClose(double a, double b) {
    return Math.abs(a - b) <= RELATIVE_TOLERANCE * Math.min(Math.abs(a), Math.abs(b));
  }

  /// A random state, input and parameter vector.
  private static final class TestPoint {
    private final Cost cost;
    private final DesignModel model;
    private final double[] y;
    private final double[] v;
    private final double[] derivative;

    TestPoint(Problem problem, int seed) {
      var random = new SplittableRandom(seed);
      this.cost = problem.cost();
      this.model = perturbParameters(problem.model(), random);
      this.y = sampleVector(problem.scales().region().getHalfRanges(), random);
      this.v = sampleVector(problem.scales().inputScales(), random);
      this.derivative = new double[y.length];
      model.computeDerivative(y, v, derivative);
    }

    /// A parameter whose nominal value is 0, such as a bias, may multiply an asymmetric term.
    private static DesignModel perturbParameters(DesignModel model, SplittableRandom random) {
      double[] p = model.getParameterValues();
      Arrays.setAll(p, k -> p[k] + 1e-3 * random.nextDouble(0.5, 1) * (p[k] == 0 ? 1 : p[k]));
      try {
        return model.withParameters(p).withEquilibriumTrim();
      } catch (TrimNotFoundException _) {
        return model;
      }
    }

    private static double[] sampleVector(double[] scales, SplittableRandom random) {
      return Arrays.stream(scales).map(scale -> scale * random.nextDouble(0.2, 0.9)).toArray();
    }

    boolean isInvariant(int mask) {
      double[] mirroredState = negateEntries(y, mask);
      double[] mirroredInput = negateEntries(v, mask >> y.length);
      double[] mirroredDerivative = new double[y.length];
      model.computeDerivative(mirroredState, mirroredInput, mirroredDerivative);
      double[] expectedDerivative = negateEntries(derivative, mask);
      for (int i = 0; i < y.length; i++) {
        if (!isClose(mirroredDerivative[i], expectedDerivative[i])) {
          return false;
        }
      }
      return isClose(cost.computeStateRate(mirroredState), cost.computeStateRate(y))
          && isClose(
              cost.computeQuadraticInputRate(mirroredInput), cost.computeQuadraticInputRate(v))
          && isClose(
              cost.computeCrossRate(mirroredState, mirroredInput), cost.computeCrossRate(y, v));
    }

    private static double[] negateEntries(double[] vector, int mask) {
      double[] result = new double[vector.length];
      Arrays.setAll(result, i -> ((mask >> i) & 1) == 0 ? vector[i] : -vector[i]);
      return result;
    }
  }
}
