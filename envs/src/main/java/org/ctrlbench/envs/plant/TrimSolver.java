package org.ctrlbench.envs.plant;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.envs.math.Range;
import org.ejml.simple.SimpleMatrix;
import org.hipparchus.exception.MathIllegalStateException;
import org.hipparchus.linear.Array2DRowRealMatrix;
import org.hipparchus.linear.ArrayRealVector;
import org.hipparchus.optim.nonlinear.vector.leastsquares.LeastSquaresBuilder;
import org.hipparchus.optim.nonlinear.vector.leastsquares.LevenbergMarquardtOptimizer;
import org.hipparchus.optim.nonlinear.vector.leastsquares.MultivariateJacobianFunction;
import org.hipparchus.util.Pair;

/// Solves F(x, u) = 0 by Hipparchus's Levenberg-Marquardt optimizer.
///
/// Variables and residuals are scaled by the state ranges, so the result does not depend on units.
/// If the solution is not unique, the solver takes minimum-norm steps, so redundant inputs share
/// the load. If that violates an input limit, [InputAllocator] redistributes the load.
final class TrimSolver {
  private static final int MAX_ITERATION_COUNT = 100;
  private static final int MAX_RESTART_COUNT = 10;
  private static final double MIN_RELATIVE_IMPROVEMENT = 1e-9;

  /// The largest scaled residual that redistributing the inputs may add.
  private static final double ALLOCATION_TOLERANCE = 1e-10;

  /// Smaller scaled residuals are omitted from the error message.
  private static final double MIN_REPORTED_RESIDUAL = 1e-6;

  private final Plant plant;
  private final List<StateVariable> states;
  private final int n;
  private final double[] initialRowScales;

  /// The current iterate: the states, then the inputs.
  private double[] point;

  TrimSolver(Plant plant, double[] initialPoint) {
    this.plant = plant;
    this.states = plant.getEquations().getStates();
    this.n = states.size();
    this.point = initialPoint.clone();
    this.initialRowScales = computeRowScales(linearizeAt(point));
  }

  Trim getTrim() {
    return toTrim(point);
  }

  /// Returns the 2-norm of F, with each entry divided by its variation over the state ranges.
  double computeResidualNorm() {
    return computeNorm(computeResiduals(point, computeRowScales(linearizeAt(point))));
  }

  /// Throws a [TrimNotFoundException] if the residual norm exceeds `tolerance`.
  void requireResidualWithin(double tolerance) {
    double[] rowScales = computeRowScales(linearizeAt(point));
    // Near a singularity such as sqrt(0), a row's scale grows without bound and would hide any
    // residual.
    Arrays.setAll(rowScales, i -> Math.min(rowScales[i], initialRowScales[i]));
    SimpleMatrix residuals = computeResiduals(point, rowScales);
    if (computeNorm(residuals) <= tolerance) {
      return;
    }
    var descriptions = new ArrayList<String>();
    for (int i = 0; i < n; i++) {
      if (!(Math.abs(residuals.get(i)) < MIN_REPORTED_RESIDUAL)) {
        String derivative = NumberFormats.formatNumber(residuals.get(i) * rowScales[i]);
        descriptions.add("d(%s)/dt = %s".formatted(states.get(i).name(), derivative));
      }
    }
    throw new TrimNotFoundException(getTrim(), descriptions);
  }

  /// Varies the entries of the iterate that satisfy `isFree` until the residual stops decreasing.
  /// The scales depend on the iterate, so the optimizer is restarted with new ones.
  void minimizeResidual(IntPredicate isFree) {
    int[] freeIndices = IntStream.range(0, point.length).filter(isFree).toArray();
    boolean improved = freeIndices.length > 0;
    for (int i = 0; improved && i < MAX_RESTART_COUNT; i++) {
      improved = improveIterate(freeIndices);
    }
  }

  /// If an input is not strictly inside its limit, moves the entries that satisfy `isFree` to an
  /// equilibrium at which all are. The iterate is unchanged if no such equilibrium is found.
  void moveInputsInsideLimits(IntPredicate isFree) {
    List<InputVariable> inputs = plant.getEquations().getInputs();
    int[] violatingIndices =
        IntStream.range(n, point.length)
            .filter(i -> !inputs.get(i - n).isInsideLimit(point[i]))
            .toArray();
    if (violatingIndices.length == 0 || !Arrays.stream(violatingIndices).allMatch(isFree)) {
      return;
    }
    int[] freeIndices = IntStream.range(0, point.length).filter(isFree).toArray();
    Linearization linearization = linearizeAt(point);
    double[] rowScales = computeRowScales(linearization);
    double[] scales =
        computeColumnScales(computeJacobian(linearization, rowScales, freeIndices), freeIndices);
    var variables = new ArrayList<InputAllocator.Variable>();
    for (int k = 0; k < freeIndices.length; k++) {
      int index = freeIndices[k];
      Range limit = index < n ? Range.UNLIMITED : inputs.get(index - n).limit();
      double scale = Math.min(scales[k] > 0 ? scales[k] : 1, limit.getHalfWidth());
      variables.add(new InputAllocator.Variable(point[index], limit, scale));
    }
    double maxNorm = computeNorm(computeResiduals(point, rowScales)) + ALLOCATION_TOLERANCE;
    InputAllocator.findInteriorPoint(
            variables,
            values -> {
              double[] candidate = replaceEntries(freeIndices, values);
              return new InputAllocator.Residual(
                  computeResiduals(candidate, rowScales),
                  computeJacobian(linearizeAt(candidate), rowScales, freeIndices));
            })
        .map(values -> replaceEntries(freeIndices, values))
        .filter(candidate -> computeNorm(computeResiduals(candidate, rowScales)) <= maxNorm)
        .ifPresent(candidate -> point = candidate);
  }

