package org.ctrlbench.models.estimation;

import static org.ctrlbench.envs.expr.ExprFactory.ONE;
import static org.ctrlbench.envs.expr.ExprFactory.ZERO;
import static org.ctrlbench.envs.expr.ExprFactory.add;
import static org.ctrlbench.envs.expr.ExprFactory.apply;
import static org.ctrlbench.envs.expr.ExprFactory.createConstant;
import static org.ctrlbench.envs.expr.ExprFactory.divide;
import static org.ctrlbench.envs.expr.ExprFactory.multiply;
import static org.ctrlbench.envs.expr.ExprFactory.subtract;
import static org.ctrlbench.envs.expr.ExprVectors.createVector;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.ctrlbench.envs.expr.BinaryOp;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.ExprVectors;
import org.ctrlbench.envs.expr.UnaryOp;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.models.estimation.ControllerSpec.Filter;
import org.ctrlbench.models.program.ArrayVariable;
import org.ctrlbench.models.program.Statement;
import org.ctrlbench.models.program.Statement.Assignment;
import org.ctrlbench.models.program.Statement.Copy;
import org.ctrlbench.models.program.Statement.Loop;
import org.ctrlbench.models.program.Statement.Slice;
import org.ctrlbench.numerics.linalg.DiscreteRiccatiSolver;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ctrlbench.numerics.ode.MatrixExponential;
import org.ejml.simple.SimpleMatrix;

/// The measurement update and the covariance propagation of the extended Kalman filter, as
/// statements. Matrices are vectors in row-major order, and each loop handles one row, so the code
/// grows with the square of the number of states and not with its cube.
final class KalmanFilterProgram {
  /// The update leaves this fraction of what it subtracts from each variance. That exceeds the
  /// rounding error of single precision, so the covariance stays positive definite there too.
  private static final double VARIANCE_GUARD = 2e-6;

  private final EstimatorModel model;
  private final ControllerSpec spec;
  private final Filter filter;
  private final List<Integer> indices;
  private final int size;
  private final ArrayVariable covariance;
  private final ArrayVariable row;

  KalmanFilterProgram(EstimatorModel model, ControllerSpec spec, Filter filter) {
    this.model = model;
    this.spec = spec;
    this.filter = filter;
    this.indices = spec.listModeledIndices();
    this.size = spec.getEstimateSize();
    this.covariance = ArrayVariable.ofVector("P", size * size);
    this.row = ArrayVariable.ofVector("row", size);
  }

  /// Returns the Jacobian at the trim of the filter's state: the plant, and any disturbances.
  static SimpleMatrix computeTrimJacobian(
      EstimatorModel model, List<Integer> indices, boolean hasDisturbances) {
    Linearization plant = model.linearizeAtTrim(indices);
    return hasDisturbances
        ? StatePropagator.appendInputStates(plant, 0)
        : Matrices.fromRows(plant.A());
  }

  /// Returns the covariance before a measurement update at which the filter settles at the trim.
  ///
  /// @throws RiccatiException if the sampled plant is not detectable
  static SimpleMatrix computeSteadyCovariance(
      SimpleMatrix jacobian, Filter filter, double sampleTime) {
    SimpleMatrix identity = SimpleMatrix.identity(jacobian.getNumRows());
    SimpleMatrix transition =
        identity.plus(MatrixExponential.computeIntegral(jacobian, sampleTime).mult(jacobian));
    return DiscreteRiccatiSolver.solve(
        transition.transpose(),
        identity.cols(0, filter.measurementVariances().length),
        Matrices.fromRows(filter.processCovariance()),
        SimpleMatrix.diag(filter.measurementVariances()));
  }

  /// Returns the lower triangle of the first covariance.
  List<Expr> buildInitialCovariance() {
    return buildTriangle(
        k -> k / size == k % size ? createConstant(filter.initialVariances()[k / size]) : ZERO);
  }

  /// Returns the statements that assign the updated state to `estimate`. They process one sensor at
  /// a time, which needs no matrix inverse.
  ///
  /// @param triangle the lower triangle of the covariance of `prior`
  List<Statement> buildMeasurementUpdate(
      List<Expr> y, List<Expr> prior, List<Expr> triangle, ArrayVariable estimate) {
    int sensorCount = y.size();
    var sensors = ArrayVariable.ofVector("sensors", 2 * sensorCount);
    var sensor = ArrayVariable.ofVector("sensor", 2);
    var variance = ArrayVariable.ofVector("variance", 1);
    var expected = ArrayVariable.ofVector("expected", 1);
    var gain = ArrayVariable.ofVector("gain", size);
    List<Expr> P = covariance.listElements();
    List<Expr> c = row.listElements();
    List<Expr> L = gain.listElements();
    List<Expr> x = estimate.listElements();
    Expr innovationVariance =
        add(
            apply(BinaryOp.MAX, variance.listElements().getFirst(), ZERO),
            sensor.listElements().getLast());
    Expr innovation =
        subtract(sensor.listElements().getFirst(), expected.listElements().getFirst());
    List<Expr> updatedTriangle =
        buildTriangle(k -> {
          Expr decrease = multiply(L.get(k / size), c.get(k % size));
          return subtract(
              P.get(k),
              k / size == k % size
                  ? multiply(createConstant(1 - VARIANCE_GUARD), decrease)
                  : decrease);
        });
    return List.of(
        new Assignment(
            "Each measurement, with an angle on the turn of its estimate, and its variance",
            sensors,
            createVector(
                2 * sensorCount,
                k ->
                    k % 2 == 0
                        ? unwrapMeasurement(k / 2, y.get(k / 2), prior.get(k / 2))
                        : createConstant(filter.measurementVariances()[k / 2]))),
        new Assignment(
            "The filter's state and covariance before this measurement", estimate, prior),
        new Assignment("", covariance, expandTriangle(triangle)),
        new Loop(
            "Measurement update, one sensor at a time",
            sensorCount,
            List.of(
                Copy.of(new Slice(sensors, 0, 2, 1), sensor),
                Copy.of(new Slice(estimate, 0, 1, 1), expected),
                Copy.of(new Slice(covariance, 0, size + 1, 1), variance),
                Copy.of(new Slice(covariance, 0, size, 1), row),
                new Assignment(
                    "", gain, createVector(size, i -> divide(c.get(i), innovationVariance))),
                new Assignment(
                    "",
                    estimate,
                    createVector(size, i -> add(x.get(i), multiply(L.get(i), innovation)))),
                new Assignment("", covariance, expandTriangle(updatedTriangle)))));
  }

