package org.ctrlbench.ipa;

import static org.ctrlbench.ipa.SymmetricVectorization.toMatrix;
import static org.ctrlbench.ipa.SymmetricVectorization.toVector;
import static org.ctrlbench.numerics.linalg.Matrices.extractBlock;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.envs.cost.Cost;
import org.ctrlbench.envs.design.ControlLoop;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.ipa.IpaDiagnostics.Iteration;
import org.ctrlbench.ipa.MomentIntegrals.IntervalMoments;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.numerics.linalg.LeastSquares;
import org.ctrlbench.numerics.linalg.LyapunovSolver;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.simple.SimpleMatrix;

/// Kleinman's policy iteration for one loop, with each Lyapunov equation replaced by a regression.
final class KleinmanIteration {
  private static final double RANK_TOLERANCE = 1e-12;
  private static final double DEFINITENESS_TOLERANCE = 1e-6;
  private static final int MAX_DRAW_COUNT = 10_000;

  /// Changing a weight by its own scale must reduce the residual by this factor to be optimal.
  private static final double RIDGE_FACTOR = 3;

  /// Above this noise level, errors in the regressors would bias the regression.
  private static final double MAX_UNBIASED_NOISE_LEVEL = 0.01;

  private final IpaSettings settings;
  private final int[] stateIndices;
  private final int[] inputIndices;
  private final List<String> stateNames;
  private final double noiseLevel;
  private final SimpleMatrix A;
  private final SimpleMatrix B;
  private final SimpleMatrix Q;
  private final SimpleMatrix R;
  private final SimpleMatrix N;

  /// Prepares the iteration on the loop's blocks of `linearization` and `cost`.
  ///
  /// @param linearization of the model that is used for the actual plant
  /// @param noiseLevel a log's noise relative to its state increments; 0 for a simulated episode
  KleinmanIteration(
      IpaSettings settings,
      ControlLoop loop,
      Linearization linearization,
      Cost cost,
      double noiseLevel) {
    this.settings = settings;
    this.stateIndices = loop.stateIndices();
    this.inputIndices = loop.inputIndices();
    this.stateNames =
        Arrays.stream(stateIndices).mapToObj(cost.coordinates().stateNames()::get).toList();
    this.noiseLevel = noiseLevel;
    this.A = extractBlock(Matrices.fromRows(linearization.A()), stateIndices, stateIndices);
    this.B = extractBlock(Matrices.fromRows(linearization.B()), stateIndices, inputIndices);
    this.Q = extractBlock(Matrices.fromRows(cost.Q()), stateIndices, stateIndices);
    this.R = extractBlock(Matrices.fromRows(cost.R()), inputIndices, inputIndices);
    this.N = extractBlock(Matrices.fromRows(cost.N()), stateIndices, inputIndices);
  }

  /// Returns whether this loop's block of `gain` stabilizes its block of the linearization.
  boolean isStabilizedBy(double[][] gain) {
    return isClosedLoopStable(extractLoopGain(gain));
  }

  /// Replaces this loop's block of `gain` by the first stabilizing gain of a random critic, whose
  /// weights are uniform within ±`spread` of those of `P`.
  void randomizeGain(SimpleMatrix gain, double[][] P, double spread, SplittableRandom random) {
    double[] means = toVector(extractBlock(Matrices.fromRows(P), stateIndices, stateIndices));
    for (int draw = 0; draw < MAX_DRAW_COUNT; draw++) {
      double[] weights =
          Arrays.stream(means).map(mean -> mean + spread * random.nextDouble(-1, 1)).toArray();
      SimpleMatrix K = computeGreedyGain(toMatrix(weights, stateIndices.length));
      if (isClosedLoopStable(K)) {
        Matrices.insertBlock(K, gain, inputIndices, stateIndices);
        return;
      }
    }
    throw new LearningFailure(
        Status.DIVERGED, IpaError.NO_STABILIZING_CRITIC, stateNames, MAX_DRAW_COUNT);
  }

