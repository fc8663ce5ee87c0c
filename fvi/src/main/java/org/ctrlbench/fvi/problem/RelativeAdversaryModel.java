package org.ctrlbench.fvi.problem;

import static org.ctrlbench.envs.expr.ExprFactory.ONE;
import static org.ctrlbench.envs.expr.ExprFactory.ZERO;
import static org.ctrlbench.envs.expr.ExprFactory.apply;
import static org.ctrlbench.envs.expr.ExprFactory.createConstant;
import static org.ctrlbench.envs.expr.ExprFactory.divide;
import static org.ctrlbench.envs.expr.ExprFactory.multiply;
import static org.ctrlbench.envs.expr.ExprFactory.subtract;
import static org.ctrlbench.fvi.problem.ExprArithmetic.addVectors;
import static org.ctrlbench.fvi.problem.ExprArithmetic.computeNorm;
import static org.ctrlbench.fvi.problem.ExprArithmetic.scaleVector;
import static org.ctrlbench.fvi.problem.ExprArithmetic.subtractVectors;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.ctrlbench.envs.expr.BinaryOp;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprVectors;
import org.ctrlbench.envs.expr.UnaryOp;

/// Adversaries proportional to the distance from the goal, in the metric of the LQR cost-to-go.
/// They are dimensionless and vanish at the goal, so the cost is finite without discounting.
///
/// ```
/// ascent(v) = |e| C v / √(vᵀC v)             steepest ascent of length |e|, where |e|² ≈ xᵀC⁻¹x
/// drift = αₓ ρ |nₓ| / √n ascent(p)           ξₒ = αₒ |Sₒ| / √(N n) ascent(∂H/∂x)
/// u′ = u (1 − αᵤ |Sᵤ| / √(N inputCount))     m′ = m₀ (1 ± αₘ / parameterCount)
/// δ = F(x + ξₒ, u′; m′) − F(0, 0; m′) + drift − F(x, u; m₀)
/// ```
///
/// δ is scaled down wherever the value increase pᵀδ would exceed half the cost rate, so the
/// adversaries cannot dominate the policy even on a stiff or ill-conditioned plant.
///
/// @param minDecayRate ρ, the decay rate of the slowest LQR pole, in 1/s
/// @param stepCount N, the number of steps in a rollout
public record RelativeAdversaryModel(Strengths strengths, double minDecayRate, int stepCount)
    implements AdversaryModel {
  private static final double MAX_COST_RATE_FRACTION = 0.5;
  private static final Expr MIN_DENOMINATOR = createConstant(1e-150);

  @Override
  public List<Expr> createDerivatives(SymbolicClosedLoop loop, List<Expr> signals) {
    SymbolicProblem problem = loop.problem;
    double n = loop.getStateCount();
    List<Expr> zeroState = Collections.nCopies(loop.getStateCount(), ZERO);
    List<Expr> zeroInput = Collections.nCopies(loop.u.size(), ZERO);
    // F(x, u; m) − F(0, 0; m) has an equilibrium at the goal for every m.
    List<Expr> centeredDerivatives =
        subtractVectors(
            problem.derivatives(), problem.evaluateDerivatives(zeroState, zeroInput, List.of()));
    List<Expr> m =
        AdversaryModel.createWorstCaseParameters(
            problem.uncertainParameters(),
            strengths.model() / loop.m.size(),
            loop.differentiateHamiltonian(
                centeredDerivatives, problem.getParameterNames(), loop.u));
    Expr observationError =
        scaleSignal(
            strengths.observation() / Math.sqrt(stepCount * n), signals.get(OBSERVATION_SIGNAL));
    List<Expr> stateGradient =
        loop.differentiateHamiltonian(problem.derivatives(), problem.stateNames(), loop.u);
    List<Expr> x = addVectors(loop.x, createAscentStep(loop, observationError, stateGradient));
    Expr gainReduction =
        scaleSignal(
            strengths.action() / Math.sqrt(stepCount * zeroInput.size()),
            signals.get(ACTION_SIGNAL));
    List<Expr> u = scaleVector(subtract(ONE, gainReduction), loop.u);
    Expr drift =
        scaleSignal(strengths.state() * minDecayRate / Math.sqrt(n), signals.get(STATE_SIGNAL));

    List<Expr> perturbedDerivatives =
        centeredDerivatives.stream().map(problem.createSubstitution(x, u, m)::visit).toList();
    List<Expr> delta =
        subtractVectors(
            addVectors(perturbedDerivatives, createAscentStep(loop, drift, loop.p)),
            loop.derivatives);
    Expr maxIncrease = multiply(createConstant(MAX_COST_RATE_FRACTION), loop.costRate);
    Expr increase =
        apply(
            BinaryOp.MAX,
            ExprVectors.dot(loop.p, delta),
            apply(BinaryOp.MAX, maxIncrease, MIN_DENOMINATOR));
    return addVectors(loop.derivatives, scaleVector(divide(maxIncrease, increase), delta));
  }

  private static Expr scaleSignal(double strength, Expr signal) {
    return multiply(createConstant(strength), signal);
  }

  /// Returns `magnitude` × ascent(`gradient`), which is 0 for the states that are not fed back.
  private static List<Expr> createAscentStep(
      SymbolicClosedLoop loop, Expr magnitude, List<Expr> gradient) {
    double[][] C = loop.getFeatureMap().computeInverseMetric();
    var direction = new ArrayList<>(ExprVectors.multiplyMatrix(C, gradient));
    Expr length =
        apply(
            UnaryOp.SQRT,
            apply(BinaryOp.MAX, ExprVectors.dot(direction, gradient), MIN_DENOMINATOR));
    direction.addAll(Collections.nCopies(gradient.size() - C.length, ZERO));
    Expr distance = computeNorm(loop.getFeatureMap().createError(loop.x));
    return scaleVector(divide(multiply(magnitude, distance), length), direction);
  }
}
