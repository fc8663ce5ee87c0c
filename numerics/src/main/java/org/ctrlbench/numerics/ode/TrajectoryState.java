package org.ctrlbench.numerics.ode;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/// The current point of one solution, which an [OdeSolver] advances in place. Not thread-safe.
public final class TrajectoryState {
  final double[] absoluteTolerances;
  double[] state;
  double time;
  double stepSize;
  double minDifferenceStep;
  SolverStatus status = SolverStatus.ACTIVE;
  long stepCount;
  long evaluationCount;

  /// Scratch for the next state; swapped with `state` when a step is accepted.
  double[] trialState;

  @Nullable EventTracker eventTracker;
  boolean failureClassified;
  int spansUntilMersonStep;
  StiffnessMonitor stiffnessMonitor = new StiffnessMonitor();

  private boolean restartRequested;
  private double @Nullable [] bounds;
  private double[][] stageDerivatives = {};
  private @Nullable DormandPrinceStep dormandPrinceStep;
  private @Nullable MersonStep mersonStep;

  /// Creates a trajectory with no bounds, for which the solver selects the first step size.
  ///
  /// @param absoluteTolerances one positive value for each entry of `initialState`; fixed-step
  ///   solvers ignore them
  public TrajectoryState(double initialTime, double[] initialState, double[] absoluteTolerances) {
    this.time = initialTime;
    this.state = initialState.clone();
    this.trialState = new double[state.length];
    this.absoluteTolerances = copyVector("absoluteTolerances", absoluteTolerances);
  }

  /// Terminates the trajectory after the first step that ends with |yᵢ| > `bounds[i]`.
  public TrajectoryState setBounds(double[] bounds) {
    this.bounds = copyVector("bounds", bounds);
    return this;
  }

  /// Sets the smallest difference step of a numerical Jacobian, as a fraction of each entry's
  /// scale. A smaller step would measure the noise of f, which then looks like stiffness.
  public TrajectoryState setMinDifferenceStep(double relativeStep) {
    this.minDifferenceStep = relativeStep;
    return this;
  }

  /// Sets the step size that an adaptive solver tries next; 0 lets the solver select it.
  public TrajectoryState setStepSize(double stepSize) {
    this.stepSize = stepSize;
    return this;
  }

  /// Shares `monitor` with an earlier trajectory that this one continues.
  public TrajectoryState setStiffnessMonitor(StiffnessMonitor monitor) {
    this.stiffnessMonitor = monitor;
    return this;
  }

  /// Requires stronger evidence of stiffness before the solver changes to the implicit method,
  /// which evaluates the system for one trajectory at a time.
  public TrajectoryState setExplicitPreferred(boolean explicitPreferred) {
    stiffnessMonitor.explicitPreferred = explicitPreferred;
    return this;
  }

  /// Restarts from `initialState` without allocating. Entries beyond its length start at 0.
  public void resetState(double initialTime, double[] initialState) {
    System.arraycopy(initialState, 0, state, 0, initialState.length);
    Arrays.fill(state, initialState.length, state.length, 0);
    time = initialTime;
    status = SolverStatus.ACTIVE;
    eventTracker = null;
    failureClassified = false;
  }

  /// Excludes the trajectory from further integration.
  public void stop() {
    terminate(SolverStatus.STOPPED);
  }

  /// Makes a trajectory that was stopped active again.
  public void resume() {
    if (status == SolverStatus.STOPPED) {
      status = SolverStatus.ACTIVE;
    }
  }

  public double getTime() {
    return time;
  }

  /// Returns a copy of y.
  public double[] getState() {
    return state.clone();
  }

  /// Returns y without copying it. The array is valid until the next step, and must not be changed.
  public double[] readState() {
    return state;
  }

  /// Returns entry `index` of y.
  public double getStateEntry(int index) {
    return state[index];
  }

  /// Returns the terms of the sliding motion at a point of the current step; empty if the
  /// trajectory does not slide.
  public List<WeightedBranches> computeSlidingTerms(double pointTime, double[] point) {
    return eventTracker == null ? List.of() : eventTracker.mode.computeTerms(pointTime, point);
  }

