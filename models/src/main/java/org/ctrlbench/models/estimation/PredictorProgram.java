package org.ctrlbench.models.estimation;

import static org.ctrlbench.envs.expr.ExprFactory.ONE;
import static org.ctrlbench.envs.expr.ExprFactory.ZERO;
import static org.ctrlbench.envs.expr.ExprFactory.add;
import static org.ctrlbench.envs.expr.ExprFactory.createConstant;
import static org.ctrlbench.envs.expr.ExprFactory.divide;
import static org.ctrlbench.envs.expr.ExprFactory.multiply;
import static org.ctrlbench.envs.expr.ExprVectors.addVectors;
import static org.ctrlbench.envs.expr.ExprVectors.clampToRange;
import static org.ctrlbench.envs.expr.ExprVectors.concatenate;
import static org.ctrlbench.envs.expr.ExprVectors.createVector;

import java.util.Collections;
import java.util.List;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.design.FrameExpressions;
import org.ctrlbench.envs.design.IntegralAction;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.models.estimation.MemoryLayout.Section;
import org.ctrlbench.models.program.ArrayVariable;
import org.ctrlbench.models.program.Statement;
import org.ctrlbench.models.program.Statement.Assignment;
import org.ctrlbench.models.program.Statement.Loop;

/// The statements that advance a controller's copy of the loop under one held command.
///
/// That copy is one array: the [StatePropagator]'s state, then the integrals, their references and
/// the clock. Before the start the plant is at rest, so it does not move while the clock is
/// negative.
final class PredictorProgram {
  private static final Range UNIT_INTERVAL = new Range(0, 1);

  private final Frame frame;
  private final IntegralAction integralAction;
  private final EstimatorModel model;
  private final ControllerSpec spec;
  private final List<Integer> indices;
  private final MemoryLayout layout;
  private final StatePropagator propagator;
  private final int integratorCount;
  private final ArrayVariable estimate;
  private final ArrayVariable command;
  private final ArrayVariable state;

  /// @param estimate the filter's state after the measurement update
  /// @param command each integrator's commanded output
  PredictorProgram(
      Frame frame,
      EstimatorModel model,
      ControllerSpec spec,
      MemoryLayout layout,
      ArrayVariable estimate,
      ArrayVariable command) {
    this.frame = frame;
    this.integralAction = frame.getCoordinates().getIntegralAction();
    this.model = model;
    this.spec = spec;
    this.indices = spec.listModeledIndices();
    this.layout = layout;
    this.propagator = new StatePropagator(model, spec);
    this.integratorCount = command.getElementCount();
    this.estimate = estimate;
    this.command = command;
    this.state =
        ArrayVariable.ofVector(
            "state",
            propagator.getStateCount() + 2 * integratorCount + layout.getLength(Section.CLOCK));
  }

  StatePropagator getPropagator() {
    return propagator;
  }

  ArrayVariable getState() {
    return state;
  }

  /// Returns the modeled plant states.
  List<Expr> readPlantState() {
    return state.listElements().subList(0, indices.size());
  }

  /// Returns the actuator's output, which is empty if it does not lag.
  List<Expr> readActuatorState() {
    return state.listElements().subList(indices.size(), propagator.getStateCount());
  }

  List<Expr> readIntegrals() {
    return readState(0);
  }

  List<Expr> readReferences() {
    return readState(1);
  }

  /// Returns the law's argument e at `state`.
  List<Expr> buildStateError() {
    return FrameExpressions.buildStateError(
        frame.getCoordinates(),
        FrameExpressions.buildDesignState(
            frame, model.buildFullState(indices, readPlantState()), readIntegrals()),
        readReferences(),
        command.listElements());
  }

  /// Returns the input that the actuator applies under `heldCommand`.
  List<Expr> buildAppliedInput(List<Expr> heldCommand) {
    return propagator.buildAppliedInput(state.listElements(), heldCommand);
  }

  /// Returns the input that acts on the model under `heldCommand`, with the disturbances.
  List<Expr> buildEffectiveInput(List<Expr> heldCommand) {
    return addVectors(buildAppliedInput(heldCommand), readDisturbances());
  }

  Statement buildStateAtMeasurement() {
    return new Assignment(
        "The state at the time that the measurement describes",
        state,
        concatenate(
            List.of(
                estimate.listElements().subList(0, indices.size()),
                layout.readSection(Section.APPLIED_INPUT),
                layout.readSection(Section.INTEGRALS),
                layout.readSection(Section.REFERENCES),
                layout.readSection(Section.CLOCK))));
  }

  /// Returns the statement that advances `state` by `seconds` with `heldCommand`.
  Statement buildPrediction(String comment, List<Expr> heldCommand, double seconds) {
    int stepCount = propagator.countSteps(seconds);
    double step = seconds / stepCount;
    List<Expr> s = state.listElements();
    List<Expr> clock = s.subList(propagator.getStateCount() + 2 * integratorCount, s.size());
    Expr weight = buildStepWeight(clock, step);
    List<Expr> increment = propagator.buildIncrement(s, heldCommand, readDisturbances(), step);
    List<Expr> values =
        concatenate(
            List.of(
                createVector(
                    increment.size(), k -> add(s.get(k), multiply(weight, increment.get(k)))),
                buildNextIntegrators(
                    s,
                    readState(0),
                    readState(1),
                    heldCommand,
                    multiply(weight, createConstant(step))),
                createVector(clock.size(), k -> add(clock.get(k), createConstant(step)))));
    return stepCount == 1
        ? new Assignment(comment, state, values)
        : new Loop(comment, stepCount, List.of(new Assignment("", state, values)));
  }

  /// Returns the integrals and then the references after `duration`.
  ///
  /// @param modeledState starts with the modeled plant states
  List<Expr> buildNextIntegrators(
      List<Expr> modeledState,
      List<Expr> integrals,
      List<Expr> references,
      List<Expr> input,
      Expr duration) {
    List<Expr> design =
        FrameExpressions.buildDesignState(
            frame, model.buildFullState(indices, modeledState), integrals);
    List<Expr> errors =
        integralAction.buildOutputErrors(design, references, command.listElements());
    return concatenate(
        List.of(
            integralAction.buildNextIntegrals(
                integrals, frame.buildIntegralRatesForPhysicalInput(errors, input), duration),
            integralAction.buildNextReferences(references, command.listElements(), duration)));
  }

  /// Returns the fraction of a step of `seconds` from the time `clock` that lies after the start.
  static Expr buildStepWeight(List<Expr> clock, double seconds) {
    return clock.isEmpty()
        ? ONE
        : clampToRange(add(divide(clock.getFirst(), createConstant(seconds)), ONE), UNIT_INTERVAL);
  }

  private List<Expr> readDisturbances() {
    return spec.getEstimateSize() > indices.size()
        ? estimate.listElements().subList(indices.size(), spec.getEstimateSize())
        : Collections.nCopies(frame.getTrim().getInputCount(), ZERO);
  }

  /// Returns the integrals (`block` 0) or the references (`block` 1) in `state`.
  private List<Expr> readState(int block) {
    int offset = propagator.getStateCount() + block * integratorCount;
    return state.listElements().subList(offset, offset + integratorCount);
  }
}
