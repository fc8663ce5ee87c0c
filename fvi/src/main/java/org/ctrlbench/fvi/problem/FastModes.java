package org.ctrlbench.fvi.problem;

import java.util.ArrayList;
import java.util.List;
import org.ctrlbench.models.lqr.Lqr;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.data.Complex_F64;
import org.ejml.simple.SimpleMatrix;

/// The modes of the LQR loop that the default step size does not resolve.
///
/// @param stateIndices one fed-back state for each such mode; empty unless the task is stiff
/// @param timeScaleRatio ε, the smallest decay rate divided by the largest eigenvalue modulus
record FastModes(List<Integer> stateIndices, double timeScaleRatio) {
  /// The default step size is at most 0.5 / bandwidth, so an explicit step is accurate up to this
  /// multiple of the bandwidth.
  private static final double MAX_RESOLVED_RATIO = 2;

  /// Selects the states that have the largest participation factors in the fast modes.
  static FastModes of(Problem problem) {
    SimpleMatrix A =
        Lqr.computeClosedLoopMatrix(problem.model().linearize(), problem.centralizedLqr().K());
    double threshold = computeRateThreshold(problem);
    var fastModuli =
        Matrices.computeEigenvalues(A).stream()
            .mapToDouble(Complex_F64::getMagnitude)
            .filter(modulus -> modulus > threshold)
            .summaryStatistics();
    if (fastModuli.getCount() == 0) {
      return new FastModes(List.of(), 1);
    }
    // With 1/τ inside the spectral gap, Π = I − (I − τ A)⁻¹ approximates the projector on the fast
    // modes. Its diagonal holds the participation factors, which do not depend on units.
    double tau = 1 / Math.sqrt(threshold * fastModuli.getMin());
    SimpleMatrix identity = SimpleMatrix.identity(A.getNumRows());
    SimpleMatrix projector = identity.minus(identity.plus(-tau, A).solve(identity));
    var stateIndices = new ArrayList<Integer>();
    while (stateIndices.size() < fastModuli.getCount()) {
      int pivot = findLargestDiagonalIndex(projector);
      stateIndices.add(pivot);
      // Elimination keeps two states of the same mode from being selected.
      projector =
          projector.plus(
              -1 / projector.get(pivot, pivot),
              projector.getColumn(pivot).mult(projector.getRow(pivot)));
    }
    return new FastModes(
        List.copyOf(stateIndices), problem.scales().minDecayRate() / fastModuli.getMax());
  }

  /// Returns the eigenvalue modulus above which a mode is fast, in 1/s.
  static double computeRateThreshold(Problem problem) {
    return MAX_RESOLVED_RATIO * problem.scales().maxEigenvalueModulus();
  }

  private static int findLargestDiagonalIndex(SimpleMatrix M) {
    int index = 0;
    for (int i = 1; i < M.getNumRows(); i++) {
      index = Math.abs(M.get(i, i)) > Math.abs(M.get(index, index)) ? i : index;
    }
    return index;
  }
}