  /// Iterates from this loop's block of `initialGain`.
  ///
  /// @throws LearningFailure if the data do not determine the critic, or the last one is indefinite
  List<Iteration> runIterations(List<IntervalMoments> intervals, double[][] initialGain) {
    if (intervals.isEmpty()) {
      throw new LearningFailure(
          Status.INSUFFICIENT_DATA, IpaError.NO_COMPLETE_INTERVAL, stateNames);
    }
    var iterations = new ArrayList<Iteration>();
    SimpleMatrix K = extractLoopGain(initialGain);
    for (int number = 1; number <= settings.iterationCount(); number++) {
      Iteration iteration = runIteration(intervals, K, number);
      iterations.add(iteration);
      K = Matrices.fromRows(iteration.K());
      // Some of the authors' runs end with an indefinite critic whose gain is stabilizing, so the
      // unregularized form continues, and the stability check decides the status.
      boolean mustBeDefinite = settings.regularize() && number == settings.iterationCount();
      if (K.hasUncountable() || (mustBeDefinite && !iteration.positiveDefinite())) {
        throw createFailure(
            Status.DIVERGED,
            number,
            ErrorDetail.of(IpaError.CRITIC_INDEFINITE, number, stateNames));
      }
    }
    return iterations;
  }

  /// Returns `intervals` with the Z that the linearization predicts, A X + X Aᵀ. That is their
  /// limit at a vanishing amplitude.
  List<IntervalMoments> predictMoments(List<IntervalMoments> intervals) {
    return intervals.stream()
        .map(moments -> {
          SimpleMatrix AX = A.mult(moments.X());
          return new IntervalMoments(moments.X(), AX.plus(AX.transpose()));
        })
        .toList();
  }

  private Iteration runIteration(List<IntervalMoments> intervals, SimpleMatrix K, int number) {
    // Q_K = Q + KᵀRK − N K − KᵀNᵀ
    SimpleMatrix NK = N.mult(K);
    SimpleMatrix closedLoopQ =
        Q.plus(K.transpose().mult(R).mult(K)).minus(NK).minus(NK.transpose());
    SimpleMatrix BK = B.mult(K);
    double[][] regressors = new double[intervals.size()][];
    double[] targets = new double[intervals.size()];
    for (int k = 0; k < regressors.length; k++) {
      // svec(Z − B K X − X Kᵀ Bᵀ) · svec(P) = −trace(Q_K X)
      IntervalMoments moments = intervals.get(k);
      regressors[k] = toVector(moments.Z().plus(-2, BK.mult(moments.X())));
      targets[k] = -closedLoopQ.elementMult(moments.X()).elementSum();
    }
    LeastSquares regression = LeastSquares.solve(regressors, targets, RANK_TOLERANCE);
    double[] weights;
    if (settings.regularize()) {
      if (!isClosedLoopStable(K)) {
        throw createFailure(
            Status.DIVERGED, number, ErrorDetail.of(IpaError.GAIN_UNSTABLE, number, stateNames));
      }
      double[][] jacobian =
          noiseLevel > MAX_UNBIASED_NOISE_LEVEL ? predictRegressors(intervals, K) : regressors;
      SimpleMatrix priorP = LyapunovSolver.solve(A.minus(BK), closedLoopQ);
      weights = solveRidgeRegression(intervals, regressors, jacobian, targets, priorP);
    } else {
      checkFullRank(regression.getRank(), intervals, number);
      weights = regression.getWeights();
    }
    SimpleMatrix P = toMatrix(weights, stateIndices.length);
    return new Iteration(
        P.toArray2(),
        computeGreedyGain(P).toArray2(),
        Matrices.computeMinScaledEigenvalue(P) > -DEFINITENESS_TOLERANCE,
        regression.computeConditionNumber(),
        regression.getRank(),
        regression.computeRelativeResidual());
  }

  private void checkFullRank(int rank, List<IntervalMoments> intervals, int number) {
    int weightCount = SymmetricVectorization.computeLength(stateIndices.length);
    if (rank == weightCount) {
      return;
    }
    List<String> constantStates =
        IntStream.range(0, stateNames.size())
            .filter(i -> intervals.stream().allMatch(moments -> moments.X().get(i, i) == 0))
            .mapToObj(stateNames::get)
            .toList();
    ErrorDetail detail =
        constantStates.isEmpty()
            ? ErrorDetail.of(IpaError.RANK_DEFICIENT, number, stateNames, rank, weightCount)
            : ErrorDetail.of(
                IpaError.STATES_NOT_EXCITED, number, stateNames, rank, weightCount, constantStates);
    throw createFailure(Status.INSUFFICIENT_DATA, number, detail);
  }

