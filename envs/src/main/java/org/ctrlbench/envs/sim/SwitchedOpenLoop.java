package org.ctrlbench.envs.sim;

import static org.ctrlbench.envs.expr.CompiledFunction.UNUSED;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.stream.Stream;
import org.ctrlbench.envs.cost.Cost;
import org.ctrlbench.envs.cost.CostExpressions;
import org.ctrlbench.envs.cost.StateCost;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.ExprVectors;
import org.ctrlbench.envs.expr.PiecewiseFunction;
import org.ctrlbench.envs.plant.AffineCorrection;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.plant.Plant;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ctrlbench.numerics.ode.SwitchKind;
import org.jspecify.annotations.Nullable;

/// The smooth pieces of a loop's derivative for given controller outputs. The switching functions
/// are those of the plant, followed by those of the state cost. A part that has none is evaluated
/// as in [ClosedLoopSystem]. Not thread-safe.
final class SwitchedOpenLoop {
  // A loop is created for every interval of an episode, so each expression is analyzed only once.
  private static final Map<Equations, PiecewiseFunction> PLANT_FUNCTIONS =
      Collections.synchronizedMap(new WeakHashMap<>());

  private static final Map<StateCost, PiecewiseFunction> COST_FUNCTIONS =
      Collections.synchronizedMap(new WeakHashMap<>());

  private final LoopPlant plant;
  private final LinearizablePlant dynamics;
  private final LoopController controller;
  private final @Nullable Cost cost;
  private final List<SwitchKind> kinds;
  private final int plantSwitchCount;
  private final PiecewiseFunction.@Nullable Evaluator plantPieces;
  private final PiecewiseFunction.@Nullable Evaluator costPieces;
  private final @Nullable AffineCorrection correction;

  /// Null if the loop is in physical coordinates.
  private final @Nullable Frame frame;

  private final double[] x;
  private final double[] physicalDerivative;
  private final double[] stateRate = new double[1];

  SwitchedOpenLoop(
      LoopPlant plant, LinearizablePlant dynamics, LoopController controller, @Nullable Cost cost) {
    this.plant = plant;
    this.dynamics = dynamics;
    this.controller = controller;
    this.cost = cost;
    this.frame = plant instanceof DesignLoopPlant design ? design.model().getFrame() : null;
    Plant physicalPlant =
        plant instanceof DesignLoopPlant design
            ? design.model().getPlant()
            : ((PhysicalLoopPlant) plant).getPlant();
    PiecewiseFunction plantFunction =
        PLANT_FUNCTIONS.computeIfAbsent(
            physicalPlant.getEquations(), SwitchedOpenLoop::createPlantFunction);
    PiecewiseFunction costFunction =
        cost == null || cost.state() instanceof StateCost.Quadratic
            ? null
            : COST_FUNCTIONS.computeIfAbsent(cost.state(), _ -> createCostFunction(cost));
    List<SwitchKind> plantKinds = plantFunction.getSwitchKinds();
    this.plantSwitchCount = plantKinds.size();
    this.plantPieces =
        plantKinds.isEmpty()
            ? null
            : plantFunction.createEvaluator(physicalPlant.getParameterValues());
    if (costFunction == null || costFunction.getSwitchKinds().isEmpty()) {
      this.costPieces = null;
      this.kinds = plantKinds;
    } else {
      this.costPieces = costFunction.createEvaluator(UNUSED);
      this.kinds =
          Stream.concat(plantKinds.stream(), costFunction.getSwitchKinds().stream()).toList();
    }
    this.correction = physicalPlant.getCorrection();
    this.x = new double[physicalPlant.getEquations().getStates().size()];
    this.physicalDerivative = new double[x.length];
  }

  List<SwitchKind> getSwitchKinds() {
    return kinds;
  }

