package org.ctrlbench.fvi.problem;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ctrlbench.envs.expr.CompiledFunction;
import org.ctrlbench.envs.math.Points;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.problem.Region;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.dense.row.factory.DecompositionFactory_DDRM;
import org.ejml.simple.SimpleMatrix;

/// Derives dimensionless features in which L = I gives the LQR cost-to-go.

public final class FeatureWhitening {
  /// The maximum gain from the gradient of the regression error to the input.
  private static final double MAX_ERROR_GAIN = 4;

  /// P is singular if a stable mode is unobservable from the cost, so this multiple of S² is added.
  private static final double REGULARIZATION = 1e-8;

  /// The input gain of a fast state is of order 1/ε, so its regularization is at most this times ε.
  private static final double MAX_FAST_REGULARIZATION = 1e-4;

  private static final int SAMPLE_COUNT = 64;

  private final Problem problem;
  private final FeatureMap rawFeatures;
  private final SimpleMatrix rawJacobian;
  private final List<double[]> sampleStates;

  private FeatureWhitening(Problem problem) {
    this.problem = problem;
    rawFeatures = FeatureMap.createIdentity(problem.coordinates());
    rawJacobian = rawFeatures.computeErrorJacobian();
    Region region = problem.scales().region();
    sampleStates =
        Points.latin(problem.coordinates().size(), SAMPLE_COUNT, 0).stream()
            .map(region::at)
            .toList();
  }

  public static FeatureMap createFeatureMap(Problem problem) {
    return new FeatureWhitening(problem).whitenFeatures();
  }

  private FeatureMap whitenFeatures() {
    // P is the LQR value matrix in raw features.
    SimpleMatrix inverseJacobian = rawJacobian.pseudoInverse();
    SimpleMatrix P =
        inverseJacobian
            .transpose()
            .mult(Matrices.fromRows(problem.centralizedLqr().P()))
            .mult(inverseJacobian);
    double[] halfRanges = problem.scales().region().getHalfRanges();
    double[] periods = rawFeatures.periods();
    double[] featureScales = new double[rawFeatures.getFeatureCount()];
    for (int i = 0; i < periods.length; i++) {
      int k = rawFeatures.getRawIndex(i);
      featureScales[k] = 2 / halfRanges[i];
      if (periods[i] != 0) {
        // With equal weights, sin²θ + (cos θ − 1)² increases monotonically up to |θ| = π.
        P.set(k + 1, k + 1, P.get(k, k));
        featureScales[k] = Math.max(Math.sqrt(2), featureScales[k] / rawJacobian.get(k, i));
        featureScales[k + 1] = Math.sqrt(2);
      }
    }
    SimpleMatrix S = SimpleMatrix.diag(featureScales);
    double scale = computeMeanValue(P.toArray2());
    FastModes fastModes = FastModes.of(problem);
    if (!fastModes.stateIndices().isEmpty()) {
      return separateFastFeatures(P.divide(scale), S, scale, fastModes);
    }
    SimpleMatrix errorMap = computeCholeskyFactor(P.divide(scale).plus(REGULARIZATION, S.mult(S)));
    return new FeatureMap(
        periods, computeInputMap(S, scale).toArray2(), errorMap.toArray2(), scale);
  }

