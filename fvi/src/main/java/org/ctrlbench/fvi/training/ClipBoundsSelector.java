package org.ctrlbench.fvi.training;

import java.util.ArrayList;
import java.util.List;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.simple.SimpleMatrix;

/// Derives the bounds to which rollouts are clamped, if `rollout.clip` is empty.
///
/// @param fastStateCount the number of fed-back states that are integrated implicitly
record ClipBoundsSelector(Problem problem, double dt, int fastStateCount) {
  private static final int TEST_POINT_COUNT = 16;

  /// Returns a box up to twice as wide as the hull of `samplingBox`, the task's ranges and
  /// `visitedStates`.
  StateBox selectBounds(StateBox samplingBox, List<double[]> visitedStates) {
    var bounds = new ArrayList<Range>();
    for (Range samplingRange : samplingBox.ranges()) {
      int stateIndex = bounds.size();
      var visitedRange = visitedStates.stream().mapToDouble(x -> x[stateIndex]).summaryStatistics();
      Range taskRange = problem.scales().region().getRange(stateIndex);
      double low = Math.min(visitedRange.getMin(), Math.min(samplingRange.low(), taskRange.low()));
      double high =
          Math.max(visitedRange.getMax(), Math.max(samplingRange.high(), taskRange.high()));
      double margin = (high - low) / 2;
      bounds.add(
          new Range(extendBound(stateIndex, low, -margin), extendBound(stateIndex, high, margin)));
    }
    return new StateBox(bounds);
  }

  /// Extends `bound` by up to `margin`, and stops before a singularity such as a zero divisor.
  private double extendBound(int stateIndex, double bound, double margin) {
    for (int k = 1; k <= TEST_POINT_COUNT; k++) {
      if (!isIntegrable(stateIndex, bound + margin * k / TEST_POINT_COUNT)) {
        return bound + margin * Math.max(0, k - 2) / TEST_POINT_COUNT;
      }
    }
    return bound + margin * (TEST_POINT_COUNT - 1) / TEST_POINT_COUNT;
  }

  /// Returns whether dx/dt is finite and |λ| dt < 1 for all but `fastStateCount` eigenvalues λ of
  /// A, with the other states at their trim.
  private boolean isIntegrable(int stateIndex, double value) {
    double[] x = new double[problem.coordinates().size()];
    double[] u = new double[problem.coordinates().getInputCount()];
    double[] derivative = new double[x.length];
    x[stateIndex] = value;
    problem.model().computeDerivative(x, u, derivative);
    if (!Matrices.isFinite(derivative)) {
      return false;
    }
    SimpleMatrix A = Matrices.fromRows(problem.model().linearizeForDesign(x, u).A());
    return !A.hasUncountable()
        && Matrices.computeEigenvalues(A).stream()
                .filter(eigenvalue -> !(eigenvalue.getMagnitude() * dt < 1))
                .count()
            <= fastStateCount;
  }
}