  /// Writes the switching values, which start at `offset` in `values`, as in `branches`.
  void computeSwitchingValues(double[] state, double[] branches, int offset, double[] values) {
    if (plantPieces != null) {
      // The dynamics are affine in the input, so no switching function reads it.
      plantPieces.computeSwitchingValues(toPhysicalState(state), UNUSED, branches, offset, values);
    }
    if (costPieces != null) {
      costPieces.computeSwitchingValues(state, UNUSED, branches, offset + plantSwitchCount, values);
    }
  }

  /// Writes the derivative of the loop state on `branches`, which start at `offset`.
  void computeDerivative(
      double[] state,
      double[] input,
      double[] signals,
      double[] branches,
      int offset,
      double[] derivative) {
    if (plantPieces == null) {
      dynamics.computeDerivative(state, input, derivative);
    } else {
      double[] physicalState = toPhysicalState(state);
      double[] u = frame == null || frame.isPhysical() ? input : frame.toPhysicalInput(input);
      plantPieces.computeOutputs(physicalState, u, branches, offset, physicalDerivative);
      if (correction != null) {
        addCorrection(correction, physicalState, u);
      }
      if (frame == null) {
        System.arraycopy(physicalDerivative, 0, derivative, 0, x.length);
      } else {
        frame.computeDesignDerivative(state, physicalDerivative, derivative);
      }
    }
    controller.computeDerivative(state, signals, derivative);
    if (cost != null && costPieces != null) {
      costPieces.computeOutputs(state, UNUSED, branches, offset + plantSwitchCount, stateRate);
      derivative[derivative.length - 1] =
          stateRate[0] + cost.input().computeRate(input) + cost.computeCrossRate(state, input);
    } else if (cost != null) {
      derivative[derivative.length - 1] = cost.rate(state, input);
    }
  }

  /// Extends a cost that has no switching functions smoothly beyond the wrap of an angle, as 2
  /// q(`clampedState`) − q(`mirroredState`).
  void extrapolateCostRate(
      double[] clampedState, double[] mirroredState, double[] input, double[] derivative) {
    if (cost != null && costPieces == null) {
      derivative[derivative.length - 1] =
          2 * cost.rate(clampedState, input) - cost.rate(mirroredState, input);
    }
  }

  private void addCorrection(AffineCorrection terms, double[] physicalState, double[] u) {
    double[][] A = terms.A();
    double[][] B = terms.B();
    double[] offset = terms.offset();
    for (int i = 0; i < offset.length; i++) {
      physicalDerivative[i] +=
          Matrices.dot(A[i], physicalState) + offset[i] + Matrices.dot(B[i], u);
    }
  }

  private double[] toPhysicalState(double[] state) {
    if (frame != null) {
      return frame.isPhysical() ? state : frame.toPhysicalState(state);
    }
    plant.computePhysicalState(state, x);
    return x;
  }

  private static PiecewiseFunction createPlantFunction(Equations equations) {
    return new PiecewiseFunction(
        equations.getDerivatives(),
        List.of(
            equations.getStateNames(), equations.getInputNames(), equations.getParameterNames()));
  }

  /// Returns q(ξ). The angle wraps are included only if q has switching functions of its own, since
  /// a wrap alone is not a narrow feature, and a cost cannot cause sliding.
  private static PiecewiseFunction createCostFunction(Cost cost) {
    Coordinates coordinates = cost.coordinates();
    List<String> names = coordinates.getFeedbackStateNames();
    List<List<String>> argumentNames = List.of(names, List.of(), List.of());
    List<Expr> xi = names.stream().map(ExprFactory::createVariable).toList();
    List<Expr> zeroInput = Collections.nCopies(coordinates.getInputCount(), ExprFactory.ZERO);
    var unwrapped =
        new PiecewiseFunction(
            List.of(CostExpressions.createCostRate(cost, xi, zeroInput)), argumentNames);
    if (unwrapped.getSwitchKinds().isEmpty()) {
      return unwrapped;
    }
    List<Expr> wrapped =
        ExprVectors.createVector(xi.size(), i -> coordinates.wrapAngle(i, xi.get(i)));
    return new PiecewiseFunction(
        List.of(CostExpressions.createCostRate(cost, wrapped, zeroInput)), argumentNames);
  }
}
