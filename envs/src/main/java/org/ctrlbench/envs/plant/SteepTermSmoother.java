package org.ctrlbench.envs.plant;

import static org.ctrlbench.envs.expr.ExprFactory.ZERO;
import static org.ctrlbench.envs.expr.ExprFactory.add;
import static org.ctrlbench.envs.expr.ExprFactory.apply;
import static org.ctrlbench.envs.expr.ExprFactory.createConstant;
import static org.ctrlbench.envs.expr.ExprFactory.multiply;
import static org.ctrlbench.envs.expr.ExprFactory.subtract;
import static org.ctrlbench.envs.expr.ExprVectors.clampToRange;
import static org.ctrlbench.envs.expr.ExprVectors.createVector;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.stream.IntStream;
import org.ctrlbench.envs.expr.Differentiator;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprAnalysis;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.ExprVectors;
import org.ctrlbench.envs.expr.Substitution;
import org.ctrlbench.envs.expr.UnaryOp;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.numerics.Internal;
import org.ctrlbench.numerics.linalg.Matrices;

/// Widens the friction-like terms of a model until a fixed-step integrator resolves them.
///
/// With a step h, friction c sign(v) or c tanh(v / ε) makes v chatter by c h about 0. Each term
/// that damps its own argument faster than a given rate gets a flatter slope at the trim, and keeps
/// its saturation value.
@Internal
public final class SteepTermSmoother {
  /// Not an identifier, so that no task can declare it.
  private static final String PERTURBATION_NAME = "#perturbation";

  /// A jump is at the trim if its argument there is below this fraction of its change over the
  /// state ranges.
  private static final double JUMP_TOLERANCE = 1e-9;

  private static final Range SIGN_RANGE = new Range(-1, 1);

  private final Equations equations;
  private final Trim trim;
  private final SteepTermDetector detector;

  /// Analyzes `equations`, at their nominal parameter values, about `trim`.
  public SteepTermSmoother(Equations equations, Trim trim) {
    this.equations = equations;
    this.trim = trim;
    this.detector = new SteepTermDetector(equations, trim);
  }

  /// Returns F with the damping of each steep term and each `sign` limited to `maxRate`, in 1/s.
  public List<Expr> limitDamping(double maxRate) {
    var replacements = new IdentityHashMap<Expr, Expr>();
    for (SteepTermDetector.SteepTerm term : detector.findTerms()) {
      double rate = computeDampingRate(term.node(), term.gradient());
      if (rate > maxRate) {
        replacements.put(term.node(), stretchAboutTrim(term.node(), maxRate / rate));
      }
    }
    for (Expr.Unary jump : findJumpsAtTrim()) {
      double rate = computeDampingRate(jump, computeGradient(jump.argument()));
      if (rate > 0) {
        // s |s| has the slope 0 at the trim, as the Jacobian of the jump has, and at most 2.
        Expr s =
            clampToRange(
                multiply(createConstant(maxRate / (2 * rate)), jump.argument()), SIGN_RANGE);
        replacements.put(jump, multiply(s, apply(UnaryOp.ABS, s)));
      }
    }
    return replaceNodes(equations, replacements);
  }

  /// Returns F with secants for its steep terms and without the jumps at the trim, so that
  /// differences at the trim give [Plant#linearizeForDesign].
  public List<Expr> removeSteepTerms() {
    var secantEquations = new SteepTermSmoother(equations.getSecantEquations(), trim);
    var replacements = new IdentityHashMap<Expr, Expr>();
    for (Expr.Unary jump : secantEquations.findJumpsAtTrim()) {
      if (secantEquations.computeDampingRate(jump, computeGradient(jump.argument())) != 0) {
        replacements.put(jump, ZERO);
      }
    }
    return replaceNodes(secantEquations.equations, replacements);
  }

  private List<Expr.Unary> findJumpsAtTrim() {
    var jumps = new ArrayList<Expr.Unary>();
    for (Expr node : ExprAnalysis.collectOperations(equations.getDerivatives())) {
      if (node instanceof Expr.Unary unary && unary.op() == UnaryOp.SIGN) {
        double[] gradient = computeGradient(unary.argument());
        double span =
            IntStream.range(0, gradient.length)
                .mapToDouble(i -> Math.abs(gradient[i]) * detector.getHalfRange(i))
                .sum();
        if (Math.abs(detector.evaluateAtTrim(unary.argument())) < JUMP_TOLERANCE * span) {
          jumps.add(unary);
        }
      }
    }
    return jumps;
  }

  private double[] computeGradient(Expr expr) {
    return Differentiator.computeJacobian(List.of(expr), equations.getStateNames()).stream()
        .mapToDouble(detector::evaluateAtTrim)
        .toArray();
  }

  /// Returns −c · b, the decay rate that `node` adds, where b = ∂F/∂`node` and c is `gradient`.
  private double computeDampingRate(Expr node, double[] gradient) {
    var perturbation = new IdentityHashMap<Expr, Expr>();
    perturbation.put(node, add(node, ExprFactory.createVariable(PERTURBATION_NAME)));
    List<String> names = List.of(PERTURBATION_NAME);
    List<Expr> sensitivities =
        ExprVectors.substituteVariables(
            Differentiator.computeJacobian(replaceNodes(equations, perturbation), names),
            names,
            List.of(ZERO));
    return -Matrices.dot(
        gradient, sensitivities.stream().mapToDouble(detector::evaluateAtTrim).toArray());
  }

  /// Returns `node` at xe + `factor` (x − xe).
  private Expr stretchAboutTrim(Expr node, double factor) {
    List<String> names = equations.getStateNames();
    List<Expr> states =
        createVector(
            names.size(),
            i -> {
              Expr origin = createConstant(trim.getState(i));
              return add(
                  origin,
                  multiply(
                      createConstant(factor),
                      subtract(ExprFactory.createVariable(names.get(i)), origin)));
            });
    return ExprVectors.substituteVariables(List.of(node), names, states).getFirst();
  }

  private static List<Expr> replaceNodes(
      Equations equations, IdentityHashMap<Expr, Expr> replacements) {
    return equations.getDerivatives().stream()
        .map(Substitution.ofNodes(replacements)::visit)
        .toList();
  }
}