  /// Returns the step size with which an adaptive solver would continue.
  public double getStepSize() {
    return stepSize;
  }

  public SolverStatus getStatus() {
    return status;
  }

  public boolean isActive() {
    return status == SolverStatus.ACTIVE;
  }

  /// Returns the number of accepted steps since construction.
  public long getStepCount() {
    return stepCount;
  }

  /// Returns the number of evaluations of f since construction, rejected stages included.
  public long getEvaluationCount() {
    return evaluationCount;
  }

  /// Returns whether a solver has to advance this trajectory to reach `endTime`.
  boolean needsIntegration(OdeSystem system, double endTime) {
    if (system.getDimension() != state.length || !Double.isFinite(endTime)) {
      throw new IllegalArgumentException(
          "Cannot integrate a state of length %d with a system of dimension %d to endTime = %s."
              .formatted(state.length, system.getDimension(), endTime));
    }
    return isActive() && time < endTime;
  }

  /// Returns scratch for `stageCount` stage derivatives, which is reused between calls.
  double[][] getStageDerivatives(int stageCount) {
    if (stageDerivatives.length != stageCount) {
      stageDerivatives = new double[stageCount][state.length];
    }
    return stageDerivatives;
  }

  DormandPrinceStep getDormandPrinceStep() {
    if (dormandPrinceStep == null) {
      dormandPrinceStep = new DormandPrinceStep(state.length);
    }
    return dormandPrinceStep;
  }

  MersonStep getMersonStep() {
    if (mersonStep == null) {
      mersonStep = new MersonStep(state.length);
    }
    return mersonStep;
  }

  /// Moves to `trialState` at `endTime`. `trialState` then holds the state before the step.
  void acceptStep(double endTime) {
    double[] previousState = state;
    state = trialState;
    trialState = previousState;
    time = endTime;
    stepCount++;
    checkBounds();
  }

  /// Moves back to `eventState`, a point of the step just accepted, and requests a restart.
  void truncateStep(double eventTime, double[] eventState) {
    time = eventTime;
    state = eventState;
    restartRequested = true;
    if (status == SolverStatus.OUT_OF_BOUNDS) {
      status = SolverStatus.ACTIVE;
      checkBounds();
    }
  }

  /// Returns whether the observer has cut the last step, which invalidates cached derivatives.
  boolean consumeRestartRequest() {
    boolean requested = restartRequested;
    restartRequested = false;
    return requested;
  }

  boolean hasHadEvent() {
    return eventTracker != null && eventTracker.getEventCount() > 0;
  }

  EventTracker getEventTracker() {
    return Objects.requireNonNull(eventTracker);
  }

  /// Returns |`value`| plus the magnitude below which entry `index` has an absolute tolerance.
  double getScale(int index, double value, double relativeTolerance) {
    return Math.abs(value) + absoluteTolerances[index] / relativeTolerance;
  }

  /// Returns whether no entry of `point` exceeds its bound.
  public boolean isWithinBounds(double[] point) {
    for (int i = 0; bounds != null && i < point.length; i++) {
      if (Math.abs(point[i]) > bounds[i]) {
        return false;
      }
    }
    return true;
  }

  private void checkBounds() {
    if (!isWithinBounds(state)) {
      status = SolverStatus.OUT_OF_BOUNDS;
    }
  }

  /// Reports the step that was just accepted.
  void notifyObserver(StepObserver observer, AcceptedStep step) {
    if (!observer.observeStep(this, step)) {
      terminate(SolverStatus.STOPPED);
    }
  }

  /// Sets the status, unless an earlier cause has already terminated the trajectory.
  void terminate(SolverStatus cause) {
    if (isActive()) {
      status = cause;
    }
  }

  private double[] copyVector(String name, double[] vector) {
    if (vector.length != state.length) {
      throw new IllegalArgumentException(
          "%s has length %d, expected %d.".formatted(name, vector.length, state.length));
    }
    return vector.clone();
  }
}
