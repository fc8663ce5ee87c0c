package org.ctrlbench.models.estimation;

import static org.ctrlbench.envs.expr.ExprFactory.add;
import static org.ctrlbench.envs.expr.ExprFactory.createConstant;
import static org.ctrlbench.envs.expr.ExprVectors.addVectors;
import static org.ctrlbench.envs.expr.ExprVectors.clampToRange;
import static org.ctrlbench.envs.expr.ExprVectors.concatenate;
import static org.ctrlbench.envs.expr.ExprVectors.createConstants;
import static org.ctrlbench.envs.expr.ExprVectors.createVector;
import static org.ctrlbench.envs.expr.ExprVectors.multiplyMatrix;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoublePredicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.ctrlbench.envs.expr.BinaryOp;
import org.ctrlbench.envs.expr.Differentiator;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprAnalysis;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.ExprVectors;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.AffineCorrection;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.plant.InputVariable;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.envs.plant.Plant;
import org.ctrlbench.envs.plant.StateVariable;
import org.ctrlbench.envs.plant.SteepTermSmoother;
import org.ctrlbench.envs.plant.Trim;

/// The plant that a controller's estimator simulates, in physical units and without parameters.
/// Instances are immutable.
public final class EstimatorModel {
  /// The Jacobian is evaluated this fraction of each half-range from the estimate, because an
  /// estimate starts exactly at the trim, where a term such as v √(v² + w²) has the derivative 0/0.
  private static final double JACOBIAN_SHIFT = 1e-6;

  /// The domain of the dynamics is probed up to this many half-ranges from the trim.
  private static final double DOMAIN_PROBE_DISTANCE = 100;

  /// The estimate is kept this fraction of its way inside a boundary of the domain.
  private static final double DOMAIN_MARGIN = 1e-3;

  private static final int BISECTION_COUNT = 40;

  private final List<StateVariable> states;
  private final List<InputVariable> inputs;
  private final Trim trim;
  private final List<Expr> dynamics;
  private final List<Expr> designDynamics;
  private final Plant designPlant;
  private final List<String> variableNames;

  /// Creates the model dx/dt = `dynamics`, in the variables of `equations`.
  ///
  /// @param designDynamics the same without steep terms, from which the Jacobians come
  public EstimatorModel(
      Equations equations, Trim trim, List<Expr> dynamics, List<Expr> designDynamics) {
    this.states = equations.getStates();
    this.inputs = equations.getInputs();
    this.trim = trim;
    this.dynamics = List.copyOf(dynamics);
    this.designDynamics = List.copyOf(designDynamics);
    this.designPlant =
        new Equations(states, inputs, List.of(), designDynamics).createNominalPlant();
    this.variableNames =
        Stream.concat(equations.getStateNames().stream(), equations.getInputNames().stream())
            .toList();
  }

  /// Derives the model of `plant` about a policy's `trim`.
  ///
  /// A constant is added so that dx/dt at `trim` is `trimDerivative`, normally 0: a method may have
  /// learned its trim from the actual plant. Where the equations are undefined, as √x is for x < 0,
  /// the state is clamped, so that an estimate that leaves their domain can return.
  ///
  /// @param maxDampingRate the limit of [SteepTermSmoother#limitDamping], in 1/s
  static EstimatorModel of(Plant plant, Trim trim, double[] trimDerivative, double maxDampingRate) {
    Equations source = plant.getEquations();
    var equations =
        new Equations(
            source.getStates(), source.getInputs(), List.of(), bindParameters(plant), trim);
    var smoother = new SteepTermSmoother(equations, trim);
    double[] offset = new double[trimDerivative.length];
    plant.computeDerivative(trim.x(), trim.u(), offset);
    Arrays.setAll(offset, i -> trimDerivative[i] - offset[i]);
    List<String> names = equations.getStateNames();
    List<Expr> clampedStates =
        createVector(
            names.size(),
            i ->
                clampToRange(
                    ExprFactory.createVariable(names.get(i)),
                    new Range(
                        findDomainBound(plant, trim, i, -1), findDomainBound(plant, trim, i, 1))));
    UnaryOperator<List<Expr>> complete =
        derivatives ->
            addVectors(
                ExprVectors.substituteVariables(derivatives, names, clampedStates),
                createConstants(offset));
    return new EstimatorModel(
        equations,
        trim,
        complete.apply(smoother.limitDamping(maxDampingRate)),
        complete.apply(smoother.removeSteepTerms()));
  }

  /// Returns dx/dt, as expressions of the state and input names.
  public List<Expr> getDynamics() {
    return dynamics;
  }

  /// Returns dx/dt without its steep terms.
  public List<Expr> getDesignDynamics() {
    return designDynamics;
  }

  List<StateVariable> getStates() {
    return states;
  }

  List<InputVariable> getInputs() {
    return inputs;
  }

  Trim getTrim() {
    return trim;
  }

  double getHalfRange(int stateIndex) {
    return states.get(stateIndex).range().getHalfWidth();
  }

  /// Returns the same model with unlimited inputs, and without its steep terms if `usesSecants`.
  EstimatorModel createLinearizationModel(boolean usesSecants) {
    List<InputVariable> unlimitedInputs =
        inputs.stream()
            .map(input ->
                new InputVariable(input.name(), input.unit(), Range.UNLIMITED, input.range()))
            .toList();
    return new EstimatorModel(
        new Equations(states, unlimitedInputs, List.of(), dynamics),
        trim,
        usesSecants ? designDynamics : dynamics,
        designDynamics);
  }