  /// Returns a copy of the iterate with `values` at `indices`.
  private double[] replaceEntries(int[] indices, double[] values) {
    double[] candidate = point.clone();
    for (int k = 0; k < indices.length; k++) {
      candidate[indices[k]] = values[k];
    }
    return candidate;
  }

  /// Runs Levenberg-Marquardt with the scales of the current iterate, and returns whether it
  /// reduced the residual.
  private boolean improveIterate(int[] freeIndices) {
    Linearization linearization = linearizeAt(point);
    double[] rowScales = computeRowScales(linearization);
    double initialNorm = computeNorm(computeResiduals(point, rowScales));
    SimpleMatrix J = computeJacobian(linearization, rowScales, freeIndices);
    SimpleMatrix D = SimpleMatrix.diag(computeColumnScales(J, freeIndices));
    J = J.mult(D);
    if (J.hasUncountable()
        || J.normF() == 0
        || initialNorm == 0
        || Double.isInfinite(initialNorm)) {
      return false;
    }
    // Levenberg-Marquardt gives a rank-deficient problem a basic solution. Searching only the row
    // space of J gives the minimum-norm one.
    var svd = J.svd(true);
    SimpleMatrix directions = D.mult(svd.getV().cols(0, svd.rank()));
    double[] origin = point;
    MultivariateJacobianFunction model =
        z -> {
          SimpleMatrix step = directions.mult(new SimpleMatrix(z.toArray()));
          double[] candidate = origin.clone();
          for (int k = 0; k < freeIndices.length; k++) {
            candidate[freeIndices[k]] += step.get(k);
          }
          SimpleMatrix residuals = computeResiduals(candidate, rowScales);
          if (computeNorm(residuals) < computeNorm(computeResiduals(point, rowScales))) {
            point = candidate;
          }
          SimpleMatrix jacobian =
              computeJacobian(linearizeAt(candidate), rowScales, freeIndices).mult(directions);
          return new Pair<>(
              new ArrayRealVector(residuals.getDDRM().getData()),
              new Array2DRowRealMatrix(jacobian.toArray2()));
        };
    try {
      new LevenbergMarquardtOptimizer()
          .optimize(
              new LeastSquaresBuilder()
                  .model(model)
                  .start(new double[directions.getNumCols()])
                  .target(new double[n])
                  .maxIterations(MAX_ITERATION_COUNT)
                  .maxEvaluations(Integer.MAX_VALUE)
                  .build());
    } catch (MathIllegalStateException _) {
      // The iteration limit, or a Jacobian that is not finite. The model has kept the best iterate.
    }
    return computeNorm(computeResiduals(point, rowScales))
        < (1 - MIN_RELATIVE_IMPROVEMENT) * initialNorm;
  }

  private SimpleMatrix computeJacobian(
      Linearization linearization, double[] rowScales, int[] freeIndices) {
    var J = new SimpleMatrix(n, freeIndices.length);
    for (int i = 0; i < n; i++) {
      for (int k = 0; k < freeIndices.length; k++) {
        J.set(i, k, linearization.getJacobianEntry(i, freeIndices[k]) / rowScales[i]);
      }
    }
    return J;
  }

  /// A state's scale is its half-range. An input has no range, so its column gets unit norm.
  private double[] computeColumnScales(SimpleMatrix J, int[] freeIndices) {
    double[] scales = new double[freeIndices.length];
    for (int k = 0; k < scales.length; k++) {
      double norm = J.getColumn(k).normF();
      scales[k] = freeIndices[k] < n ? getHalfRange(freeIndices[k]) : norm > 0 ? 1 / norm : 0;
    }
    return scales;
  }

  /// Row i's scale is Σ |A_ij| halfRange_j + Σ |B_ij u_j|.
  private double[] computeRowScales(Linearization linearization) {
    double[] scales = new double[n];
    double maxRate = 0;
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < point.length; j++) {
        double term = linearization.getJacobianEntry(i, j) * (j < n ? getHalfRange(j) : point[j]);
        scales[i] += Double.isFinite(term) ? Math.abs(term) : 0;
      }
      maxRate = Math.max(maxRate, scales[i] / getHalfRange(i));
    }
    // A row of zeros is scaled by the fastest rate in the plant, in 1/s.
    for (int i = 0; i < n; i++) {
      if (scales[i] <= 1e-10 * maxRate * getHalfRange(i)) {
        scales[i] = (maxRate > 0 ? maxRate : 1) * getHalfRange(i);
      }
    }
    return scales;
  }

  private SimpleMatrix computeResiduals(double[] candidate, double[] rowScales) {
    Trim trim = toTrim(candidate);
    double[] residuals = new double[n];
    plant.computeDerivative(trim.x(), trim.u(), residuals);
    Arrays.setAll(residuals, i -> residuals[i] / rowScales[i]);
    return new SimpleMatrix(residuals);
  }

  /// EJML's norm of (0, NaN) is 0, which would pass as an equilibrium.
  private static double computeNorm(SimpleMatrix residuals) {
    return residuals.hasUncountable() ? Double.POSITIVE_INFINITY : residuals.normF();
  }

  private Linearization linearizeAt(double[] candidate) {
    Trim trim = toTrim(candidate);
    return plant.linearize(trim.x(), trim.u());
  }

  private double getHalfRange(int stateIndex) {
    return states.get(stateIndex).range().getHalfWidth();
  }

  private Trim toTrim(double[] candidate) {
    return new Trim(
        Arrays.copyOf(candidate, n), Arrays.copyOfRange(candidate, n, candidate.length));
  }
}