  /// Returns features in which the network sees only the slow states s.
  ///
  /// The fast states f enter the value at order ε, which no fit resolves, but that term determines
  /// the input. With P = UᵀU and f last, V = V_slow(s + U₁₁⁻¹ U₁₂ f) + |U₂₂ f|² keeps the term in
  /// the proportion that it has for LQR, whatever the network makes of V_slow.
  private FeatureMap separateFastFeatures(
      SimpleMatrix P, SimpleMatrix S, double scale, FastModes fastModes) {
    int featureCount = rawFeatures.getFeatureCount();
    int[] slowIndices = listRawIndices(fastModes, false);
    int[] fastIndices = listRawIndices(fastModes, true);
    int[] order =
        IntStream.concat(Arrays.stream(slowIndices), Arrays.stream(fastIndices)).toArray();
    int slowCount = slowIndices.length;
    double fastRegularization =
        Math.min(REGULARIZATION, MAX_FAST_REGULARIZATION * fastModes.timeScaleRatio());
    SimpleMatrix orderedP = Matrices.extractBlock(P, order, order);
    var permutation = new SimpleMatrix(featureCount, featureCount);
    for (int k = 0; k < featureCount; k++) {
      permutation.set(k, order[k], 1);
      double regularization = k < slowCount ? REGULARIZATION : fastRegularization;
      orderedP.set(
          k, k, orderedP.get(k, k) + regularization * Math.pow(S.get(order[k], order[k]), 2));
    }
    SimpleMatrix U = computeCholeskyFactor(orderedP);
    SimpleMatrix errorMap = U.mult(permutation);
    SimpleMatrix slowMap =
        U.extractMatrix(0, slowCount, 0, slowCount).solve(errorMap.rows(0, slowCount));
    SimpleMatrix slowScales = Matrices.extractBlock(S, slowIndices, slowIndices);
    var inputMap = new SimpleMatrix(featureCount, featureCount);
    inputMap.insertIntoThis(0, 0, computeInputMap(slowScales.mult(slowMap), scale));
    return new FeatureMap(rawFeatures.periods(), inputMap.toArray2(), errorMap.toArray2(), scale);
  }

  /// Returns the indices of the raw features of the fast states, or of all other states.
  private int[] listRawIndices(FastModes fastModes, boolean fast) {
    return IntStream.range(0, rawJacobian.getNumCols())
        .filter(i -> fastModes.stateIndices().contains(i) == fast)
        .flatMap(i -> IntStream.range(rawFeatures.getRawIndex(i), rawFeatures.getRawIndex(i + 1)))
        .toArray();
  }

  /// Contracts S along the directions of high input gain. The policy is proportional to the value
  /// gradient in those directions, so it would amplify small regression errors into large inputs.
  private SimpleMatrix computeInputMap(SimpleMatrix S, double scale) {
    // W = mean of S G R⁻¹ Gᵀ S. A gradient error of ε × scale in z adds ε² scale² |W| / 4 to the
    // cost rate, which is otherwise about scale × the minimum decay rate.
    int stateCount = problem.coordinates().size();
    int featureCount = S.getNumRows();
    var G = new SimpleMatrix(stateCount, problem.coordinates().getInputCount());
    SimpleMatrix inverseR = Matrices.fromRows(problem.cost().R()).invert();
    var W = new SimpleMatrix(featureCount, featureCount);
    for (double[] x : sampleStates) {
      problem.model().computeAffineTerms(x, new double[stateCount], G.getDDRM().getData());
      SimpleMatrix featureGain = S.mult(rawJacobian).mult(G.rows(0, rawJacobian.getNumCols()));
      if (!featureGain.hasUncountable()) {
        W =
            W.plus(
                1.0 / sampleStates.size(),
                featureGain.mult(inverseR).mult(featureGain.transpose()));
      }
    }
    double weight = scale / (4 * problem.scales().minDecayRate() * Math.pow(MAX_ERROR_GAIN, 2));
    // z = (I + weight W)^(−½) S r
    return computeCholeskyFactor(SimpleMatrix.identity(featureCount).plus(weight, W))
        .transpose()
        .solve(S);
  }

  /// Returns the mean of eᵀP e over the sample states.
  private double computeMeanValue(double[][] P) {
    CompiledFunction encoder = rawFeatures.createEncoder().compileFunction();
    int featureCount = rawFeatures.getFeatureCount();
    double[] encoding = new double[2 * featureCount];
    double sum = 0;
    for (double[] x : sampleStates) {
      encoder.evaluate(x, CompiledFunction.UNUSED, CompiledFunction.UNUSED, encoding);
      sum +=
          Matrices.computeQuadraticForm(
              P, Arrays.copyOfRange(encoding, featureCount, encoding.length));
    }
    return sum / sampleStates.size();
  }

  /// Returns the upper triangular U with UᵀU = M.
  private static SimpleMatrix computeCholeskyFactor(SimpleMatrix M) {
    var cholesky = DecompositionFactory_DDRM.chol(false);
    if (!cholesky.decompose(M.getDDRM().copy())) {
      throw new IllegalArgumentException(
          "The whitening matrix is not positive definite: " + Arrays.deepToString(M.toArray2()));
    }
    return SimpleMatrix.wrap(cholesky.getT(null));
  }
}
