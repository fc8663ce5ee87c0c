package org.ctrlbench.envs.plant;

import static org.ctrlbench.envs.expr.ExprFactory.add;
import static org.ctrlbench.envs.expr.ExprFactory.createConstant;
import static org.ctrlbench.envs.expr.ExprFactory.createLinearCombination;
import static org.ctrlbench.envs.expr.ExprFactory.createVariable;
import static org.ctrlbench.envs.expr.ExprFactory.multiply;
import static org.ctrlbench.envs.expr.ExprFactory.subtract;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.ctrlbench.envs.expr.Differentiator;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.ExprVectors;
import org.ctrlbench.envs.expr.MemoizingVisitor;
import org.ctrlbench.envs.plant.SteepTermDetector.SteepTerm;
import org.ctrlbench.numerics.linalg.Matrices;

/// Replaces the steep restoring terms of the dynamics by their secants over the state ranges.
///
/// At the trim, friction c tanh(v / ε) has the slope c / ε, but over |v| ≤ r it guarantees only the
/// damping c / r. A gain designed for the tangent relies on damping that the plant lacks. The
/// secant is the lower bound of the term's sector, so the true term only adds restoring force. A
/// steep term that destabilizes, or that is in no feedback loop, keeps its tangent, because there
/// the secant would understate the gain that the controller must handle.
final class SteepTerms {
  /// Terms whose scaled directions differ by less than this depend on the same combination of
  /// states.
  private static final double DIRECTION_TOLERANCE = 1e-9;

  /// A loop gain below this fraction of the sum of its terms' magnitudes is rounding error.
  private static final double CANCELLATION_TOLERANCE = 1e-12;

  /// Not an identifier, so that no task can declare it.
  private static final String PERTURBATION_NAME = "#perturbation";

  private final Equations equations;
  private final Trim trim;
  private final SteepTermDetector detector;

  private SteepTerms(Equations equations, Trim trim) {
    this.equations = equations;
    this.trim = trim;
    this.detector = new SteepTermDetector(equations, trim);
  }

  /// Returns F with each steep restoring term replaced, or empty if it has none at `trim`.
  static Optional<List<Expr>> replaceBySecants(Equations equations, Trim trim) {
    var steepTerms = new SteepTerms(equations, trim);
    var secants = new IdentityHashMap<Expr, Expr>();
    for (List<SteepTerm> group : steepTerms.groupByDirection(steepTerms.detector.findTerms())) {
      if (steepTerms.isRestoring(group)) {
        group.forEach(term -> secants.put(term.node(), steepTerms.createSecant(term)));
      }
    }
    return secants.isEmpty() ? Optional.empty() : Optional.of(steepTerms.replaceNodes(secants));
  }

  /// One force may be written in several equations, or as a difference of two steep terms, so terms
  /// in the same combination of states are classified together.
  private List<List<SteepTerm>> groupByDirection(List<SteepTerm> terms) {
    var groups = new ArrayList<List<SteepTerm>>();
    for (SteepTerm term : terms) {
      groups.stream()
          .filter(group -> isParallel(group.getFirst(), term))
          .findFirst()
          .ifPresentOrElse(
              group -> group.add(term), () -> groups.add(new ArrayList<>(List.of(term))));
    }
    return groups;
  }

  private boolean isParallel(SteepTerm a, SteepTerm b) {
    double[] gradientA = a.gradient();
    double[] gradientB = b.gradient();
    int k = a.stateIndex();
    for (int j = 0; j < gradientA.length; j++) {
      double difference = gradientA[j] / gradientA[k] - gradientB[j] / gradientB[k];
      if (!(Math.abs(difference) * detector.getHalfRange(j)
          <= DIRECTION_TOLERANCE * detector.getHalfRange(k))) {
        return false;
      }
    }
    return true;
  }

  /// The group adds b cᵀ to A, where c is its direction. It is a damper if cᵀb < 0, and a spring if
  /// cᵀb = 0 and cᵀA b < 0.
  private boolean isRestoring(List<SteepTerm> group) {
    int k = group.getFirst().stateIndex();
    double[] gradient = group.getFirst().gradient();
    double[] c = Arrays.stream(gradient).map(entry -> entry / gradient[k]).toArray();
    var perturbedNodes = new IdentityHashMap<Expr, Expr>();
    for (SteepTerm term : group) {
      Expr slope = createConstant(term.gradient()[k]);
      perturbedNodes.put(
          term.node(), add(term.node(), multiply(slope, createVariable(PERTURBATION_NAME))));
    }
    List<Expr> sensitivities =
        ExprVectors.substituteVariables(
            Differentiator.computeJacobian(
                replaceNodes(perturbedNodes), List.of(PERTURBATION_NAME)),
            List.of(PERTURBATION_NAME),
            List.of(ExprFactory.ZERO));
    double[] b = sensitivities.stream().mapToDouble(detector::evaluateAtTrim).toArray();
    double loopGain = computeLoopGain(c, b);
    if (loopGain != 0) {
      return loopGain < 0;
    }
    double[] Ab = new double[b.length];
    Matrices.multiply(equations.createNominalPlant().linearize(trim.x(), trim.u()).A(), b, Ab);
    return computeLoopGain(c, Ab) < 0;
  }

  /// Returns c · b, or 0 if that is rounding error.
  private static double computeLoopGain(double[] c, double[] b) {
    double magnitude = 0;
    for (int i = 0; i < c.length; i++) {
      magnitude += Math.abs(c[i] * b[i]);
    }
    double product = Matrices.dot(c, b);
    return Math.abs(product) <= CANCELLATION_TOLERANCE * magnitude ? 0 : product;
  }

  /// Returns h(xe) + s c · (x − xe), where c = ∇h / (∂h/∂xₖ) and s = (h(xe + rₖ) − h(xe − rₖ)) /
  /// 2rₖ. The slope s remains a function of the parameters.
  private Expr createSecant(SteepTerm term) {
    int k = term.stateIndex();
    double[] gradient = term.gradient();
    Expr increment =
        subtract(
            detector.substituteState(term.node(), k, 1),
            detector.substituteState(term.node(), k, -1));
    double[] weights =
        Arrays.stream(gradient)
            .map(entry -> entry / gradient[k] / (2 * detector.getHalfRange(k)))
            .toArray();
    List<String> names = equations.getStateNames();
    List<Expr> deviations =
        ExprVectors.createVector(
            names.size(),
            j -> subtract(createVariable(names.get(j)), createConstant(trim.getState(j))));
    return add(
        detector.substituteState(term.node(), k, 0),
        multiply(increment, createLinearCombination(weights, deviations)));
  }

  /// Returns F with the keys of the identity map `replacements` replaced by its values.
  private List<Expr> replaceNodes(Map<Expr, Expr> replacements) {
    var visitor =
        new MemoizingVisitor<Expr>() {
          @Override
          protected Expr visitConstant(Expr.Constant node) {
            return node;
          }

          @Override
          protected Expr visitVariable(Expr.Variable node) {
            return node;
          }

          @Override
          protected Expr visitUnary(Expr.Unary node, Expr argument) {
            return replacements.getOrDefault(node, ExprFactory.apply(node.op(), argument));
          }

          @Override
          protected Expr visitBinary(Expr.Binary node, Expr left, Expr right) {
            return replacements.getOrDefault(node, ExprFactory.apply(node.op(), left, right));
          }
        };
    return equations.getDerivatives().stream().map(visitor::visit).toList();
  }
}
