package org.ctrlbench.fvi.problem;

import static org.ctrlbench.envs.expr.ExprFactory.ONE;
import static org.ctrlbench.envs.expr.ExprFactory.apply;
import static org.ctrlbench.envs.expr.ExprFactory.createConstant;
import static org.ctrlbench.envs.expr.ExprFactory.multiply;
import static org.ctrlbench.envs.expr.ExprFactory.subtract;
import static org.ctrlbench.fvi.problem.ExprArithmetic.createNames;
import static org.ctrlbench.fvi.problem.ExprArithmetic.createVariables;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.expr.Differentiator;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprVectors;
import org.ctrlbench.envs.expr.UnaryOp;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.simple.SimpleMatrix;

/// The map from the fed-back state to the network's arguments z and e. The raw features r are the
/// fed-back state with each angle replaced by its sine and cosine. The arrays are copied on
/// construction and on access.
///
/// ```
/// z = inputMap r          e = errorMap (r − r(0))          V = scale |L(z)ᵀ e|²
/// ```
///
/// For a stiff task the last features are fast: their rows of `inputMap` are 0, their entries of e
/// depend on the fast states alone, and their rows of L are those of the identity.
///
/// @param periods the period of each fed-back state that is an angle, and 0 for the others
public record FeatureMap(double[] periods, double[][] inputMap, double[][] errorMap, double scale) {
  public FeatureMap {
    periods = periods.clone();
    inputMap = copyRows(inputMap);
    errorMap = copyRows(errorMap);
  }

  /// Creates the map whose features are the raw features.
  public static FeatureMap createIdentity(Coordinates coordinates) {
    double[] periods = Arrays.copyOf(coordinates.periods(), coordinates.feedbackStateCount());
    int angleCount = (int) Arrays.stream(periods).filter(period -> period != 0).count();
    double[][] identity = SimpleMatrix.identity(periods.length + angleCount).toArray2();
    return new FeatureMap(periods, identity, identity, 1);
  }

  /// Creates the published map: the raw features with the integral states last. The first entry of
  /// e enters the value through a single softplus, so an integral state in that position would lose
  /// its gain permanently if the softplus saturated.
  public static FeatureMap createPublished(Coordinates coordinates) {
    FeatureMap identity = createIdentity(coordinates);
    double[][] permutation =
        IntStream.range(0, identity.periods.length)
            .boxed()
            .sorted(Comparator.comparing(coordinates::isIntegrator))
            .flatMap(i ->
                Arrays.stream(
                    identity.errorMap, identity.getRawIndex(i), identity.getRawIndex(i + 1)))
            .toArray(double[][]::new);
    return new FeatureMap(identity.periods, permutation, permutation, 1);
  }

  @Override
  public double[] periods() {
    return periods.clone();
  }

  @Override
  public double[][] inputMap() {
    return copyRows(inputMap);
  }

  @Override
  public double[][] errorMap() {
    return copyRows(errorMap);
  }

  /// Returns the length of z and of e.
  public int getFeatureCount() {
    return inputMap.length;
  }

  /// Returns the number of leading features that are not fast.
  public int getSlowFeatureCount() {
    int count = getFeatureCount();
    while (count > 1 && Arrays.stream(inputMap[count - 1]).allMatch(entry -> entry == 0)) {
      count--;
    }
    return count;
  }

  public boolean hasFastFeatures() {
    return getSlowFeatureCount() < getFeatureCount();
  }

  /// Returns the indices of the states on which the fast features depend.
  public List<Integer> getFastStateIndices() {
    int slowFeatureCount = getSlowFeatureCount();
    return IntStream.range(0, periods.length)
        .filter(i ->
            Arrays.stream(errorMap, slowFeatureCount, errorMap.length)
                .anyMatch(row -> row[getRawIndex(i)] != 0))
        .boxed()
        .toList();
  }

  /// Returns the indices of the other fed-back states.
  int[] getSlowStateIndices() {
    List<Integer> fastIndices = getFastStateIndices();
    return IntStream.range(0, periods.length).filter(i -> !fastIndices.contains(i)).toArray();
  }

