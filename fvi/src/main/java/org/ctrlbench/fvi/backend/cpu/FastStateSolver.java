package org.ctrlbench.fvi.backend.cpu;

import static org.ctrlbench.fvi.problem.FastSubsystem.MAX_EVALUATION_COUNT;
import static org.ctrlbench.fvi.problem.FastSubsystem.NEWTON_TOLERANCE;

import java.util.Arrays;
import org.ctrlbench.envs.expr.CompiledFunction;
import org.ctrlbench.fvi.problem.FastSubsystem;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.data.DMatrixRMaj;
import org.ejml.dense.row.factory.LinearSolverFactory_DDRM;
import org.ejml.interfaces.linsol.LinearSolverDense;

/// Takes the backward Euler step that [FastSubsystem] defines, by a damped Newton iteration. Not
/// thread-safe.
final class FastStateSolver {
  private final CompiledFunction dynamics;
  private final CompiledFunction jacobian;
  private final int[] stateIndices;
  private final double[] halfRanges;
  private final double[][] directions;
  private final LinearSolverDense<DMatrixRMaj> linearSolver;
  private final DMatrixRMaj newtonMatrix;
  private final DMatrixRMaj residual;
  private final DMatrixRMaj correction;
  private final DMatrixRMaj nextCorrection;
  private final double[] fastDerivatives;

  /// δ of the last step.
  private final double[] displacement;

  /// @param jacobian the compiled [FastSubsystem#jacobian]
  FastStateSolver(FastSubsystem subsystem, CompiledFunction dynamics, CompiledFunction jacobian) {
    this.dynamics = dynamics;
    this.jacobian = jacobian;
    stateIndices = subsystem.stateIndices().stream().mapToInt(Integer::intValue).toArray();
    halfRanges = subsystem.halfRanges().stream().mapToDouble(Double::doubleValue).toArray();
    directions = subsystem.directions();
    int count = stateIndices.length;
    linearSolver = LinearSolverFactory_DDRM.lu(count);
    newtonMatrix = new DMatrixRMaj(count, count);
    residual = new DMatrixRMaj(count, 1);
    correction = new DMatrixRMaj(count, 1);
    nextCorrection = new DMatrixRMaj(count, 1);
    fastDerivatives = new double[count];
    displacement = new double[count];
  }

  /// Advances the fast states of `state` by `h` seconds in place, and writes the remaining dx/dt
  /// and the cost rate at the result to `derivatives`.
  void advanceFastStates(
      double[] state, double[] gradient, double[] signals, double h, double[] derivatives) {
    Arrays.fill(displacement, 0);
    dynamics.evaluate(state, gradient, signals, derivatives);
    int evaluationCount = 1;
    double nextNorm = Double.POSITIVE_INFINITY;
    while (nextNorm > NEWTON_TOLERANCE && evaluationCount < MAX_EVALUATION_COUNT) {
      factorNewtonMatrix(state, gradient, h);
      double norm = solveCorrection(derivatives, h, correction);
      // The correction is halved until the next one, with the same matrix, is smaller.
      double fraction = 1;
      applyCorrection(state, fraction);
      while (true) {
        dynamics.evaluate(state, gradient, signals, derivatives);
        evaluationCount++;
        nextNorm = solveCorrection(derivatives, h, nextCorrection);
        if (nextNorm < norm
            || norm <= NEWTON_TOLERANCE
            || evaluationCount >= MAX_EVALUATION_COUNT) {
          break;
        }
        fraction /= 2;
        applyCorrection(state, -fraction);
      }
    }
    Arrays.setAll(fastDerivatives, k -> derivatives[stateIndices[k]]);
    addAlongDirections(-1, fastDerivatives, derivatives);
  }

  /// Adds the D δ of the last step to another state.
  void addLastDisplacement(double[] state) {
    addAlongDirections(1, displacement, state);
  }

  /// Factors I − h ∂F_fast/∂x D.
  private void factorNewtonMatrix(double[] state, double[] gradient, double h) {
    double[] entries = newtonMatrix.getData();
    jacobian.evaluate(state, gradient, CompiledFunction.UNUSED, entries);
    for (int k = 0; k < entries.length; k++) {
      entries[k] = (k % (stateIndices.length + 1) == 0 ? 1 : 0) - h * entries[k];
    }
    linearSolver.setA(newtonMatrix);
  }

  /// Writes the Newton correction of δ to `result`, and returns its maximum norm in half-ranges.
  private double solveCorrection(double[] derivatives, double h, DMatrixRMaj result) {
    for (int k = 0; k < stateIndices.length; k++) {
      residual.set(k, h * derivatives[stateIndices[k]] - displacement[k]);
    }
    linearSolver.solve(residual, result);
    double norm = 0;
    for (int k = 0; k < stateIndices.length; k++) {
      norm = Math.max(norm, Math.abs(result.get(k)) / halfRanges[k]);
    }
    return norm;
  }

  private void applyCorrection(double[] state, double fraction) {
    for (int k = 0; k < displacement.length; k++) {
      displacement[k] += fraction * correction.get(k);
    }
    addAlongDirections(fraction, correction.getData(), state);
  }

  /// target ← target + factor D coefficients
  private void addAlongDirections(double factor, double[] coefficients, double[] target) {
    for (int i = 0; i < directions.length; i++) {
      target[i] += factor * Matrices.dot(directions[i], coefficients);
    }
  }
}
