package org.ctrlbench.envs.design;

import static org.ctrlbench.envs.expr.ExprFactory.add;
import static org.ctrlbench.envs.expr.ExprFactory.apply;
import static org.ctrlbench.envs.expr.ExprFactory.createConstant;
import static org.ctrlbench.envs.expr.ExprFactory.divide;
import static org.ctrlbench.envs.expr.ExprFactory.multiply;
import static org.ctrlbench.envs.expr.ExprFactory.subtract;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.UnaryOp;
import org.ctrlbench.numerics.Internal;
import org.ctrlbench.numerics.linalg.Matrices;

/// The design state y = (ξ, hidden) and the design input v, as linear maps of deviations from a
/// trim. ξ is fed back, enters the cost and includes any integrators. The hidden states are only
/// simulated. The array accessors return copies.
///
/// @param stateNames a name for each entry of y
/// @param feedbackStateCount the length of ξ
/// @param Sx y = Sx (x − xe), with zero rows for the integrators
/// @param SxInverse x − xe = SxInverse y
/// @param Su v = Su (u − ue)
/// @param periods for each entry of y, its period if it is an angle, and otherwise 0
public record Coordinates(
    List<String> stateNames,
    List<String> inputNames,
    int feedbackStateCount,
    double[][] Sx,
    double[][] SxInverse,
    double[][] Su,
    double[][] SuInverse,
    double[] periods,
    List<IntegralState> integrators,
    List<ControlLoop> loops) {

  public Coordinates {
    stateNames = List.copyOf(stateNames);
    inputNames = List.copyOf(inputNames);
    Sx = Matrices.copyRows(Sx);
    SxInverse = Matrices.copyRows(SxInverse);
    Su = Matrices.copyRows(Su);
    SuInverse = Matrices.copyRows(SuInverse);
    periods = periods.clone();
    integrators = List.copyOf(integrators);
    loops = List.copyOf(loops);
  }

  @Override
  public double[][] Sx() {
    return Matrices.copyRows(Sx);
  }

  @Override
  public double[][] SxInverse() {
    return Matrices.copyRows(SxInverse);
  }

  @Override
  public double[][] Su() {
    return Matrices.copyRows(Su);
  }

  @Override
  public double[][] SuInverse() {
    return Matrices.copyRows(SuInverse);
  }

  @Override
  public double[] periods() {
    return periods.clone();
  }

  /// Appends physical states, each of which is a hidden state of the same name.
  Coordinates withFurtherStates(List<String> names) {
    return new Coordinates(
        Stream.concat(stateNames.stream(), names.stream()).toList(),
        inputNames,
        feedbackStateCount,
        appendIdentityBlock(Sx, names.size()),
        appendIdentityBlock(SxInverse, names.size()),
        Su,
        SuInverse,
        Arrays.copyOf(periods, periods.length + names.size()),
        integrators,
        loops);
  }

  private static double[][] appendIdentityBlock(double[][] matrix, int size) {
    int columnCount = matrix[0].length;
    double[][] result = new double[matrix.length + size][columnCount + size];
    for (int i = 0; i < matrix.length; i++) {
      System.arraycopy(matrix[i], 0, result[i], 0, columnCount);
    }
    for (int k = 0; k < size; k++) {
      result[matrix.length + k][columnCount + k] = 1;
    }
    return result;
  }

  /// Returns the length of y.
  public int size() {
    return stateNames.size();
  }

  /// Returns the length of v.
  public int getInputCount() {
    return inputNames.size();
  }

  /// Returns the names of the entries of ξ.
  public List<String> getFeedbackStateNames() {
    return stateNames.subList(0, feedbackStateCount);
  }

  public boolean isIntegrator(int index) {
    return integrators.stream().anyMatch(integrator -> integrator.index() == index);
  }

  /// Returns the indices of y that are not integrators.
  public int[] getPlantStateIndices() {
    return IntStream.range(0, size()).filter(i -> !isIntegrator(i)).toArray();
  }

  /// Returns the indices of ξ that are not integrators.
  public int[] getFeedbackPlantStateIndices() {
    return IntStream.range(0, feedbackStateCount).filter(i -> !isIntegrator(i)).toArray();
  }

  /// Returns the equations of the integrators and their prefilters.
  @Internal
  public IntegralAction getIntegralAction() {
    return new IntegralAction(this);
  }

  /// Returns `y` with each angle of ξ in [−period/2, period/2). If all are in that range already,
  /// the result is `y` itself.
  public double[] wrapAngles(double[] y) {
    double[] wrapped = y;
    boolean copied = false;
    for (int i = 0; i < feedbackStateCount; i++) {
      if (periods[i] != 0 && (y[i] < -periods[i] / 2 || y[i] >= periods[i] / 2)) {
        wrapped = copied ? wrapped : y.clone();
        copied = true;
        wrapped[i] = wrapAngle(i, y[i]);
      }
    }
    return wrapped;
  }

  /// Returns `value` − p ⌊`value`/p + ½⌋ if entry `index` of y has a period p, and otherwise
  /// `value`.
  public double wrapAngle(int index, double value) {
    double period = periods[index];
    return period == 0 ? value : value - period * Math.floor(value / period + 0.5);
  }

  /// Returns the same function as an expression.
  @Internal
  public Expr wrapAngle(int index, Expr value) {
    if (periods[index] == 0) {
      return value;
    }
    Expr period = createConstant(periods[index]);
    Expr turnCount = apply(UnaryOp.FLOOR, add(divide(value, period), createConstant(0.5)));
    return subtract(value, multiply(period, turnCount));
  }

  /// Returns an integrator's entry of dy/dt in the open-loop plant, where the reference is 0.
  @Internal
  public double computeIntegralDerivative(IntegralState integrator, double[] y) {
    return wrapAngle(integrator.outputIndex(), y[integrator.outputIndex()]);
  }
}