  public boolean hasAngle() {
    return getFeatureCount() > periods.length;
  }

  /// Returns whether both maps take the same number of states, with the same periods.
  public boolean hasSameDomain(FeatureMap other) {
    return Arrays.equals(periods, other.periods);
  }

  /// Creates the function x ↦ (z, e).
  public SymbolicFunction createEncoder() {
    List<String> stateNames = createNames("x", periods.length);
    return new SymbolicFunction(encodeState(createVariables(stateNames)), List.of(stateNames));
  }

  /// Creates the function (x, g) ↦ ∇V, where g is the network's gradient with respect to (z, e).
  public SymbolicFunction createGradientDecoder() {
    List<String> stateNames = createNames("x", periods.length);
    return new SymbolicFunction(
        createValueGradient(stateNames), List.of(stateNames, getGradientNames()));
  }

  /// Returns z followed by e, as expressions of the fed-back state.
  public List<Expr> encodeState(List<Expr> x) {
    List<Expr> z = ExprVectors.multiplyMatrix(inputMap, createRawFeatures(x, false));
    return Stream.concat(z.stream(), createError(x).stream()).toList();
  }

  /// Returns the matrix C for which |e|² ≈ xᵀC⁻¹x near the goal. Its rows and columns for the fast
  /// states are 0.
  double[][] computeInverseMetric() {
    int[] slowIndices = getSlowStateIndices();
    SimpleMatrix jacobian = computeSlowErrorJacobian(slowIndices);
    var C = new SimpleMatrix(periods.length, periods.length);
    Matrices.insertBlock(jacobian.transpose().mult(jacobian).invert(), C, slowIndices, slowIndices);
    return C.toArray2();
  }

  /// Returns the block of [#computeErrorJacobian] for the slow features and `stateIndices`.
  SimpleMatrix computeSlowErrorJacobian(int... stateIndices) {
    return Matrices.extractBlock(
        computeErrorJacobian(), IntStream.range(0, getSlowFeatureCount()).toArray(), stateIndices);
  }

  /// Returns the variable names of the network's gradient g.
  List<String> getGradientNames() {
    return createNames("gradient", 2 * getFeatureCount());
  }

  /// Returns ∇V = scale (∂(z, e)/∂x)ᵀ g.
  List<Expr> createValueGradient(List<String> stateNames) {
    Expr linearization =
        ExprVectors.dot(
            createVariables(getGradientNames()), encodeState(createVariables(stateNames)));
    return Differentiator.computeJacobian(
        List.of(multiply(createConstant(scale), linearization)), stateNames);
  }

  List<Expr> createError(List<Expr> x) {
    return ExprVectors.multiplyMatrix(errorMap, createRawFeatures(x, true));
  }

  /// Returns ∂e/∂x at the goal.
  SimpleMatrix computeErrorJacobian() {
    var rawJacobian = new SimpleMatrix(getFeatureCount(), periods.length);
    for (int i = 0; i < periods.length; i++) {
      rawJacobian.set(getRawIndex(i), i, periods[i] == 0 ? 1 : 2 * Math.PI / periods[i]);
    }
    return Matrices.fromRows(errorMap).mult(rawJacobian);
  }

  /// Returns the index of the first raw feature of a state.
  int getRawIndex(int stateIndex) {
    return IntStream.range(0, stateIndex).map(i -> periods[i] == 0 ? 1 : 2).sum();
  }

  private List<Expr> createRawFeatures(List<Expr> x, boolean relativeToGoal) {
    var features = new ArrayList<Expr>();
    for (int i = 0; i < periods.length; i++) {
      if (periods[i] == 0) {
        features.add(x.get(i));
      } else {
        Expr angle = multiply(createConstant(2 * Math.PI / periods[i]), x.get(i));
        Expr cosine = apply(UnaryOp.COS, angle);
        features.add(apply(UnaryOp.SIN, angle));
        features.add(relativeToGoal ? subtract(cosine, ONE) : cosine);
      }
    }
    return features;
  }

  private static double[][] copyRows(double[][] matrix) {
    return Arrays.stream(matrix).map(double[]::clone).toArray(double[][]::new);
  }
}
