package org.ctrlbench.models.estimation;

import static org.ctrlbench.envs.expr.ExprFactory.ZERO;
import static org.ctrlbench.envs.expr.ExprFactory.add;
import static org.ctrlbench.envs.expr.ExprFactory.apply;
import static org.ctrlbench.envs.expr.ExprFactory.createConstant;
import static org.ctrlbench.envs.expr.ExprFactory.multiply;
import static org.ctrlbench.envs.expr.ExprVectors.addVectors;
import static org.ctrlbench.envs.expr.ExprVectors.concatenate;
import static org.ctrlbench.envs.expr.ExprVectors.createConstants;
import static org.ctrlbench.envs.expr.ExprVectors.createVector;
import static org.ctrlbench.envs.expr.ExprVectors.multiplyMatrix;
import static org.ctrlbench.envs.expr.ExprVectors.subtractVectors;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.design.FrameExpressions;
import org.ctrlbench.envs.design.IntegralAction;
import org.ctrlbench.envs.expr.BinaryOp;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.models.estimation.ControllerSpec.CommandMap;
import org.ctrlbench.models.estimation.ControllerSpec.Filter;
import org.ctrlbench.models.estimation.MemoryLayout.Section;
import org.ctrlbench.models.program.ArrayVariable;
import org.ctrlbench.models.program.Statement;
import org.ctrlbench.models.program.Statement.Assignment;
import org.ctrlbench.models.program.Statement.Copy;
import org.ctrlbench.models.program.Statement.Loop;
import org.ctrlbench.models.program.Statement.Slice;
import org.jspecify.annotations.Nullable;

/// The one definition of an output-feedback controller, which Java compiles and the exporter
/// prints.
///
/// A step has four parts:
///
/// 1. [#buildEstimation] corrects the estimate with the measurement y, and predicts the plant, the
///    actuator and the integrators to the time at which the new command takes effect.
/// 2. The law maps the predicted [#getStateError] to the design input v.
/// 3. [#buildCommand] maps v to the limited physical input u. A [CandidateProgram] may then replace
///    u.
/// 4. [#buildUpdate] advances the memory by one sample.
///
/// The integrators accumulate the measured error and not the predicted one, so a model error cannot
/// leave a steady-state offset in a measured output.
public final class ControllerProgram {

  private final Frame frame;
  private final Coordinates coordinates;
  private final IntegralAction integralAction;
  private final EstimatorModel model;
  private final ControllerSpec spec;
  private final LoopTiming timing;
  private final List<Integer> indices;
  private final MemoryLayout layout;
  private final PredictorProgram predictor;
  private final @Nullable KalmanFilterProgram filterProgram;
  private final @Nullable CandidateProgram candidateProgram;
  private final int inputCount;
  private final int integratorCount;

  private final ArrayVariable y;
  private final ArrayVariable memory;
  private final ArrayVariable command;
  private final ArrayVariable u;
  private final ArrayVariable estimate;
  private final ArrayVariable x;
  private final ArrayVariable e;
  private final ArrayVariable designState;

  /// @param costRate null unless the command is compared with candidates
  ControllerProgram(
      Frame frame, EstimatorModel model, ControllerSpec spec, @Nullable Expr costRate) {
    this.frame = frame;
    this.coordinates = frame.getCoordinates();
    this.integralAction = coordinates.getIntegralAction();
    this.model = model;
    this.spec = spec;
    this.timing = spec.timing();
    this.indices = spec.listModeledIndices();
    this.inputCount = coordinates.getInputCount();
    this.integratorCount = coordinates.integrators().size();
    this.layout = new MemoryLayout(spec, integratorCount);

    Filter filter = spec.filter();
    this.filterProgram = filter == null ? null : new KalmanFilterProgram(model, spec, filter);
    this.y = ArrayVariable.ofVector("y", spec.measuredIndices().size());
    this.memory = layout.getMemory();
    this.command = ArrayVariable.ofVector("command", integratorCount);
    this.u = ArrayVariable.ofVector("u", inputCount);
    this.estimate = ArrayVariable.ofVector("estimate", spec.getEstimateSize());
    this.x = ArrayVariable.ofVector("x", model.getStates().size());
    this.e = ArrayVariable.ofVector("e", coordinates.feedbackStateCount());
    this.designState = ArrayVariable.ofVector("design_state", coordinates.size());
    this.predictor = new PredictorProgram(frame, model, spec, layout, estimate, command);
    this.candidateProgram =
        costRate == null
            ? null
            : new CandidateProgram(
                frame, model.getInputs(), predictor, costRate, timing.sampleTime(), u);
  }

  public Optional<CandidateProgram> findCandidateProgram() {
    return Optional.ofNullable(candidateProgram);
  }

