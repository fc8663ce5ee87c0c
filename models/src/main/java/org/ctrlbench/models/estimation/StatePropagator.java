package org.ctrlbench.models.estimation;

import static org.ctrlbench.envs.expr.ExprFactory.add;
import static org.ctrlbench.envs.expr.ExprFactory.createConstant;
import static org.ctrlbench.envs.expr.ExprFactory.divide;
import static org.ctrlbench.envs.expr.ExprFactory.multiply;
import static org.ctrlbench.envs.expr.ExprFactory.subtract;
import static org.ctrlbench.envs.expr.ExprVectors.addVectors;
import static org.ctrlbench.envs.expr.ExprVectors.concatenate;
import static org.ctrlbench.envs.expr.ExprVectors.createConstants;
import static org.ctrlbench.envs.expr.ExprVectors.createVector;
import static org.ctrlbench.envs.expr.ExprVectors.multiplyMatrix;
import static org.ctrlbench.envs.expr.ExprVectors.subtractVectors;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.math.Points;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.models.estimation.ControllerSpec.Integration;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ctrlbench.numerics.ode.MatrixExponential;
import org.ejml.simple.SimpleMatrix;

/// Integrates the estimator's model under a held command, as expressions.
///
/// The state s is the modeled plant states, followed by the applied input if the actuator lags. The
/// scheme is exponential time differencing about the trim's Jacobian A (Cox and Matthews, 2002):
///
/// ```
/// s₁ = s + Γ f(s)                                 Γ = ∫₀ᴸ exp(A t) dt
/// s₂ = s₁ + Γ₂ (f(s₁) − f(s) − A (s₁ − s))        Γ₂ = ∫₀ᴸ exp(A t) (1 − t / L) dt
/// ```
///
/// Order 1 returns s₁ and order 2 returns s₂. Both are exact for a linear plant at any step L, and
/// so need no short steps for a stiff plant or a fast actuator.
final class StatePropagator {
  /// The limits of ‖Γ (J − A)‖∞ in half-ranges, for the Jacobians J over the region. The relative
  /// error of a step is about half of that norm at order 1, and a sixth of its square at order 2.
  private static final double MAX_FIRST_ORDER_NONLINEARITY = 0.02;

  private static final double MAX_SECOND_ORDER_NONLINEARITY = 0.5;

  private static final int PROBE_COUNT = 16;

  /// A duration that exceeds a whole number of steps by less than this fraction is rounding error.
  private static final double STEP_TOLERANCE = 1e-9;

  private final EstimatorModel model;
  private final LoopTiming timing;
  private final Integration integration;
  private final List<Integer> indices;
  private final List<Expr> trimInput;
  private final SimpleMatrix A;

  StatePropagator(EstimatorModel model, ControllerSpec spec) {
    this.model = model;
    this.timing = spec.timing();
    this.integration = spec.integration();
    this.indices = spec.listModeledIndices();
    this.trimInput = createConstants(model.getTrim().u());
    Linearization linearization = model.linearizeAtTrim(indices);
    this.A =
        timing.hasLag()
            ? appendInputStates(linearization, -1 / timing.actuatorTimeConstant())
            : Matrices.fromRows(linearization.A());
  }

  /// Returns the cheapest scheme that resolves the model's nonlinearity over the state ranges.
  static Integration selectIntegration(
      EstimatorModel model, List<Integer> indices, double[] inputScales, double sampleTime) {
    int n = model.getStates().size();
    SimpleMatrix A = Matrices.fromRows(model.linearizeAtTrim(indices).A());
    var deviations = new ArrayList<SimpleMatrix>();
    for (double[] point : Points.latin(n + inputScales.length, PROBE_COUNT, 1)) {
      double[] x = new double[n];
      double[] u = new double[inputScales.length];
      Arrays.setAll(x, i -> model.getStates().get(i).range().mapUnitPoint(point[i]));
      Arrays.setAll(u, j -> model.getTrim().getInput(j) + point[n + j] * inputScales[j]);
      deviations.add(Matrices.fromRows(model.linearize(indices, x, u).A()).minus(A));
    }
    deviations.removeIf(SimpleMatrix::hasUncountable);
    double[] scales = indices.stream().mapToDouble(model::getHalfRange).toArray();
    for (int count = 1; count < Integration.MAX_SUBSTEP_COUNT; count *= 2) {
      SimpleMatrix gamma = MatrixExponential.computeIntegral(A, sampleTime / count);
      double nonlinearity =
          deviations.stream()
              .mapToDouble(deviation -> computeScaledNorm(gamma.mult(deviation), scales))
              .max()
              .orElse(0);
      if (nonlinearity <= MAX_SECOND_ORDER_NONLINEARITY) {
        return new Integration(nonlinearity <= MAX_FIRST_ORDER_NONLINEARITY ? 1 : 2, count);
      }
    }
    return new Integration(2, Integration.MAX_SUBSTEP_COUNT);
  }

