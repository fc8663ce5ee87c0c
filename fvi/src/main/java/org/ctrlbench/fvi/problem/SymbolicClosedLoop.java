package org.ctrlbench.fvi.problem;

import static org.ctrlbench.fvi.problem.ExprArithmetic.createNames;
import static org.ctrlbench.fvi.problem.ExprArithmetic.createVariables;

import java.util.ArrayList;
import java.util.List;
import org.ctrlbench.envs.design.IntegralState;
import org.ctrlbench.envs.expr.Differentiator;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.ExprVectors;
import org.ctrlbench.envs.expr.Substitution;
import org.ctrlbench.models.problem.Problem;

/// The model under the greedy policy, as expressions of the state and of the network's gradient
/// with respect to (z, e). Policy, cost, adversaries and dynamics form one function, so their
/// common subexpressions are evaluated once.
public final class SymbolicClosedLoop {
  final SymbolicProblem problem;
  private final FeatureMap featureMap;
  private final FastSubsystem fastSubsystem;

  /// Whether the input is clamped to its limits, in which case the integrators have anti-windup.
  private final boolean saturate;

  /// The state.
  final List<Expr> x;

  /// The costate ∇V.
  final List<Expr> p;

  /// B(x)ᵀp, the gradient of pᵀF with respect to the input.
  final List<Expr> inputGradient;

  /// The greedy input.
  final List<Expr> u;

  /// The nominal values of the uncertain parameters.
  final List<Expr> m;

  /// q(x) + r(u) + 2 xᵀNu.
  final Expr costRate;

  /// The unperturbed dx/dt, without anti-windup.
  final List<Expr> derivatives;

  /// @param uncertainNames the parameters that the model adversary may perturb
  /// @param saturate whether the greedy input is clamped to the input limits
  public SymbolicClosedLoop(
      Problem controlProblem,
      FeatureMap featureMap,
      List<String> uncertainNames,
      boolean saturate) {
    this.featureMap = featureMap;
    this.saturate = saturate;
    problem =
        SymbolicProblem.of(controlProblem.model(), controlProblem.cost(), uncertainNames, saturate);
    x = createVariables(problem.stateNames());
    m = problem.createNominalParameters();
    p = substituteFastGradient(featureMap.createValueGradient(problem.stateNames()));
    inputGradient =
        differentiateHamiltonian(
            problem.derivatives(), problem.inputNames(), createVariables(problem.inputNames()));
    u = problem.cost().createGreedyInput(x, inputGradient);
    costRate = problem.cost().createCostRate(x, u);
    derivatives = problem.evaluateDerivatives(x, u, m);
    fastSubsystem = FastSubsystem.of(controlProblem, problem, featureMap, derivatives);
  }

  /// Replaces the network's gradient for each fast entry of e by its exact value 2 e, so that the
  /// feedback of the fast states is part of the expressions.
  private List<Expr> substituteFastGradient(List<Expr> costate) {
    int featureCount = featureMap.getFeatureCount();
    int slowCount = featureMap.getSlowFeatureCount();
    return slowCount == featureCount
        ? costate
        : ExprVectors.substituteVariables(
            costate,
            featureMap.getGradientNames().subList(featureCount + slowCount, 2 * featureCount),
            ExprArithmetic.scaleVector(
                ExprFactory.createConstant(2),
                featureMap.createError(x).subList(slowCount, featureCount)));
  }

  public FastSubsystem getFastSubsystem() {
    return fastSubsystem;
  }

  public FeatureMap getFeatureMap() {
    return featureMap;
  }

  /// Returns the number of design states, including those that are not fed back.
  public int getStateCount() {
    return x.size();
  }

  /// Creates the function (x, network gradient, noise signals) ↦ (dx/dt, cost rate).
  public SymbolicFunction createDynamics(RolloutPerturbation perturbation) {
    List<String> signalNames = createNames("noise", perturbation.getSignalCount());
    var outputs =
        new ArrayList<>(perturbation.createDerivatives(this, createVariables(signalNames)));
    if (saturate) {
      List<IntegralState> integrators = problem.frame().getCoordinates().integrators();
      List<Expr> outputErrors = integrators.stream().map(z -> outputs.get(z.index())).toList();
      List<Expr> integralRates = problem.frame().buildIntegralRates(outputErrors, u);
      for (int k = 0; k < integrators.size(); k++) {
        outputs.set(integrators.get(k).index(), integralRates.get(k));
      }
    }
    outputs.add(costRate);
    return new SymbolicFunction(
        outputs, List.of(problem.stateNames(), featureMap.getGradientNames(), signalNames));
  }

  /// Returns the gradient of H = pᵀ `vectorField` with respect to `variableNames`, with p held
  /// constant, evaluated at `input` and the nominal parameters.
  List<Expr> differentiateHamiltonian(
      List<Expr> vectorField, List<String> variableNames, List<Expr> input) {
    Substitution substitution = problem.createSubstitution(x, input, m);
    return variableNames.stream()
        .map(name ->
            vectorField.stream()
                .map(new Differentiator(name)::visit)
                .map(substitution::visit)
                .toList())
        .map(column -> ExprVectors.dot(p, column))
        .toList();
  }
}
