package org.ctrlbench.models.lqr;

import java.util.List;
import java.util.Optional;
import org.ctrlbench.envs.design.IntegralState;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.numerics.Internal;
import org.ctrlbench.numerics.linalg.DiscreteRiccatiSolver;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ctrlbench.numerics.ode.MatrixExponential;
import org.ejml.simple.SimpleMatrix;

/// The exact discretization of a linear plant, and of a quadratic cost, under a zero-order hold.
///
/// ```
/// dξ/dt = A ξ + B a        T da/dt = g v − a        v held for each sample
/// ```
///
/// The state w is ξ, followed by the applied input a if T > 0. An integrator in ξ holds its error
/// over the sample, as the controller's does. A delay needs no state here: a prediction across it
/// shifts all samples by the same time, and leaves the optimal gain unchanged.
@Internal
public final class SampledPlant {
  /// With ‖M t‖ ≤ ¼, the first omitted term of each series is below 1e-19.
  private static final int SERIES_TERM_COUNT = 16;

  private final int stateCount;

  /// ds/dt = M s for s = (w, v, held errors).
  private final SimpleMatrix M;

  /// Maps (w, v) to s at a sample instant.
  private final SimpleMatrix initialMap;

  /// Maps s to (ξ, a).
  private final SimpleMatrix outputMap;

  /// Creates the plant with the actuator's `timeConstant` T in seconds, which may be 0, and its
  /// `inputGain` g.
  public SampledPlant(
      Linearization plant, List<IntegralState> integrators, double timeConstant, double inputGain) {
    SimpleMatrix A = Matrices.fromRows(plant.A());
    SimpleMatrix B = Matrices.fromRows(plant.B());
    int n = A.getNumRows();
    int m = B.getNumCols();
    this.stateCount = timeConstant > 0 ? n + m : n;
    int size = stateCount + m + integrators.size();
    this.M = new SimpleMatrix(size, size);
    this.initialMap = SimpleMatrix.identity(size).cols(0, stateCount + m);
    this.outputMap = SimpleMatrix.identity(size).rows(0, n + m);
    M.insertIntoThis(0, 0, A);
    M.insertIntoThis(0, n, timeConstant > 0 ? B : B.scale(inputGain));
    for (int j = n; j < n + m; j++) {
      if (timeConstant > 0) {
        M.set(j, j, -1 / timeConstant);
        M.set(j, j + m, inputGain / timeConstant);
      } else {
        outputMap.set(j, j, inputGain);
      }
    }
    for (int k = 0; k < integrators.size(); k++) {
      IntegralState integrator = integrators.get(k);
      M.set(integrator.index(), integrator.outputIndex(), 0);
      M.set(integrator.index(), stateCount + m + k, 1);
      initialMap.set(stateCount + m + k, integrator.outputIndex(), 1);
    }
  }

  /// The problem of minimizing Σ (w, v)ᵀ `weight` (w, v) subject to w⁺ = `transition` (w, v).
  public record DiscreteProblem(SimpleMatrix transition, SimpleMatrix weight) {
    /// Returns the optimal K of v = −K w.
    ///
    /// @throws org.ctrlbench.numerics.linalg.RiccatiException if no gain stabilizes the plant
    public SimpleMatrix solveOptimalGain() {
      int n = transition.getNumRows();
      int size = transition.getNumCols();
      SimpleMatrix B = transition.cols(n, size);
      SimpleMatrix R = weight.extractMatrix(n, size, n, size);
      SimpleMatrix N = weight.extractMatrix(0, n, n, size);
      // The substitution v = v′ − R⁻¹Nᵀw removes the cross term.
      SimpleMatrix crossGain = R.solve(N.transpose());
      SimpleMatrix A = transition.cols(0, n).minus(B.mult(crossGain));
      SimpleMatrix Q =
          Matrices.symmetrize(weight.extractMatrix(0, n, 0, n).minus(N.mult(crossGain)));
      SimpleMatrix BtP = B.transpose().mult(DiscreteRiccatiSolver.solve(A, B, Q, R));
      // K = (R + BᵀPB)⁻¹ BᵀPA + R⁻¹Nᵀ
      return R.plus(BtP.mult(B)).solve(BtP.mult(A)).plus(crossGain);
    }

    /// Returns the P of the cost-to-go wᵀPw under v = −`K` w, or empty if that loop is unstable.
    public Optional<SimpleMatrix> computeCostMatrix(SimpleMatrix K) {
      SimpleMatrix feedbackMap = SimpleMatrix.identity(K.getNumCols()).concatRows(K.negative());
      SimpleMatrix closedLoop = transition.mult(feedbackMap);
      return Matrices.computeSpectralRadius(closedLoop) < 1
          ? Optional.of(
              DiscreteRiccatiSolver.solveLyapunov(
                  closedLoop, feedbackMap.transpose().mult(weight).mult(feedbackMap)))
          : Optional.empty();
    }
  }

  /// Returns the length of w.
  public int getStateCount() {
    return stateCount;
  }

  /// Returns the map from (w, v) at a sample instant to (ξ, a) after `seconds` with v held.
  public SimpleMatrix computeResponse(double seconds) {
    return outputMap.mult(
        initialMap.plus(MatrixExponential.computeIntegral(M, seconds).mult(M).mult(initialMap)));
  }

  /// Discretizes the plant and the cost rate (ξ, a)ᵀ `jointWeight` (ξ, a) for `sampleTime` seconds.
  public DiscreteProblem discretize(SimpleMatrix jointWeight, double sampleTime) {
    int doublingCount = Math.max(0, Math.getExponent(sampleTime * M.normF()) + 3);
    double t = Math.scalb(sampleTime, -doublingCount);
    // W(t) = ∫₀ᵗ exp(Mᵀτ) Q exp(Mτ) dτ = Σ Lᵏ⁻¹(Q) tᵏ / k!, where L(X) = MᵀX + XM
    SimpleMatrix term = outputMap.transpose().mult(jointWeight).mult(outputMap).scale(t);
    SimpleMatrix W = term;
    for (int k = 2; k <= SERIES_TERM_COUNT; k++) {
      SimpleMatrix product = term.mult(M).scale(t / k);
      term = product.plus(product.transpose());
      W = W.plus(term);
    }
    // E = exp(M t) − I keeps the digits that exp(M t) would lose for a short t.
    SimpleMatrix identity = SimpleMatrix.identity(M.getNumRows());
    SimpleMatrix E = MatrixExponential.computeIntegral(M, t).mult(M);
    for (int k = 0; k < doublingCount; k++) {
      // W(2t) = W + exp(Mᵀt) W exp(Mt)
      SimpleMatrix exponential = identity.plus(E);
      W = W.plus(exponential.transpose().mult(W).mult(exponential));
      E = E.scale(2).plus(E.mult(E));
    }
    return new DiscreteProblem(
        identity.plus(E).rows(0, stateCount).mult(initialMap),
        Matrices.symmetrize(initialMap.transpose().mult(W).mult(initialMap)));
  }
}