  /// Returns (A, B; 0, `pole` I): the plant with a state for each input.
  static SimpleMatrix appendInputStates(Linearization plant, double pole) {
    SimpleMatrix top = Matrices.fromRows(plant.A()).concatColumns(Matrices.fromRows(plant.B()));
    SimpleMatrix result = SimpleMatrix.identity(top.getNumCols()).scale(pole);
    result.insertIntoThis(0, 0, top);
    return result;
  }

  /// Returns the length of s.
  int getStateCount() {
    return A.getNumRows();
  }

  /// Returns the number of equal steps that cover `seconds`.
  int countSteps(double seconds) {
    return Math.max(
        1,
        (int)
            Math.ceil(seconds / timing.sampleTime() * integration.substepCount() - STEP_TOLERANCE));
  }

  /// Returns the change of s in one step of `seconds`.
  ///
  /// @param disturbances added to the applied input
  List<Expr> buildIncrement(
      List<Expr> s, List<Expr> command, List<Expr> disturbances, double seconds) {
    List<Expr> plantRate =
        model.buildDerivative(indices, s, addVectors(buildAppliedInput(s, command), disturbances));
    List<Expr> lagRate =
        createVector(
            timing.hasLag() ? command.size() : 0,
            j ->
                divide(
                    subtract(buildSteadyInput(command).get(j), s.get(indices.size() + j)),
                    createConstant(timing.actuatorTimeConstant())));
    List<Expr> increment =
        multiplyMatrix(
            MatrixExponential.computeIntegral(A, seconds).toArray2(),
            concatenate(List.of(plantRate, lagRate)));
    if (integration.order() == 1) {
      return increment;
    }
    List<Expr> predicted = addVectors(increment, s);
    List<Expr> remainder =
        subtractVectors(
            subtractVectors(
                model.buildDerivative(
                    indices,
                    predicted,
                    addVectors(buildAppliedInput(predicted, command), disturbances)),
                plantRate),
            multiplyMatrix(A.toArray2(), increment));
    return addVectors(
        increment,
        multiplyMatrix(computeRampResponse(seconds).cols(0, indices.size()).toArray2(), remainder));
  }

  /// Returns the input that the actuator applies in the state `s` under `command`.
  List<Expr> buildAppliedInput(List<Expr> s, List<Expr> command) {
    return timing.hasLag() ? s.subList(indices.size(), getStateCount()) : buildSteadyInput(command);
  }

  /// Returns the lagging actuator's output `applied` after `seconds` under `command`.
  List<Expr> buildNextAppliedInput(List<Expr> applied, List<Expr> command, double seconds) {
    Expr fraction = createConstant(-Math.expm1(-seconds / timing.actuatorTimeConstant()));
    List<Expr> errors = subtractVectors(buildSteadyInput(command), applied);
    return createVector(
        applied.size(), j -> add(applied.get(j), multiply(fraction, errors.get(j))));
  }

  /// Returns ue + g (`command` − ue).
  private List<Expr> buildSteadyInput(List<Expr> command) {
    if (timing.inputGain() == 1) {
      return command;
    }
    List<Expr> deviation = subtractVectors(command, trimInput);
    return createVector(
        command.size(),
        j -> add(trimInput.get(j), multiply(createConstant(timing.inputGain()), deviation.get(j))));
  }

  /// Returns Γ₂, which is the upper right block of ∫₀ᴸ exp((A, I; 0, 0) t) dt / L.
  private SimpleMatrix computeRampResponse(double seconds) {
    int n = getStateCount();
    var block = new SimpleMatrix(2 * n, 2 * n);
    block.insertIntoThis(0, 0, A.concatColumns(SimpleMatrix.identity(n)));
    return MatrixExponential.computeIntegral(block, seconds)
        .extractMatrix(0, n, n, 2 * n)
        .divide(seconds);
  }

  /// Returns ‖D⁻¹ M D‖∞ for D = diag(`scales`).
  private static double computeScaledNorm(SimpleMatrix M, double[] scales) {
    double norm = 0;
    for (int i = 0; i < scales.length; i++) {
      double rowSum = 0;
      for (int j = 0; j < scales.length; j++) {
        rowSum += Math.abs(M.get(i, j)) * scales[j] / scales[i];
      }
      norm = Math.max(norm, rowSum);
    }
    return norm;
  }
}