  /// Returns the statements for P ← F P Fᵀ over one sample, where F = I + `weight` Γ J is the
  /// derivative of a first-order step at `estimate`.
  List<Statement> buildCovariancePropagation(
      List<Expr> estimate, List<Expr> appliedInput, Expr weight) {
    int stepCount = spec.integration().substepCount();
    SimpleMatrix gamma =
        MatrixExponential.computeIntegral(
            computeTrimJacobian(model, indices, filter.hasDisturbances()),
            spec.timing().sampleTime() / stepCount);
    double[][] plantColumns = gamma.cols(0, indices.size()).toArray2();
    List<Expr> J = model.buildJacobian(indices, estimate, appliedInput, filter.hasDisturbances());
    var transition = ArrayVariable.ofVector("F", size * size);
    var product = ArrayVariable.ofVector("FP", size * size);
    var column = ArrayVariable.ofVector("column", size);
    List<Expr> entries =
        createVector(
            size * size,
            k -> {
              List<Expr> jacobianColumn =
                  createVector(indices.size(), i -> J.get(i * size + k % size));
              return add(
                  k / size == k % size ? ONE : ZERO,
                  multiply(
                      weight,
                      ExprFactory.createLinearCombination(plantColumns[k / size], jacobianColumn)));
            });
    // A constant entry is used directly, so that a zero costs nothing.
    List<Expr> elements = transition.listElements();
    List<Expr> F =
        createVector(
            size * size,
            k -> (entries.get(k) instanceof Expr.Constant ? entries : elements).get(k));
    var multiplyRow =
        new Assignment(
            "",
            column,
            createVector(
                size,
                i -> ExprVectors.dot(F.subList(i * size, (i + 1) * size), row.listElements())));
    List<Statement> step =
        List.of(
            new Loop(
                "F P, by columns",
                size,
                List.of(
                    Copy.of(new Slice(covariance, 0, size, 1), row),
                    multiplyRow,
                    new Copy(Slice.of(column, 0), new Slice(product, 0, 1, size), size))),
            new Loop(
                "P = F P F', by rows",
                size,
                List.of(
                    Copy.of(new Slice(product, 0, size, 1), row),
                    multiplyRow,
                    new Copy(Slice.of(column, 0), new Slice(covariance, 0, size, 1), size))));
    var statements = new ArrayList<Statement>();
    statements.add(new Assignment("Transition matrix at the estimate", transition, entries));
    statements.addAll(stepCount == 1 ? step : List.of(new Loop("", stepCount, step)));
    return statements;
  }

  /// Returns the lower triangle of P + Q, after the statements of [#buildCovariancePropagation].
  List<Expr> buildNextCovariance() {
    List<Expr> P = covariance.listElements();
    return buildTriangle(
        k -> add(P.get(k), createConstant(filter.processCovariance()[k / size][k % size])));
  }

  /// Returns `measurement`, shifted by whole turns to within π of `estimate` if it is an angle.
  private Expr unwrapMeasurement(int sensorIndex, Expr measurement, Expr estimate) {
    if (!model.getStates().get(indices.get(sensorIndex)).angle()) {
      return measurement;
    }
    Expr turn = createConstant(2 * Math.PI);
    Expr turnCount =
        apply(
            UnaryOp.FLOOR, add(divide(subtract(measurement, estimate), turn), createConstant(0.5)));
    return subtract(measurement, multiply(turn, turnCount));
  }

  /// Returns the entries at the row-major indices of the lower triangle.
  private List<Expr> buildTriangle(IntFunction<Expr> entryFactory) {
    return IntStream.range(0, size * size)
        .filter(k -> k % size <= k / size)
        .mapToObj(entryFactory)
        .toList();
  }

  private List<Expr> expandTriangle(List<Expr> triangle) {
    return createVector(
        size * size,
        k -> {
          int i = Math.max(k / size, k % size);
          return triangle.get(i * (i + 1) / 2 + Math.min(k / size, k % size));
        });
  }
}
