package org.ctrlbench.envs.task;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import org.ctrlbench.envs.NameSuggester;
import org.ctrlbench.envs.cost.Cost;
import org.ctrlbench.envs.cost.CostWeightValidator;
import org.ctrlbench.envs.cost.CrossCost;
import org.ctrlbench.envs.cost.InputCost;
import org.ctrlbench.envs.cost.StateCost;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.expr.Differentiator;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprAnalysis;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.Substitution;
import org.ctrlbench.envs.math.Points;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.toml.TomlNode;
import org.ctrlbench.envs.toml.TomlNode.TomlEntry;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.simple.SimpleMatrix;

/// Reads Q, R, N and the type of input cost from `[cost]`.
final class CostReader {
  /// A symbolic cost may be nonzero at the trim by this fraction of its mean over the state ranges,
  /// as a smooth barrier term is.
  private static final double TRIM_COST_TOLERANCE = 1e-3;

  private static final double NEGATIVE_COST_TOLERANCE = 1e-12;
  private static final double CANCELLATION_TOLERANCE = 1e-9;
  private static final double LIMIT_SYMMETRY_TOLERANCE = 1e-6;
  private static final int SAMPLE_COUNT = 64;

  private final SymbolTable symbols;
  private final Equations equations;
  private final Frame frame;
  private final Coordinates coordinates;

  private CostReader(SymbolTable symbols, Equations equations, Frame frame) {
    this.symbols = symbols;
    this.equations = equations;
    this.frame = frame;
    this.coordinates = frame.getCoordinates();
  }

  static Cost readCost(TomlNode section, SymbolTable symbols, Equations equations, Frame frame) {
    var reader = new CostReader(symbols, equations, frame);
    StateCost stateCost = reader.readStateCost(section.getChild("Q", "Q = [1, 0.1]"));
    var cost = new Cost(frame.getCoordinates(), stateCost, reader.readInputCost(section));
    return section
        .findChild("N")
        .map(node -> reader.addCrossTerm(cost, node, section))
        .orElse(cost);
  }

  /// Returns `cost` with the cross weight at `node`, and checks that the sum is non-negative.
  private Cost addCrossTerm(Cost cost, TomlNode node, TomlNode section) {
    int n = coordinates.feedbackStateCount();
    int m = coordinates.getInputCount();
    double[][] N = readMatrix(node, n, m, symbols::readNumber);
    if (CrossCost.of(N).isZero()) {
      return cost;
    }
    if (cost.input() instanceof InputCost.LogCos) {
      throw node.createError(TaskError.LOG_COS_WITH_CROSS_TERM);
    }
    double[][] weight = CostWeightValidator.createJointWeight(cost.Q(), cost.R(), N);
    if (cost.state() instanceof StateCost.Symbolic) {
      // An expression cannot be corrected for rounding.
      node.computeAt(
          () -> CostWeightValidator.requireJointlySemidefinite(weight, new double[n + m][n + m]));
      var symbolicCost = new Cost(coordinates, cost.state(), cost.input(), CrossCost.of(N));
      requireNonNegativeMinimum(node, symbolicCost);
      return symbolicCost;
    }
    double[][] errors =
        CostWeightValidator.createJointWeight(
            readRoundingErrors(section.getChild("Q", ""), coordinates.getFeedbackStateNames()),
            readRoundingErrors(section.getChild("R", ""), coordinates.inputNames()),
            readMatrix(node, n, m, TomlNode::getRoundingError));
    SimpleMatrix W =
        Matrices.fromRows(
            node.computeAt(() -> CostWeightValidator.requireJointlySemidefinite(weight, errors)));
    return new Cost(
        coordinates,
        new StateCost.Quadratic(W.extractMatrix(0, n, 0, n).toArray2()),
        new InputCost.Quadratic(W.extractMatrix(n, n + m, n, n + m).toArray2()),
        CrossCost.of(W.extractMatrix(0, n, n, n + m).toArray2()));
  }

