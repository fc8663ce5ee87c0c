package org.ctrlbench.envs.sim;

import org.ctrlbench.numerics.Internal;
import org.ctrlbench.numerics.ode.BatchDormandPrinceSolver;
import org.ctrlbench.numerics.ode.EventLocatingSolver;
import org.ctrlbench.numerics.ode.HipparchusSolver;
import org.ctrlbench.numerics.ode.OdeSolver;
import org.ctrlbench.numerics.ode.StiffnessSwitchingSolver;

/// Creates the adaptive solvers of a [ClosedLoopSystem]. Each locates events, follows sliding
/// motion, steps implicitly where the loop is stiff, and distinguishes its own limits from
/// divergence.
@Internal
public final class LoopSolvers {
  private LoopSolvers() {}

  /// Returns a solver that evaluates the controller once for a whole batch of trajectories.
  public static EventLocatingSolver createBatchSolver(double relativeTolerance, long maxStepCount) {
    return wrapExplicitSolver(
        new BatchDormandPrinceSolver(relativeTolerance, maxStepCount),
        relativeTolerance,
        maxStepCount);
  }

  /// Returns a solver whose dense output is accurate enough for quadrature at tight tolerances.
  public static EventLocatingSolver createQuadratureSolver(
      double relativeTolerance, long maxStepCount) {
    return wrapExplicitSolver(
        new HipparchusSolver(relativeTolerance, maxStepCount), relativeTolerance, maxStepCount);
  }

  private static EventLocatingSolver wrapExplicitSolver(
      OdeSolver explicitSolver, double relativeTolerance, long maxStepCount) {
    return new EventLocatingSolver(
        new StiffnessSwitchingSolver(explicitSolver, relativeTolerance, maxStepCount),
        relativeTolerance);
  }
}
