package org.ctrlbench.models.lqr;

import java.util.Arrays;
import java.util.List;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.cost.Cost;
import org.ctrlbench.envs.cost.CostWeightValidator;
import org.ctrlbench.envs.design.ControlLoop;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ctrlbench.numerics.linalg.RiccatiException;
import org.ctrlbench.numerics.linalg.RiccatiSolver;
import org.ctrlbench.numerics.linalg.SystemMode;
import org.ejml.simple.SimpleMatrix;

/// The problem of minimizing ∫ (xᵀQx + uᵀRu + 2 xᵀN u) dt subject to dx/dt = A x + B u.
///
/// @param stateNames the name of each entry of x, for error messages
record LqrProblem(
    SimpleMatrix A,
    SimpleMatrix B,
    SimpleMatrix Q,
    SimpleMatrix R,
    SimpleMatrix N,
    List<String> stateNames) {
  /// An entry of Q − N R⁻¹ Nᵀ below this fraction of √(Qᵢᵢ Qⱼⱼ) is rounding error.
  private static final double CANCELLATION_TOLERANCE = 1e-13;

  static LqrProblem of(
      double[][] A,
      double[][] B,
      double[][] Q,
      double[][] R,
      double[][] N,
      List<String> stateNames) {
    return new LqrProblem(
        Matrices.fromRows(A),
        Matrices.fromRows(B),
        Matrices.fromRows(Q),
        Matrices.fromRows(R),
        Matrices.fromRows(N),
        stateNames);
  }

  static LqrProblem of(Linearization plant, Cost cost) {
    return of(
        plant.A(),
        plant.B(),
        cost.Q(),
        cost.R(),
        cost.N(),
        cost.coordinates().getFeedbackStateNames());
  }

  /// Returns the subproblem on the diagonal blocks of `loop`.
  LqrProblem extractLoop(ControlLoop loop) {
    int[] states = loop.stateIndices();
    int[] inputs = loop.inputIndices();
    return new LqrProblem(
        Matrices.extractBlock(A, states, states),
        Matrices.extractBlock(B, states, inputs),
        Matrices.extractBlock(Q, states, states),
        Matrices.extractBlock(R, inputs, inputs),
        Matrices.extractBlock(N, states, inputs),
        Arrays.stream(states).mapToObj(stateNames::get).toList());
  }

  /// Returns the regulator.
  ///
  /// @throws BadInputException if [Q N; Nᵀ R] is not positive semidefinite or R is not positive
  ///   definite
  /// @throws RiccatiException if there is no stabilizing solution
  Lqr solveRiccati() {
    SimpleMatrix symmetricR =
        Matrices.fromRows(CostWeightValidator.requireDefinite("R", R.toArray2()));
    SimpleMatrix symmetricQ =
        Matrices.fromRows(CostWeightValidator.requireSemidefinite("Q", Q.toArray2()));
    if (N.elementMaxAbs() != 0 || N.hasUncountable()) {
      return solveWithCrossTerm(symmetricQ, symmetricR);
    }
    SimpleMatrix P = RiccatiSolver.solveContinuous(A, B, symmetricQ, symmetricR);
    // K = R⁻¹ Bᵀ P
    return new Lqr(R.solve(B.transpose().mult(P)).toArray2(), P.toArray2());
  }

  /// The substitution u = w − R⁻¹Nᵀx gives a problem without a cross term, in A − B R⁻¹Nᵀ and Q − N
  /// R⁻¹Nᵀ.
  private Lqr solveWithCrossTerm(SimpleMatrix symmetricQ, SimpleMatrix symmetricR) {
    double[][] jointWeight =
        CostWeightValidator.createJointWeight(Q.toArray2(), R.toArray2(), N.toArray2());
    CostWeightValidator.requireJointlySemidefinite(
        jointWeight, new double[jointWeight.length][jointWeight.length]);
    SimpleMatrix crossGain = symmetricR.solve(N.transpose());
    SimpleMatrix reducedQ = Matrices.symmetrize(symmetricQ.minus(N.mult(crossGain)));
    for (int i = 0; i < Q.getNumRows(); i++) {
      for (int j = 0; j < Q.getNumRows(); j++) {
        // Rounding error must not make a mode appear detectable.
        double scale = Math.sqrt(Q.get(i, i) * Q.get(j, j));
        if (Math.abs(reducedQ.get(i, j)) < CANCELLATION_TOLERANCE * scale) {
          reducedQ.set(i, j, 0);
        }
      }
    }
    SimpleMatrix P =
        RiccatiSolver.solveContinuous(A.minus(B.mult(crossGain)), B, reducedQ, symmetricR);
    // K = R⁻¹ (BᵀP + Nᵀ)
    return new Lqr(R.solve(B.transpose().mult(P)).plus(crossGain).toArray2(), P.toArray2());
  }

  /// Returns the regulator, and reports a missing solution as an [LqrError] that names the states.
  Lqr solveOrThrow() {
    try {
      return solveRiccati();
    } catch (RiccatiException e) {
      throw switch (e.getReason()) {
        case NOT_STABILIZABLE -> createModeError(LqrError.NOT_STABILIZABLE, e);
        case NOT_DETECTABLE -> createModeError(LqrError.NOT_DETECTABLE, e);
        case INDEFINITE_INPUT_WEIGHT, ILL_CONDITIONED ->
            new BadInputException(LqrError.ILL_CONDITIONED).withCause(e);
      };
    }
  }

  private BadInputException createModeError(LqrError code, RiccatiException cause) {
    SystemMode mode = cause.getMode().orElseThrow();
    List<String> states = mode.stateIndices().stream().map(stateNames::get).toList();
    return new BadInputException(code, LqrError.formatPole(mode), states).withCause(cause);
  }
}
