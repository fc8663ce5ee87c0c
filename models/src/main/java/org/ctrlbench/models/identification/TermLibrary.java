package org.ctrlbench.models.identification;

import static org.ctrlbench.envs.expr.ExprFactory.apply;
import static org.ctrlbench.envs.expr.ExprFactory.createConstant;
import static org.ctrlbench.envs.expr.ExprFactory.createVariable;
import static org.ctrlbench.envs.expr.ExprFactory.divide;
import static org.ctrlbench.envs.expr.ExprFactory.multiply;
import static org.ctrlbench.envs.expr.ExprFactory.subtract;
import static org.ctrlbench.models.identification.CorrectedEquations.subtractConstant;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.ctrlbench.envs.expr.BinaryOp;
import org.ctrlbench.envs.expr.CompiledFunction;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprAnalysis;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.ExprPrinter;
import org.ctrlbench.envs.expr.UnaryOp;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.StateVariable;
import org.ctrlbench.models.identification.IdentificationSummary.CorrectionTerm;
import org.ctrlbench.models.identification.IdentificationSummary.Estimate;

/// The terms that may correct the equations: a feature φ(x, u) with a coefficient, added to the
/// derivative of a state or to an input. Every feature is affine in u, and periodic in the angles.
final class TermLibrary {
  /// The widths ε of the friction terms tanh(v / ε), as fractions of the half-range of v.
  private static final double[] FRICTION_WIDTHS = {0.004, 0.02, 0.1};

  /// Cubic products of two states are features only up to this number of states.
  private static final int MAX_CUBIC_STATE_COUNT = 6;

  /// The terms beyond this number, in order of complexity, are omitted.
  private static final int MAX_TERM_COUNT = 1500;

  private static final int MAX_SUBEXPRESSION_COUNT = 16;

  /// Of the many terms that are tried, one reduces χ² by about 2 ln(count) by chance. A term must
  /// exceed that by this margin.
  private static final double PENALTY_MARGIN = 10;

  private static final double PENALTY_PER_COMPLEXITY = 2;

  /// A function of the states and inputs.
  ///
  /// @param frictionStateIndex the state whose sign it approximates, or −1
  /// @param isLinear whether it is the deviation of one state or input from the trim
  record Feature(Expr expression, int complexity, int frictionStateIndex, boolean isLinear) {}

  private final NominalPlant nominal;
  private final List<Feature> features = new ArrayList<>();
  private final Set<String> featureTexts = new HashSet<>();
  private final List<Unknown> terms = new ArrayList<>();
  private final CompiledFunction function;

  TermLibrary(NominalPlant nominal) {
    this.nominal = nominal;
    addFeature(ExprFactory.ONE, 0);
    for (int i = 0; i < nominal.n; i++) {
      addStateFeatures(i);
    }
    addProducts();
    addSubexpressions();
    features.sort(Comparator.comparingInt(Feature::complexity));
    List<Integer> targets = findTargets();
    int featureCount = Math.min(features.size(), MAX_TERM_COUNT / Math.max(1, targets.size()));
    features.subList(featureCount, features.size()).clear();
    List<Expr> expressions = features.stream().map(Feature::expression).toList();
    this.function =
        CompiledFunction.compile(
            expressions,
            List.of(nominal.equations.getStateNames(), nominal.equations.getInputNames()));
    double[] magnitudes = nominal.computeMagnitudes(expressions);
    for (int target : targets) {
      for (int k = 0; k < featureCount; k++) {
        addTerm(target, k, magnitudes[k], targets.size());
      }
    }
  }

  List<Unknown> getTerms() {
    return terms;
  }

  int getFeatureCount() {
    return features.size();
  }

  Feature getFeature(Unknown.Term term) {
    return features.get(term.featureIndex());
  }

  /// Returns whether `unknown` is a term other than a constant, a linear term or friction.
  boolean isNonlinearTerm(Unknown unknown) {
    return unknown.role() instanceof Unknown.Term term && getFeature(term).complexity() > 0;
  }

  CorrectionTerm describeTerm(Unknown.Term term, Estimate coefficient) {
    int target = term.targetIndex();
    return new CorrectionTerm(
        target < nominal.n
            ? nominal.equations.getStateNames().get(target)
            : nominal.equations.getInputNames().get(target - nominal.n),
        ExprPrinter.printExpression(getFeature(term).expression()),
        coefficient,
        getFeature(term).frictionStateIndex() >= 0);
  }

  void evaluateFeatures(double[] x, double[] u, double[] values) {
    function.evaluate(x, u, CompiledFunction.UNUSED, values);
  }

  /// Returns the equations that are not exact, and the inputs that act on several of those and on
  /// no other, or through a gain that depends on the state.
  private List<Integer> findTargets() {
    var targets = new ArrayList<Integer>();
    IntStream.range(0, nominal.n).filter(i -> !nominal.isExact[i]).forEach(targets::add);
    List<Expr> g = nominal.equations.deriveInputGain();
    for (int l = 0; l < nominal.m; l++) {
      int drivenCount = 0;
      boolean isAdmissible = true;
      boolean dependsOnState = false;
      for (int i = 0; i < nominal.n; i++) {
        Expr gain = g.get(i * nominal.m + l);
        if (!ExprFactory.isConstant(gain, 0)) {
          drivenCount++;
          isAdmissible &= !nominal.isExact[i];
          dependsOnState |=
              !Collections.disjoint(
                  ExprAnalysis.collectVariables(gain), nominal.equations.getStateNames());
        }
      }
      if (isAdmissible && (drivenCount > 1 || dependsOnState)) {
        targets.add(nominal.n + l);
      }
    }
    return targets;
  }

