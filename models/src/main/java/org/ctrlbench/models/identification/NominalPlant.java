package org.ctrlbench.models.identification;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import org.ctrlbench.envs.expr.CompiledFunction;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprAnalysis;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.MemoizingVisitor;
import org.ctrlbench.envs.expr.UnaryOp;
import org.ctrlbench.envs.math.Points;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.plant.InputVariable;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.envs.plant.Plant;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.simple.SimpleMatrix;

/// The nominal model in physical units, with the magnitudes from which priors and tolerances are
/// derived. Its arrays must not be modified.
final class NominalPlant {
  private static final int PROBE_POINT_COUNT = 32;

  /// `sign(a)` is fitted as tanh(a / ε), where ε is this fraction of the variation of a.
  private static final double SIGN_WIDTH_FRACTION = 2e-3;

  final Problem problem;
  final Equations equations;
  final Trim trim;
  final int n;
  final int m;
  final double[] parameterValues;
  final double[] halfRanges;

  /// The typical deviation of each input from its trim.
  final double[] inputScales;

  /// The Jacobians at the trim, with secants in place of steep terms.
  final double[][] A;

  final double[][] B;

  /// The magnitude of each entry of dx/dt over the ranges.
  final double[] rateScales;

  /// Whether each equation is exempt from correction.
  final boolean[] isExact;

  /// Points (x, u) that are spread over the ranges.
  final List<double[]> probePoints = new ArrayList<>();

  /// The largest spectral radius of ∂F/∂x at the probe points, in 1/s.
  final double spectralRadius;

  /// F with each `sign` smoothed, so that its Jacobian shows sticking.
  final List<Expr> smoothDerivatives;

  NominalPlant(Problem problem) {
    this.problem = problem;
    Plant plant = problem.model().getPlant();
    this.equations = plant.getEquations();
    this.trim = problem.frame().getTrim();
    this.n = trim.getStateCount();
    this.m = trim.getInputCount();
    this.parameterValues = plant.getParameterValues();
    this.halfRanges =
        equations.getStates().stream().mapToDouble(state -> state.range().getHalfWidth()).toArray();
    this.inputScales = computeInputScales(problem);
    Linearization linearization = plant.linearizeForDesign(trim.x(), trim.u());
    this.A = linearization.A();
    this.B = linearization.B();
    this.rateScales = computeRateScales(halfRanges, inputScales);
    this.isExact = findExactEquations(equations);
    double maxRadius = Matrices.computeSpectralRadius(Matrices.fromRows(A));
    for (double[] unitPoint : Points.latin(n + m, PROBE_POINT_COUNT, 1)) {
      double[] point = new double[n + m];
      Arrays.setAll(
          point,
          i ->
              i < n
                  ? equations.getStates().get(i).range().mapUnitPoint(unitPoint[i])
                  : trim.getInput(i - n) + unitPoint[i] * inputScales[i - n]);
      probePoints.add(point);
      SimpleMatrix jacobian =
          Matrices.fromRows(plant.linearizeForDesign(getState(point), getInput(point)).A());
      if (!jacobian.hasUncountable()) {
        maxRadius = Math.max(maxRadius, Matrices.computeSpectralRadius(jacobian));
      }
    }
    this.spectralRadius = maxRadius;
    this.smoothDerivatives = smoothSignTerms();
  }

  double[] getState(double[] point) {
    return Arrays.copyOf(point, n);
  }

  double[] getInput(double[] point) {
    return Arrays.copyOfRange(point, n, n + m);
  }

  /// Returns the time constant of the fastest mode of the nominal loop that is not stiff.
  double getFastTimeConstant() {
    return 1 / problem.scales().maxEigenvalueModulus();
  }

  /// Returns the time constant of the slowest mode of the nominal loop.
  double getSlowTimeConstant() {
    return 1 / problem.scales().minDecayRate();
  }

