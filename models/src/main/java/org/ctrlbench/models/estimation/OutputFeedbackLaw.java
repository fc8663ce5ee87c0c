package org.ctrlbench.models.estimation;

import java.util.List;
import java.util.Optional;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.models.policy.ControlSession;
import org.ctrlbench.models.policy.EstimatorBasedLaw;
import org.ctrlbench.models.policy.GreedyLaw;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.MeasurementLaw;
import org.ctrlbench.models.policy.Policy;
import org.jspecify.annotations.Nullable;

/// A whole sampled controller: state estimator, delay predictor, state feedback, integrators with
/// anti-windup, and input limits. [OutputFeedback] designs it, and [ControllerProgram] defines its
/// equations. Threads may share it.
public final class OutputFeedbackLaw implements EstimatorBasedLaw, MeasurementLaw {
  private final Policy stateFeedback;
  private final EstimatorModel model;
  private final ControllerSpec spec;
  private final @Nullable Expr costRate;
  private final ControllerProgram program;

  /// Threads may race to set this, because it is immutable.
  private volatile @Nullable CompiledController compiled;

  /// Creates the controller that applies `stateFeedback` to its estimate.
  ///
  /// @param costRate the rate by which a [CandidateProgram] compares commands, or null for none
  /// @throws BadInputException if `spec` does not fit `model`, or `costRate` does not fit the law
  public OutputFeedbackLaw(
      Policy stateFeedback, EstimatorModel model, ControllerSpec spec, @Nullable Expr costRate) {
    spec.requireValid(model.getStates().size(), model.getInputs().size());
    if (costRate != null && !canCompareCandidates(stateFeedback, spec)) {
      throw new BadInputException(EstimationError.INVALID_SPEC, "cost_rate");
    }
    this.costRate = costRate;
    this.stateFeedback = stateFeedback;
    this.model = model;
    this.spec = spec;
    this.program = new ControllerProgram(stateFeedback.frame(), model, spec, costRate);
  }

  /// Returns whether the controller can have a [CandidateProgram]. A lag excludes one, because V
  /// does not depend on the actuator's state.
  static boolean canCompareCandidates(Policy stateFeedback, ControllerSpec spec) {
    return stateFeedback.law() instanceof GreedyLaw
        && stateFeedback.frame().hasInputLimits()
        && spec.command().lookAheadSeconds() > 0
        && !spec.timing().hasLag();
  }

  /// Returns the cost rate of the [CandidateProgram], if the controller has one.
  public Optional<Expr> findCostRate() {
    return Optional.ofNullable(costRate);
  }

  @Override
  public Law getStateFeedback() {
    return stateFeedback.law();
  }

  @Override
  public double getSamplePeriodSeconds() {
    return spec.timing().sampleTime();
  }

  /// Returns the ascending indices of the physical states that the controller reads.
  @Override
  public List<Integer> getMeasuredIndices() {
    return spec.measuredIndices();
  }

  public Frame getFrame() {
    return stateFeedback.frame();
  }

  public EstimatorModel getModel() {
    return model;
  }

  public ControllerSpec getSpec() {
    return spec;
  }

  public ControllerProgram getProgram() {
    return program;
  }

  @Override
  public boolean hasIntegrators() {
    return true;
  }

  @Override
  public OutputFeedbackBatch createBatch(int trajectoryCount) {
    CompiledController controller = compiled;
    if (controller == null) {
      controller = CompiledController.compile(program);
      compiled = controller;
    }
    return new OutputFeedbackBatch(
        controller, stateFeedback.law(), spec.measuredIndices(), trajectoryCount);
  }

  /// Returns a session that regulates to the trim. It reads only the design state's plant entries.
  @Override
  public ControlSession createSession() {
    return new ControlSession() {
      private final OutputFeedbackBatch batch = createBatch(1);
      private final double[] commands =
          new double[getFrame().getCoordinates().integrators().size()];
      private boolean isStarted;

      @Override
      public void computeInput(double time, double[] error, double[] state, double[] input) {
        double[] measurement = getFrame().toPhysicalState(state);
        if (!isStarted) {
          batch.start(0, measurement);
          isStarted = true;
        }
        double[] u = new double[input.length];
        batch.computeInput(0, measurement, commands, u);
        batch.advance(0, u);
        System.arraycopy(getFrame().toDesignInput(u), 0, input, 0, u.length);
      }
    };
  }

  /// Linearizes the controller, with the filter's steady-state gain, where the plant rests at
  /// `plantTrim`.
  ///
  /// @param usesSecants whether the model's steep terms have their secant slopes, as for margins
  public LinearController linearize(Trim plantTrim, boolean usesSecants) {
    return LinearController.of(
        stateFeedback, model.createLinearizationModel(usesSecants), spec, plantTrim);
  }
}