  private void addTerm(int target, int featureIndex, double magnitude, int targetCount) {
    Feature feature = features.get(featureIndex);
    Range bounds = Range.UNLIMITED;
    int velocity = feature.frictionStateIndex();
    if (velocity >= 0) {
      // Friction opposes its own velocity.
      double gain =
          target < nominal.n
              ? (target == velocity ? 1 : 0)
              : nominal.B[velocity][target - nominal.n];
      if (gain == 0) {
        return;
      }
      bounds =
          gain > 0
              ? new Range(Double.NEGATIVE_INFINITY, 0)
              : new Range(0, Double.POSITIVE_INFINITY);
    }
    if (magnitude > 0) {
      long simplerCount =
          features.stream().filter(other -> other.complexity() <= feature.complexity()).count();
      double scale =
          target < nominal.n ? nominal.rateScales[target] : nominal.inputScales[target - nominal.n];
      terms.add(
          new Unknown(
              new Unknown.Term(target, featureIndex),
              0,
              scale / magnitude,
              bounds,
              PENALTY_MARGIN
                  + 2 * Math.log((double) simplerCount * targetCount)
                  + PENALTY_PER_COMPLEXITY * feature.complexity()));
    }
  }

  private void addStateFeatures(int i) {
    StateVariable state = nominal.equations.getStates().get(i);
    Expr x = createVariable(state.name());
    Expr deviation = createDeviation(i);
    addLinearFeature(createFactor(i));
    if (isRotation(i)) {
      for (int k = 1; k <= 4; k++) {
        Expr phase = multiply(createConstant(k), deviation);
        int complexity = Math.min(k + (state.angle() ? -1 : 0), 3);
        addFeature(apply(UnaryOp.SIN, phase), complexity);
        addFeature(subtract(ExprFactory.ONE, apply(UnaryOp.COS, phase)), Math.max(1, complexity));
      }
    }
    if (state.angle()) {
      return;
    }
    addFeature(x, 0);
    addFeature(raise(deviation, 2), 1);
    addFeature(raise(deviation, 3), 1);
    addFeature(raise(x, 2), 1);
    addFeature(raise(deviation, 4), 3);
    addFeature(raise(deviation, 5), 3);
    if (state.range().low() < 0 && state.range().high() > 0) {
      addFeature(multiply(x, apply(UnaryOp.ABS, x)), 1);
      for (double fraction : FRICTION_WIDTHS) {
        // One significant digit keeps the printed equations short.
        double width =
            new BigDecimal(fraction * nominal.halfRanges[i], new MathContext(1)).doubleValue();
        features.add(
            new Feature(apply(UnaryOp.TANH, divide(x, createConstant(width))), 0, i, false));
      }
    }
  }

  private void addProducts() {
    boolean hasCubicProducts = nominal.n <= MAX_CUBIC_STATE_COUNT;
    for (int i = 0; i < nominal.n; i++) {
      for (int j = 0; j < nominal.n; j++) {
        if (j > i) {
          addFeature(multiply(createFactor(i), createFactor(j)), 2);
        }
        if (j != i && hasCubicProducts) {
          addFeature(multiply(raise(createFactor(i), 2), createFactor(j)), 3);
        }
      }
    }
    for (int l = 0; l < nominal.m; l++) {
      Expr u = createVariable(nominal.equations.getInputNames().get(l));
      Expr deviation = subtractConstant(u, nominal.trim.getInput(l));
      addLinearFeature(deviation);
      addFeature(u, 0);
      for (int i = 0; i < nominal.n; i++) {
        addFeature(multiply(createFactor(i), deviation), 2);
        if (hasCubicProducts) {
          addFeature(multiply(raise(createFactor(i), 2), deviation), 3);
        }
      }
    }
  }

  /// Adds the functions of the states that the equations already use, such as √h, because a term
  /// that they lack often has the form of one that they have.
  private void addSubexpressions() {
    Set<UnaryOp> operations =
        EnumSet.of(UnaryOp.SIN, UnaryOp.COS, UnaryOp.TAN, UnaryOp.SQRT, UnaryOp.EXP, UnaryOp.LOG);
    List<String> stateNames = nominal.equations.getStateNames();
    ExprAnalysis.collectOperations(nominal.equations.getDerivatives()).stream()
        .filter(node -> node instanceof Expr.Unary unary && operations.contains(unary.op()))
        .filter(node -> stateNames.containsAll(ExprAnalysis.collectVariables(node)))
        .filter(node -> ExprAnalysis.computeDepth(node) <= 4)
        .limit(MAX_SUBEXPRESSION_COUNT)
        .forEach(node -> addFeature(node, 1));
  }

  private void addFeature(Expr expression, int complexity) {
    if (featureTexts.add(ExprPrinter.printPrefix(expression))) {
      features.add(new Feature(expression, complexity, -1, false));
    }
  }

  private void addLinearFeature(Expr expression) {
    featureTexts.add(ExprPrinter.printPrefix(expression));
    features.add(new Feature(expression, 0, -1, true));
  }

  private boolean isRotation(int i) {
    StateVariable state = nominal.equations.getStates().get(i);
    return state.angle() || state.unit().equals("rad");
  }

  /// Returns the deviation of the state i from its trim, or for an angle the sine of that.
  private Expr createFactor(int i) {
    return nominal.equations.getStates().get(i).angle()
        ? apply(UnaryOp.SIN, createDeviation(i))
        : createDeviation(i);
  }

  private Expr createDeviation(int i) {
    return subtractConstant(
        createVariable(nominal.equations.getStateNames().get(i)), nominal.trim.getState(i));
  }

  private static Expr raise(Expr base, int exponent) {
    return apply(BinaryOp.POWER, base, createConstant(exponent));
  }
}