  /// Checks that the minimum of the cost rate over v is non-negative across the state ranges.
  private void requireNonNegativeMinimum(TomlNode node, Cost cost) {
    double[] v = new double[coordinates.getInputCount()];
    for (double[] y : sampleStateRanges()) {
      cost.computeGreedyInput(y, new double[v.length], v);
      double rate = cost.rate(y, v);
      if (!(rate >= -CANCELLATION_TOLERANCE * cost.computeStateRate(y))) {
        throw node.createError(TaskError.COST_NEGATIVE, rate, frame.toPhysicalState(y));
      }
    }
  }

  private StateCost readStateCost(TomlNode node) {
    if (node.isString()) {
      var allowedNames = new LinkedHashSet<>(equations.getStateNames());
      allowedNames.addAll(coordinates.getFeedbackStateNames());
      Expr q = symbols.readNominalExpression(node, allowedNames);
      if (!(q instanceof Expr.Constant)) {
        return createSymbolicCost(node, toDesignCoordinates(q));
      }
    }
    List<String> names = coordinates.getFeedbackStateNames();
    double[][] Q = readWeightMatrix(node, names, symbols::readNumber);
    double[][] errors = readRoundingErrors(node, names);
    return new StateCost.Quadratic(
        node.computeAt(() -> CostWeightValidator.requireSemidefinite("Q", Q, errors)));
  }

  private InputCost readInputCost(TomlNode section) {
    TomlNode node = section.getChild("R", "R = [1]");
    double[][] weights = readWeightMatrix(node, coordinates.inputNames(), symbols::readNumber);
    double[][] R = node.computeAt(() -> CostWeightValidator.requireDefinite("R", weights));
    TomlNode typeNode = section.findChild("input").orElse(null);
    if (typeNode == null) {
      return new InputCost.Quadratic(R);
    }
    return switch (typeNode.asString().toLowerCase(Locale.ROOT)) {
      case "quadratic" -> new InputCost.Quadratic(R);
      case "log-cos" -> createLogCosCost(typeNode, R);
      default ->
          throw typeNode.locateError(
              NameSuggester.createUnknownNameError(
                  "input cost", typeNode.asString(), List.of("quadratic", "log-cos")));
    };
  }

  private InputCost createLogCosCost(TomlNode node, double[][] R) {
    double[] limits = new double[R.length];
    for (int j = 0; j < R.length; j++) {
      Range limit = frame.getDesignInputLimit(j);
      limits[j] = Math.max(limit.high(), -limit.low());
      if (!Double.isFinite(limits[j])
          || Math.abs(limit.mapUnitPoint(0)) > LIMIT_SYMMETRY_TOLERANCE * limits[j]) {
        throw node.createError(TaskError.LOG_COS_ASYMMETRIC_LIMIT, coordinates.inputNames().get(j));
      }
      if (Arrays.stream(R[j]).filter(entry -> entry != 0).count() > 1) {
        throw node.createError(TaskError.LOG_COS_NOT_DIAGONAL);
      }
    }
    return new InputCost.LogCos(limits, R);
  }

  private static double[][] readRoundingErrors(TomlNode node, List<String> names) {
    return readWeightMatrix(node, names, TomlNode::getRoundingError);
  }

  private static double[][] readMatrix(
      TomlNode node, int rowCount, int columnCount, ToDoubleFunction<TomlNode> entryReader) {
    return SymbolTable.readMatrixCells(node, rowCount, columnCount).stream()
        .map(row -> row.stream().mapToDouble(entryReader).toArray())
        .toArray(double[][]::new);
  }