  public MemoryLayout getLayout() {
    return layout;
  }

  /// Returns the argument that holds the measured states, in the task's order.
  public ArrayVariable getMeasurement() {
    return y;
  }

  public ArrayVariable getMemory() {
    return memory;
  }

  /// Returns the argument that holds each integrator's commanded output, in design units.
  public ArrayVariable getCommand() {
    return command;
  }

  /// Returns the physical input, which [#buildCommand] assigns and [#buildUpdate] reads.
  public ArrayVariable getInput() {
    return u;
  }

  /// Returns the predicted physical state, which [#buildEstimation] assigns.
  public ArrayVariable getPredictedState() {
    return x;
  }

  /// Returns the law's argument e, which [#buildEstimation] assigns.
  public ArrayVariable getStateError() {
    return e;
  }

  /// Returns the law's argument y, which [#buildEstimation] assigns.
  ArrayVariable getDesignState() {
    return designState;
  }

  /// Returns the statement that assigns the first memory from the first measurement.
  public Statement buildStart() {
    List<Expr> initialState = model.buildFullState(spec.measuredIndices(), y.listElements());
    List<Expr> zeros = Collections.nCopies(integratorCount, ZERO);
    List<Expr> trimInput = createConstants(model.getTrim().u());
    List<Expr> values =
        concatenate(
            List.of(
                zeros,
                integralAction.buildInitialReferences(
                    FrameExpressions.buildDesignState(frame, initialState, zeros), zeros),
                createVector(
                    layout.getLength(Section.ESTIMATE),
                    k -> k < indices.size() ? initialState.get(indices.get(k)) : ZERO),
                trimInput.subList(0, layout.getLength(Section.APPLIED_INPUT)),
                Collections.nCopies(
                    layout.getLength(Section.CLOCK), createConstant(-timing.measurementDelay())),
                filterProgram == null ? List.of() : filterProgram.buildInitialCovariance(),
                createVector(
                    layout.getLength(Section.PAST_COMMANDS), k -> trimInput.get(k % inputCount))));
    return new Assignment(
        "States without a sensor and past commands start at the trim",
        memory,
        values.isEmpty() ? List.of(ZERO) : values);
  }

  /// Returns the statements that assign the law's arguments.
  public List<Statement> buildEstimation() {
    var statements = new ArrayList<Statement>();
    if (filterProgram == null) {
      statements.add(new Assignment("", estimate, y.listElements()));
    } else {
      statements.addAll(
          filterProgram.buildMeasurementUpdate(
              y.listElements(),
              layout.readSection(Section.ESTIMATE),
              layout.readSection(Section.COVARIANCE),
              estimate));
    }
    statements.add(predictor.buildStateAtMeasurement());
    int delayCount = timing.getWholeSampleCount();
    if (timing.getFractionalDelay() > 0) {
      statements.add(
          predictor.buildPrediction(
              "Prediction across the fraction of a sample of delay",
              layout.readPastCommand(delayCount + 1),
              timing.getFractionalDelay()));
    }
    if (delayCount > 0) {
      var held = ArrayVariable.ofVector("held", inputCount);
      statements.add(
          new Loop(
              "Prediction under the commands that have not yet taken effect",
              delayCount,
              List.of(
                  Copy.of(
                      new Slice(memory, layout.getSize() - delayCount * inputCount, inputCount, 1),
                      held),
                  predictor.buildPrediction("", held.listElements(), timing.sampleTime()))));
    }
    if (candidateProgram != null) {
      statements.add(candidateProgram.buildHoldStart());
    }
    if (spec.command().lookAheadSeconds() > 0) {
      statements.add(
          predictor.buildPrediction(
              "Look-ahead into the hold, under the previous command",
              layout.readPastCommand(1),
              spec.command().lookAheadSeconds()));
    }
    statements.add(
        new Assignment(
            "Predicted physical state",
            x,
            model.buildFullState(indices, predictor.readPlantState())));
    List<Expr> predicted =
        FrameExpressions.buildDesignState(frame, x.listElements(), predictor.readIntegrals());
    statements.add(new Assignment("", designState, predicted));
    statements.add(
        new Assignment(
            "Error in design coordinates: "
                + String.join(", ", coordinates.getFeedbackStateNames()),
            e,
            FrameExpressions.buildStateError(
                coordinates, predicted, predictor.readReferences(), command.listElements())));
    return statements;
  }

