package org.ctrlbench.envs.plant;

import java.util.List;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.Substitution;
import org.ctrlbench.numerics.Internal;

/// A task's specification of its equilibrium.
///
/// @param constraints one for each state, then one for each input
@Internal
public record EquilibriumSpec(List<Constraint> constraints) {
  /// A scaled residual up to this value is attributed to rounded numbers in the task file.
  private static final double ROUNDING_TOLERANCE = 1e-4;

  /// Above this scaled residual, further variables are released to the solver.
  private static final double CONVERGENCE_TOLERANCE = 1e-11;

  /// The value of one state or input.
  ///
  /// @param value an expression in the parameters
  /// @param free whether `value` is only an initial guess
  /// @param declared whether the task file gives `value`, which otherwise is 0 by default
  public record Constraint(Expr value, boolean free, boolean declared) {}

  /// Copies `constraints`.
  public EquilibriumSpec {
    constraints = List.copyOf(constraints);
  }

  /// Returns the trim of the nominal plant. Fixed values change only by their rounding error.
  ///
  /// @throws TrimNotFoundException if the free variables cannot satisfy F(x, u) = 0
  public Trim solveNominalTrim(Plant plant) {
    var solver = new TrimSolver(plant, evaluateConstraints(plant));
    solver.minimizeResidual(this::isFree);
    solver.requireResidualWithin(ROUNDING_TOLERANCE);
    releaseFixedVariables(solver, plant);
    int n = plant.getEquations().getStates().size();
    solver.moveInputsInsideLimits(i -> isFree(i) || (i >= n && !constraints.get(i).declared()));
    return solver.getTrim();
  }

  /// Returns the trim of a perturbed plant, starting from `initialTrim`. Fixed inputs change if the
  /// free variables are not sufficient, and fixed states only if the inputs are not either.
  ///
  /// @throws TrimNotFoundException if the solver converges to no equilibrium
  public Trim solveTrimNear(Plant plant, Trim initialTrim) {
    double[] initialPoint = evaluateConstraints(plant);
    int n = initialTrim.getStateCount();
    for (int i = 0; i < initialPoint.length; i++) {
      if (isFree(i)) {
        initialPoint[i] = i < n ? initialTrim.getState(i) : initialTrim.getInput(i - n);
      }
    }
    var solver = new TrimSolver(plant, initialPoint);
    solver.minimizeResidual(this::isFree);
    releaseFixedVariables(solver, plant);
    solver.requireResidualWithin(ROUNDING_TOLERANCE);
    solver.moveInputsInsideLimits(this::isFree);
    solver.moveInputsInsideLimits(i -> i >= n || isFree(i));
    return solver.getTrim();
  }

  private void releaseFixedVariables(TrimSolver solver, Plant plant) {
    int n = plant.getEquations().getStates().size();
    if (solver.computeResidualNorm() > CONVERGENCE_TOLERANCE) {
      solver.minimizeResidual(i -> i >= n || isFree(i));
    }
    if (solver.computeResidualNorm() > CONVERGENCE_TOLERANCE) {
      solver.minimizeResidual(_ -> true);
    }
  }

  private boolean isFree(int index) {
    return constraints.get(index).free();
  }

  private double[] evaluateConstraints(Plant plant) {
    var parameters =
        Substitution.ofValues(plant.getEquations().getParameterNames(), plant.getParameterValues());
    return constraints.stream().map(Constraint::value).mapToDouble(parameters::evaluate).toArray();
  }
}