  /// Returns the regressors that the model predicts, svec(2 (A − B K) X). The noise of the measured
  /// ones is correlated with the residuals, which would bias the critic toward 0.
  private double[][] predictRegressors(List<IntervalMoments> intervals, SimpleMatrix K) {
    SimpleMatrix twiceClosedLoop = A.minus(B.mult(K)).scale(2);
    return intervals.stream()
        .map(moments -> toVector(twiceClosedLoop.mult(moments.X())))
        .toArray(double[][]::new);
  }

  /// Solves the regression with a ridge toward `priorP` that is proportional to the unregularized
  /// residual. Data that a quadratic critic fits exactly are not biased, and the weights that they
  /// do not determine keep their prior values.
  ///
  /// @param jacobian the derivative of the residuals that is used for the update
  private double[] solveRidgeRegression(
      List<IntervalMoments> intervals,
      double[][] regressors,
      double[][] jacobian,
      double[] targets,
      SimpleMatrix priorP) {
    // The scale of Pᵢⱼ is √|Pᵢᵢ Pⱼⱼ|.
    SimpleMatrix diagonalRoots = priorP.diag().elementPower(2).elementPower(0.25);
    double[] weightScales = toVector(diagonalRoots.mult(diagonalRoots.transpose()));
    double[] priorWeights = toVector(priorP);
    double[] rowScales = computeRowScales(intervals, priorP);
    int rowCount = regressors.length;
    // The rows after rowCount hold the ridge, and are zero in the first solve.
    double[][] matrix = new double[rowCount + weightScales.length][weightScales.length];
    double[] residuals = new double[matrix.length];
    double[] scaledTargets = new double[rowCount];
    for (int k = 0; k < rowCount; k++) {
      for (int j = 0; j < weightScales.length; j++) {
        matrix[k][j] = jacobian[k][j] * weightScales[j] / rowScales[k];
      }
      residuals[k] = (targets[k] - Matrices.dot(regressors[k], priorWeights)) / rowScales[k];
      scaledTargets[k] = targets[k] / rowScales[k];
    }
    double minResidualNorm =
        LeastSquares.solve(matrix, residuals, RANK_TOLERANCE).computeRelativeResidual()
            * computeNorm(residuals);
    double ridge = RIDGE_FACTOR * minResidualNorm + 1e-7 * computeNorm(scaledTargets);
    for (int j = 0; j < weightScales.length; j++) {
      matrix[rowCount + j][j] = ridge;
    }
    double[] update = LeastSquares.solve(matrix, residuals, RANK_TOLERANCE).getWeights();
    return IntStream.range(0, update.length)
        .mapToDouble(j -> priorWeights[j] + weightScales[j] * update[j])
        .toArray();
  }

  /// Returns Σᵢ Pᵢᵢ Xᵢᵢ for each interval, plus a floor. Near the trim a noisy interval is mostly
  /// noise, so with noise the floor is the mean over all intervals.
  private double[] computeRowScales(List<IntervalMoments> intervals, SimpleMatrix P) {
    double[] scales =
        intervals.stream().mapToDouble(moments -> moments.X().diag().dot(P.diag())).toArray();
    double floor =
        (noiseLevel > 0
                ? Arrays.stream(scales).average().orElse(0)
                : 1e-12 * Arrays.stream(scales).max().orElse(0))
            + Double.MIN_NORMAL;
    return Arrays.stream(scales).map(scale -> scale + floor).toArray();
  }

  private static double computeNorm(double[] vector) {
    return Math.sqrt(Matrices.dot(vector, vector));
  }

  /// Returns K = R⁻¹ (Bᵀ P + Nᵀ).
  private SimpleMatrix computeGreedyGain(SimpleMatrix P) {
    return R.solve(B.transpose().mult(P).plus(N.transpose()));
  }

  private boolean isClosedLoopStable(SimpleMatrix K) {
    return Matrices.computeSpectralAbscissa(A.minus(B.mult(K))) < 0;
  }

  private SimpleMatrix extractLoopGain(double[][] gain) {
    return extractBlock(Matrices.fromRows(gain), inputIndices, stateIndices);
  }

  private static LearningFailure createFailure(
      Status status, int iterationNumber, ErrorDetail detail) {
    return new LearningFailure(status, detail, iterationNumber - 1, null);
  }
}