  /// Returns the statement that assigns u, given the law's design input `v`.
  public Statement buildCommand(List<Expr> v) {
    CommandMap map = spec.command();
    List<Expr> trimInput = createConstants(frame.getTrim().u());
    List<Expr> deviation = multiplyMatrix(map.lawGain(), v);
    if (timing.hasLag()) {
      List<Expr> applied = predictor.readActuatorState();
      deviation =
          addVectors(
              deviation, multiplyMatrix(map.appliedGain(), subtractVectors(applied, trimInput)));
    }
    if (map.lookAheadSeconds() > 0) {
      deviation =
          addVectors(
              deviation,
              multiplyMatrix(
                  map.previousGain(), subtractVectors(layout.readPastCommand(1), trimInput)));
    }
    return new Assignment(
        frame.hasInputLimits() ? "Physical input, clamped to its limits" : "Physical input",
        u,
        FrameExpressions.buildLimitedInput(frame, model.getInputs(), deviation));
  }

  /// Returns the statements that assign the next sample's memory to `next`, which may share its
  /// storage with the memory.
  public List<Statement> buildUpdate(ArrayVariable next) {
    var statements = new ArrayList<Statement>();
    int delayCount = timing.getWholeSampleCount();
    double fraction = timing.getFractionalDelay();
    List<Expr> mainCommand =
        delayCount == 0 ? u.listElements() : layout.readPastCommand(delayCount);
    List<Expr> clock = layout.readSection(Section.CLOCK);
    Expr weight = PredictorProgram.buildStepWeight(clock, timing.sampleTime());
    List<Expr> nextPlant = layout.readSection(Section.APPLIED_INPUT);
    List<Expr> nextCovariance = List.of();
    if (filterProgram != null) {
      statements.add(predictor.buildStateAtMeasurement());
      List<Expr> input = predictor.buildEffectiveInput(mainCommand);
      statements.addAll(
          filterProgram.buildCovariancePropagation(estimate.listElements(), input, weight));
      if (fraction > 0) {
        statements.add(
            predictor.buildPrediction(
                "Time update, until the next command takes effect",
                layout.readPastCommand(delayCount + 1),
                fraction));
      }
      statements.add(
          predictor.buildPrediction("Time update", mainCommand, timing.sampleTime() - fraction));
      nextPlant =
          concatenate(
              List.of(
                  predictor.readPlantState(),
                  estimate.listElements().subList(indices.size(), spec.getEstimateSize()),
                  predictor.readActuatorState()));
      nextCovariance = filterProgram.buildNextCovariance();
    } else if (timing.hasLag()) {
      if (fraction > 0) {
        nextPlant =
            predictor
                .getPropagator()
                .buildNextAppliedInput(nextPlant, layout.readPastCommand(delayCount + 1), fraction);
      }
      nextPlant =
          predictor
              .getPropagator()
              .buildNextAppliedInput(nextPlant, mainCommand, timing.sampleTime() - fraction);
    }
    List<Expr> measuredState =
        concatenate(
            List.of(
                y.listElements(),
                estimate.listElements().subList(y.getElementCount(), indices.size())));
    List<Expr> values =
        concatenate(
            List.of(
                predictor.buildNextIntegrators(
                    measuredState,
                    layout.readSection(Section.INTEGRALS),
                    layout.readSection(Section.REFERENCES),
                    mainCommand,
                    multiply(weight, createConstant(timing.sampleTime()))),
                nextPlant,
                createVector(
                    clock.size(),
                    k ->
                        apply(
                            BinaryOp.MIN,
                            add(clock.get(k), createConstant(timing.sampleTime())),
                            ZERO)),
                nextCovariance));
    statements.addAll(buildMemoryWrites(layout.getSize() == 0 ? List.of(ZERO) : values, next));
    return statements;
  }

  /// Writes `values` and the shifted commands. No element is read after it has been overwritten.
  private List<Statement> buildMemoryWrites(List<Expr> values, ArrayVariable next) {
    var statements = new ArrayList<Statement>();
    if (!values.isEmpty()) {
      var updated = ArrayVariable.ofVector("updated", values.size());
      statements.add(
          new Assignment(
              frame.hasAntiWindup()
                  ? "The next memory, with anti-windup in the integrals"
                  : "The next memory",
              updated,
              values));
      statements.add(new Copy(Slice.of(updated, 0), Slice.of(next, 0), values.size()));
    }
    int offset = layout.getOffset(Section.PAST_COMMANDS);
    int retainedCount = layout.getLength(Section.PAST_COMMANDS) - inputCount;
    if (retainedCount > 0) {
      statements.add(
          new Copy(Slice.of(memory, offset + inputCount), Slice.of(next, offset), retainedCount));
    }
    if (retainedCount >= 0) {
      statements.add(new Copy(Slice.of(u, 0), Slice.of(next, offset + retainedCount), inputCount));
    }
    return statements;
  }
}