  /// Returns √(Σⱼ (Aᵢⱼ σⱼ)² + Σₗ (Bᵢₗ σₗ)²) for each equation i, and at least σᵢ divided by the
  /// slow time constant.
  double[] computeRateScales(double[] stateDeviations, double[] inputDeviations) {
    double[] scales = new double[n];
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < n; j++) {
        scales[i] = Math.hypot(scales[i], A[i][j] * stateDeviations[j]);
      }
      for (int l = 0; l < m; l++) {
        scales[i] = Math.hypot(scales[i], B[i][l] * inputDeviations[l]);
      }
      scales[i] = Math.max(scales[i], stateDeviations[i] / getSlowTimeConstant());
    }
    return scales;
  }

  /// Returns the value of each expression at each probe point, for the given parameter values.
  double[][] evaluateAtProbePoints(List<Expr> expressions, double[] parameters) {
    CompiledFunction function =
        CompiledFunction.compile(
            expressions,
            List.of(
                equations.getStateNames(),
                equations.getInputNames(),
                equations.getParameterNames()));
    double[][] values = new double[probePoints.size()][expressions.size()];
    for (int k = 0; k < values.length; k++) {
      double[] point = probePoints.get(k);
      function.evaluate(getState(point), getInput(point), parameters, values[k]);
    }
    return values;
  }

  /// Returns the largest finite magnitude of each expression at the probe points.
  double[] computeMagnitudes(List<Expr> expressions) {
    double[] magnitudes = new double[expressions.size()];
    for (double[] values : evaluateAtProbePoints(expressions, parameterValues)) {
      for (int k = 0; k < values.length; k++) {
        if (Double.isFinite(values[k])) {
          magnitudes[k] = Math.max(magnitudes[k], Math.abs(values[k]));
        }
      }
    }
    return magnitudes;
  }

  private static double[] computeInputScales(Problem problem) {
    double[][] SuInverse = problem.coordinates().SuInverse();
    double[] designScales = problem.scales().inputScales();
    List<InputVariable> inputs = problem.model().getEquations().getInputs();
    double[] scales = new double[designScales.length];
    for (int l = 0; l < scales.length; l++) {
      for (int k = 0; k < scales.length; k++) {
        scales[l] = Math.hypot(scales[l], SuInverse[l][k] * designScales[k]);
      }
      scales[l] = Math.min(scales[l], inputs.get(l).limit().getHalfWidth());
    }
    return scales;
  }

  /// An equation without a parameter is exact. Equations that have no parameter at all do not say
  /// what is uncertain, so then only those that equal a single state are exact.
  private static boolean[] findExactEquations(Equations equations) {
    List<Expr> derivatives = equations.getDerivatives();
    boolean[] isExact = new boolean[derivatives.size()];
    boolean hasParameters = false;
    for (int i = 0; i < isExact.length; i++) {
      isExact[i] =
          Collections.disjoint(
              ExprAnalysis.collectVariables(derivatives.get(i)), equations.getParameterNames());
      hasParameters |= !isExact[i];
    }
    for (int i = 0; i < isExact.length && !hasParameters; i++) {
      isExact[i] =
          derivatives.get(i) instanceof Expr.Variable(String name)
              && equations.getStateNames().contains(name);
    }
    return isExact;
  }

  private List<Expr> smoothSignTerms() {
    var smoother =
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
            double width = node.op() == UnaryOp.SIGN ? computeSignWidth(argument) : 0;
            return width > 0
                ? ExprFactory.apply(
                    UnaryOp.TANH, ExprFactory.divide(argument, ExprFactory.createConstant(width)))
                : ExprFactory.apply(node.op(), argument);
          }

          @Override
          protected Expr visitBinary(Expr.Binary node, Expr left, Expr right) {
            return ExprFactory.apply(node.op(), left, right);
          }
        };
    return equations.getDerivatives().stream().map(smoother::visit).toList();
  }

  private double computeSignWidth(Expr argument) {
    DoubleSummaryStatistics values =
        Arrays.stream(evaluateAtProbePoints(List.of(argument), parameterValues))
            .mapToDouble(row -> row[0])
            .filter(Double::isFinite)
            .summaryStatistics();
    return SIGN_WIDTH_FRACTION * (values.getMax() - values.getMin()) / 2;
  }
}
