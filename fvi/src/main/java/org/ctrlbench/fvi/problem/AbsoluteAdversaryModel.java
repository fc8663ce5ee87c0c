package org.ctrlbench.fvi.problem;

import static org.ctrlbench.envs.expr.ExprFactory.add;
import static org.ctrlbench.envs.expr.ExprFactory.createConstant;
import static org.ctrlbench.envs.expr.ExprFactory.divide;
import static org.ctrlbench.envs.expr.ExprFactory.multiply;
import static org.ctrlbench.fvi.problem.ExprArithmetic.addVectors;
import static org.ctrlbench.fvi.problem.ExprArithmetic.computeNorm;
import static org.ctrlbench.fvi.problem.ExprArithmetic.scaleVector;
import static org.ctrlbench.fvi.problem.ExprArithmetic.subtractVectors;

import java.util.List;
import org.ctrlbench.envs.expr.Expr;

/// The published adversaries (Lutter, Mannor, Peters, Fox and Garg 2021). Their magnitudes are in
/// design units and do not vanish at the goal, so the cost is finite only with discounting.
///
/// ```
/// s = √dt / 1.96                      H = pᵀ(a + B u), without the trim input
/// ξₓ = αₓ s |nₓ| unit(p)              ξᵤ = αᵤ s |Sᵤ| unit(Bᵀp)
/// ξₒ = αₒ s |Sₒ| unit(∂H/∂x)          dx/dt = F(x + ξₒ, u + ξᵤ; m) + ξₓ / dt
/// ```
public record AbsoluteAdversaryModel(Strengths strengths, double dt) implements AdversaryModel {
  @Override
  public List<Expr> createDerivatives(SymbolicClosedLoop loop, List<Expr> signals) {
    SymbolicProblem problem = loop.problem;
    List<Expr> inputWithoutTrim = subtractVectors(loop.u, problem.createTrimInput());
    List<Expr> stateGradient =
        loop.differentiateHamiltonian(
            problem.derivatives(), problem.stateNames(), inputWithoutTrim);
    List<Expr> parameterGradient =
        loop.differentiateHamiltonian(
            problem.derivatives(), problem.getParameterNames(), inputWithoutTrim);
    return addVectors(
        problem.evaluateDerivatives(
            addVectors(
                loop.x,
                createPerturbation(
                    strengths.observation(), signals.get(OBSERVATION_SIGNAL), stateGradient)),
            addVectors(
                loop.u,
                createPerturbation(
                    strengths.action(), signals.get(ACTION_SIGNAL), loop.inputGradient)),
            AdversaryModel.createWorstCaseParameters(
                problem.uncertainParameters(), strengths.model(), parameterGradient)),
        createPerturbation(strengths.state() / dt, signals.get(STATE_SIGNAL), loop.p));
  }

  private List<Expr> createPerturbation(double strength, Expr signal, List<Expr> direction) {
    Expr magnitude = multiply(createConstant(strength * Math.sqrt(dt) / 1.96), signal);
    // unit(v) = v / (|v| + 10⁻⁶)
    return scaleVector(
        divide(magnitude, add(computeNorm(direction), createConstant(1e-6))), direction);
  }
}
