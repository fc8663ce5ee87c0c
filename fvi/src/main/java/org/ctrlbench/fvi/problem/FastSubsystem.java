package org.ctrlbench.fvi.problem;

import static org.ctrlbench.envs.expr.ExprFactory.ZERO;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.ctrlbench.envs.expr.Differentiator;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.Substitution;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.simple.SimpleMatrix;

/// The states of a stiff closed loop dx/dt = F(x) that a rollout integrates implicitly.
///
/// Each has a direction, a column of D, along which the network's arguments are constant. A stage
/// of duration h first takes a backward Euler step along these directions, which therefore needs no
/// network evaluation, and then uses the remaining derivative in the explicit scheme:
///
/// ```
/// δ = h F_fast(x + D δ)          x ← x + D δ          dx/dt = F(x) − D F_fast(x)
/// ```
///
/// The step is L-stable. As the stiffness grows, it tends to the quasi-steady state F_fast = 0, and
/// the slow states keep the order of the explicit scheme.
///
/// @param stateIndices the fast design states; empty unless the task is stiff
/// @param halfRanges the half-range of each fast state
/// @param directions D, with a row for each design state; its rows `stateIndices` are the identity
/// @param jacobian the function (x, network gradient) ↦ ∂F_fast/∂x D of the unperturbed loop, in
///   row-major order
public record FastSubsystem(
    List<Integer> stateIndices,
    List<Double> halfRanges,
    double[][] directions,
    SymbolicFunction jacobian) {
  /// The Newton iteration for δ has converged when its correction is below this, in half-ranges.
  public static final double NEWTON_TOLERANCE = 1e-5;

  /// Halving locates the linear band of a saturating input to [#NEWTON_TOLERANCE] within this many
  /// evaluations of the dynamics.
  public static final int MAX_EVALUATION_COUNT = 40;

  public FastSubsystem {
    stateIndices = List.copyOf(stateIndices);
    halfRanges = List.copyOf(halfRanges);
    directions = Matrices.copyRows(directions);
  }

  @Override
  public double[][] directions() {
    return Matrices.copyRows(directions);
  }

  /// Creates the subsystem of the fast states of `featureMap` and the fast hidden states.
  ///
  /// @param derivatives F, in the states of `symbolicProblem` and the network's gradient
  static FastSubsystem of(
      Problem problem,
      SymbolicProblem symbolicProblem,
      FeatureMap featureMap,
      List<Expr> derivatives) {
    List<String> stateNames = symbolicProblem.stateNames();
    var stateIndices = new ArrayList<>(featureMap.getFastStateIndices());
    stateIndices.addAll(findFastHiddenStates(problem, symbolicProblem));
    double[][] directions = computeDirections(featureMap, stateIndices, stateNames.size());
    var jacobian = new ArrayList<Expr>();
    for (int stateIndex : stateIndices) {
      List<Expr> gradient =
          Differentiator.computeJacobian(List.of(derivatives.get(stateIndex)), stateNames);
      for (double[] direction : Matrices.fromRows(directions).transpose().toArray2()) {
        jacobian.add(ExprFactory.createLinearCombination(direction, gradient));
      }
    }
    double[] halfRanges = problem.scales().region().getHalfRanges();
    return new FastSubsystem(
        stateIndices,
        stateIndices.stream().map(i -> halfRanges[i]).toList(),
        directions,
        new SymbolicFunction(jacobian, List.of(stateNames, featureMap.getGradientNames())));
  }

  /// The linearization omits the hidden states, so each is classified by its own decay rate.
  private static List<Integer> findFastHiddenStates(
      Problem problem, SymbolicProblem symbolicProblem) {
    List<String> stateNames = symbolicProblem.stateNames();
    Substitution trim =
        symbolicProblem.createSubstitution(
            Collections.nCopies(stateNames.size(), ZERO),
            Collections.nCopies(symbolicProblem.inputNames().size(), ZERO),
            symbolicProblem.createNominalParameters());
    return IntStream.range(problem.coordinates().feedbackStateCount(), stateNames.size())
        .filter(i -> {
          Expr slope =
              new Differentiator(stateNames.get(i)).visit(symbolicProblem.derivatives().get(i));
          return -trim.evaluate(slope) > FastModes.computeRateThreshold(problem);
        })
        .boxed()
        .toList();
  }

  /// Returns the D for which ∂e_slow/∂x D = 0 at the goal.
  private static double[][] computeDirections(
      FeatureMap featureMap, List<Integer> stateIndices, int stateCount) {
    double[][] directions = new double[stateCount][stateIndices.size()];
    int[] slowIndices = featureMap.getSlowStateIndices();
    for (int k = 0; k < stateIndices.size(); k++) {
      int stateIndex = stateIndices.get(k);
      directions[stateIndex][k] = 1;
      if (stateIndex < featureMap.periods().length) {
        SimpleMatrix slowChange =
            featureMap
                .computeSlowErrorJacobian(slowIndices)
                .solve(featureMap.computeSlowErrorJacobian(stateIndex));
        for (int i = 0; i < slowIndices.length; i++) {
          directions[slowIndices[i]][k] = -slowChange.get(i);
        }
      }
    }
    return directions;
  }
}