  /// Returns the Jacobians at (`x`, `u`), restricted to the states at `indices`.
  Linearization linearize(List<Integer> indices, double[] x, double[] u) {
    Linearization full = designPlant.linearize(x, u);
    double[][] A = full.A();
    double[][] B = full.B();
    return new Linearization(
        indices.stream()
            .map(i -> indices.stream().mapToDouble(j -> A[i][j]).toArray())
            .toArray(double[][]::new),
        indices.stream().map(i -> B[i]).toArray(double[][]::new));
  }

  Linearization linearizeAtTrim(List<Integer> indices) {
    return linearize(indices, trim.x(), trim.u());
  }

  /// Returns the physical state with `values` at `indices`, and the trim elsewhere.
  List<Expr> buildFullState(List<Integer> indices, List<Expr> values) {
    return createVector(
        states.size(),
        i ->
            indices.contains(i)
                ? values.get(indices.indexOf(i))
                : createConstant(trim.getState(i)));
  }

  /// Returns dx/dt of the states at `indices`, whose values are the first entries of `values`.
  List<Expr> buildDerivative(List<Integer> indices, List<Expr> values, List<Expr> u) {
    return ExprVectors.substituteVariables(
        indices.stream().map(dynamics::get).toList(),
        variableNames,
        concatenate(List.of(buildFullState(indices, values), u)));
  }

  /// Returns the row-major Jacobian of [#buildDerivative]. Its columns are those states, followed
  /// by the inputs if `includesInputs`.
  List<Expr> buildJacobian(
      List<Integer> indices, List<Expr> values, List<Expr> u, boolean includesInputs) {
    var columnNames = new ArrayList<>(indices.stream().map(variableNames::get).toList());
    if (includesInputs) {
      columnNames.addAll(variableNames.subList(states.size(), variableNames.size()));
    }
    List<Expr> shiftedValues =
        createVector(
            indices.size(),
            k -> add(values.get(k), createConstant(JACOBIAN_SHIFT * getHalfRange(indices.get(k)))));
    return ExprVectors.substituteVariables(
        Differentiator.computeJacobian(
            indices.stream().map(designDynamics::get).toList(), columnNames),
        variableNames,
        concatenate(List.of(buildFullState(indices, shiftedValues), u)));
  }

  /// Returns whether dx/dt of the state at `index` is a state plus a constant, as in dθ/dt = ω.
  boolean isKinematic(int index) {
    Expr derivative = dynamics.get(index);
    if (derivative instanceof Expr.Binary(BinaryOp op, Expr term, Expr.Constant _)
        && op == BinaryOp.ADD) {
      derivative = term;
    }
    return derivative instanceof Expr.Variable(String name)
        && variableNames.indexOf(name) < states.size();
  }

  /// Returns the states on whose values dx/dt of the state at `index` depends.
  List<Integer> listDependencies(int index) {
    return ExprAnalysis.collectVariables(dynamics.get(index)).stream()
        .map(variableNames::indexOf)
        .filter(i -> i < states.size())
        .toList();
  }

  private static List<Expr> bindParameters(Plant plant) {
    Equations equations = plant.getEquations();
    List<Expr> derivatives =
        ExprVectors.substituteVariables(
            equations.getDerivatives(),
            equations.getParameterNames(),
            createConstants(plant.getParameterValues()));
    AffineCorrection correction = plant.getCorrection();
    if (correction == null) {
      return derivatives;
    }
    List<Expr> x = equations.getStateNames().stream().map(ExprFactory::createVariable).toList();
    List<Expr> u = equations.getInputNames().stream().map(ExprFactory::createVariable).toList();
    return addVectors(
        addVectors(derivatives, createConstants(correction.offset())),
        addVectors(multiplyMatrix(correction.A(), x), multiplyMatrix(correction.B(), u)));
  }

  /// Returns the bound on one `side` (−1 or 1) of a state within which dx/dt is finite, with the
  /// other variables at the trim. It is infinite if the probe finds none.
  private static double findDomainBound(Plant plant, Trim trim, int index, int side) {
    double halfRange = plant.getEquations().getStates().get(index).range().getHalfWidth();
    double[] x = trim.x();
    double[] derivative = new double[x.length];
    DoublePredicate isDefined =
        distance -> {
          x[index] = trim.getState(index) + side * distance * halfRange;
          plant.computeDerivative(x, trim.u(), derivative);
          return Arrays.stream(derivative).noneMatch(Double::isNaN);
        };
    double inside = 0;
    double outside = DOMAIN_PROBE_DISTANCE;
    if (isDefined.test(outside)) {
      return side * Double.POSITIVE_INFINITY;
    }
    for (int k = 0; k < BISECTION_COUNT; k++) {
      double midpoint = (inside + outside) / 2;
      if (isDefined.test(midpoint)) {
        inside = midpoint;
      } else {
        outside = midpoint;
      }
    }
    return trim.getState(index) + side * (1 - DOMAIN_MARGIN) * inside * halfRange;
  }
}