  /// Reads a table of diagonal entries by name, a full matrix, or a diagonal.
  private static double[][] readWeightMatrix(
      TomlNode node, List<String> names, ToDoubleFunction<TomlNode> entryReader) {
    int n = names.size();
    double[][] W = new double[n][n];
    if (node.isTable()) {
      for (TomlEntry entry : node.getEntries("name", names)) {
        int i = names.indexOf(entry.name());
        W[i][i] = entryReader.applyAsDouble(entry.node());
      }
    } else if (node.getItemsOrSelf().stream().anyMatch(TomlNode::isList)) {
      return readMatrix(node, n, n, entryReader);
    } else {
      List<TomlNode> diagonal = node.getItemsOrSelf();
      if (diagonal.size() != n) {
        throw node.createError(TaskError.WRONG_WEIGHT_COUNT, n, names, diagonal.size());
      }
      for (int i = 0; i < n; i++) {
        W[i][i] = entryReader.applyAsDouble(diagonal.get(i));
      }
    }
    return W;
  }

  /// Substitutes x = xe + Sx⁻¹ y for the physical states in `q`.
  private Expr toDesignCoordinates(Expr q) {
    List<Expr> y = coordinates.stateNames().stream().map(ExprFactory::createVariable).toList();
    double[][] inverseSx = coordinates.SxInverse();
    var replacements = new HashMap<String, Expr>();
    for (int i = 0; i < inverseSx.length; i++) {
      Expr deviation = ExprFactory.createLinearCombination(inverseSx[i], y);
      replacements.put(
          equations.getStates().get(i).name(),
          ExprFactory.add(ExprFactory.createConstant(frame.getTrim().getState(i)), deviation));
    }
    return new Substitution(replacements).visit(q);
  }

  /// Compiles `q`, and checks that it is non-negative with its minimum of 0 at the trim.
  private StateCost createSymbolicCost(TomlNode node, Expr q) {
    List<String> names = coordinates.getFeedbackStateNames();
    for (String name : ExprAnalysis.collectVariables(q)) {
      if (!names.contains(name)) {
        throw node.createError(TaskError.COST_OF_HIDDEN_STATE, name);
      }
    }
    StateCost cost = node.computeAt(() -> new StateCost.Symbolic(q, names));
    List<double[]> samples = sampleStateRanges();
    double meanRate = samples.stream().mapToDouble(cost::computeRate).average().orElse(0);
    for (double[] y : samples) {
      double rate = cost.computeRate(y);
      if (!(rate >= -NEGATIVE_COST_TOLERANCE * Math.abs(meanRate)) || Double.isInfinite(rate)) {
        throw node.createError(TaskError.COST_NEGATIVE, rate, frame.toPhysicalState(y));
      }
    }
    double trimRate = cost.computeRate(new double[coordinates.size()]);
    var origin = Substitution.ofValues(names, new double[names.size()]);
    double[] gradient =
        Differentiator.computeJacobian(List.of(q), names).stream()
            .mapToDouble(origin::evaluate)
            .toArray();
    double maxLinearTerm =
        samples.stream().mapToDouble(y -> Math.abs(Matrices.dot(gradient, y))).max().orElse(0);
    double tolerance = TRIM_COST_TOLERANCE * meanRate;
    if (!(Math.abs(trimRate) <= tolerance && maxLinearTerm <= tolerance)) {
      throw node.createError(
          TaskError.COST_NOT_MINIMAL_AT_TRIM, frame.getTrim().x(), trimRate, gradient);
    }
    node.computeAt(() ->
        CostWeightValidator.requireSemidefinite(
            "its curvature at the equilibrium", cost.getCurvature()));
    return cost;
  }

  /// Returns a Latin hypercube over the state ranges, in design coordinates.
  private List<double[]> sampleStateRanges() {
    var samples = new ArrayList<double[]>();
    for (double[] point : Points.latin(equations.getStates().size(), SAMPLE_COUNT, 0)) {
      Arrays.setAll(point, i -> equations.getStates().get(i).range().mapUnitPoint(point[i]));
      samples.add(coordinates.wrapAngles(frame.toDesignState(point)));
    }
    return samples;
  }
}
