package org.ctrlbench.models.score;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.score.EpisodePlan.Purpose;
import org.ctrlbench.numerics.ode.AcceptedStep;

/// Decides when the long-term behavior of one trajectory is known, and whether it has settled.
///
/// It judges the [TrajectoryWindows] at and after the horizon. Not thread-safe.
final class SettlingMonitor {
  private static final TerminationCriteria CRITERIA = TerminationCriteria.SCORING;

  /// A stable loop has converged to its trim within this fraction of the amplitude.
  private static final double CONVERGED_DISTANCE = 1e-3;

  /// A trajectory is at rest if its remaining motion is within this fraction of the amplitude.
  private static final double REST_DISTANCE = 1e-4;

  /// Speeds of consecutive windows within this relative difference are those of a steady drift.
  private static final double SPEED_TOLERANCE = 0.01;

  /// An oscillation is stationary if its range moves by at most this fraction per doubling.
  private static final double STATIONARY_SHIFT = 0.02;

  /// A magnitude or a speed that increases by this factor per doubling is growing.
  private static final double GROWTH_FACTOR = 1.5;

  // After the minimum settling time, the solver steps in which a trajectory must reach a verdict.
  // They depend on whether it is within the settling distance, and whether it is approaching.
  private static final long MIN_STEP_COUNT = 2_000;
  private static final long UNDECIDED_STEP_COUNT = 20_000;
  private static final long CONVERGING_STEP_COUNT = 50_000;
  private static final long APPROACHING_STEP_COUNT = 1_000_000;
  private static final long MAX_STEP_COUNT = 10_000_000;

  /// The largest simulated time, in minimum settling times. It bounds a drift with unbounded steps.
  private static final double MAX_RELATIVE_TIME = 1e8;

  /// A loop with an unstable pole has failed the check, and its cost over a stated horizon is
  /// known. It is simulated for this many horizons, because a pole near 0 can take thousands to
  /// show.
  private static final double UNSTABLE_LOOP_HORIZON_COUNT = 2;

  /// A sweep ends after this many horizons, stated or derived, and steps. Some of its levels are
  /// nearly unstable, and would take far longer than all others together.
  private static final double SWEEP_HORIZON_COUNT = 8;

  private static final long SWEEP_STEP_COUNT = 1_000;

  /// The long-term behavior, as far as it is known.
  enum Verdict {
    /// The simulation has to continue.
    PENDING,
    /// The state converges to a point.
    CONVERGED,
    /// A slow mode remains, which stays within the settling distance. Its cost is not needed.
    SLOW_MODE,
    /// The state keeps moving: it oscillates, drifts or grows.
    PERSISTENT,
    /// The state is still approaching the settling distance when the step limit is reached.
    STEP_LIMIT
  }

  private EpisodePlan plan;
  private final List<String> stateNames;
  private final double horizon;
  private final double transientSeconds;
  private final boolean needsWholeCost;
  private final int[] feedbackIndices;
  private final int[] plantIndices;
  private final int[] hiddenIndices;
  private final TrajectoryWindows windows;

  private double horizonCost = Double.NaN;
  private long horizonStepCount = -1;
  private Verdict verdict = Verdict.PENDING;

  /// Starts at t = 0 from `loopState`, whose first entries are y and whose last is the cost.
  SettlingMonitor(Problem problem, EpisodePlan plan, double[] loopState) {
    this.plan = plan;
    Coordinates coordinates = problem.coordinates();
    this.stateNames = coordinates.stateNames();
    this.horizon = plan.horizon();
    this.transientSeconds = problem.scales().transientSeconds();
    this.needsWholeCost = !problem.scales().isHorizonStated() && plan.purpose() != Purpose.SETTLING;
    this.feedbackIndices = IntStream.range(0, coordinates.feedbackStateCount()).toArray();
    this.plantIndices = coordinates.getFeedbackPlantStateIndices();
    this.hiddenIndices = IntStream.range(feedbackIndices.length, coordinates.size()).toArray();
    this.windows = new TrajectoryWindows(problem, horizon, loopState);
  }

  /// Records a step that ends in `loopState`.
  void observeStep(AcceptedStep step, double[] loopState) {
    windows.recordStep(step, loopState);
  }

  /// Ends a window at or after the horizon, and returns whether the simulation may stop.
  boolean finishWindow(double time, double[] loopState, long stepCount) {
    if (horizonStepCount < 0) {
      horizonStepCount = stepCount;
      horizonCost = loopState[loopState.length - 1];
    }
    windows.closeWindow(time, loopState);
    verdict = decideVerdict(stepCount);
    return verdict != Verdict.PENDING;
  }

  /// Replaces the plan, when the solver's tolerance changes.
  void setPlan(EpisodePlan newPlan) {
    plan = newPlan;
  }

  Verdict getVerdict() {
    return verdict;
  }

  /// Returns the cost over the horizon, or NaN if the trajectory ended before.
  double getHorizonCost() {
    return horizonCost;
  }

  /// Returns whether the state stays within the settling distance. It requires a verdict.
  boolean hasSettled() {
    if (findGrowingHiddenState().isPresent()) {
      return false;
    }
    if (verdict == Verdict.CONVERGED || verdict == Verdict.SLOW_MODE) {
      return CRITERIA.hasSettled(windows.getDistance());
    }
    double peakDistance = windows.mergeDoubling(0).getPeakDistance();
    return CRITERIA.hasSettled(peakDistance)
        && peakDistance <= GROWTH_FACTOR * windows.mergeDoubling(1).getPeakDistance();
  }

  /// Returns the time after which the state stays within the settling distance, to within a window.
  double findSettlingTime() {
    return windows.findLastTimeBeyond(CRITERIA.settlingDistance());
  }

  /// Returns the peak distance of a trajectory that keeps moving, and otherwise 0. It requires a
  /// verdict.
  double getPersistentDistance() {
    return verdict == Verdict.CONVERGED ? 0 : windows.mergeDoubling(0).getPeakDistance();
  }

  /// Returns whether the plant's feedback states have stopped moving. It requires a verdict.
  boolean isAtRest() {
    return verdict == Verdict.CONVERGED
        || windows.mergeDoubling(0).getMaxWidth(plantIndices)
            <= REST_DISTANCE * windows.getAmplitude();
  }

  /// Returns the mean cost rate after the transient, or 0 if the cost integral converges. It
  /// requires a verdict.
  double computeResidualCostRate() {
    if (verdict == Verdict.SLOW_MODE) {
      return 0;
    }
    StateEnvelope window =
        verdict == Verdict.PERSISTENT ? windows.mergeDoubling(0) : windows.getLast();
    double rate = window.getMeanCostRate() - estimateDecayingCostRate();
    return isNegligibleRate(rate) ? 0 : rate;
  }

  /// Returns the part of the last cost rate that still decays with the slowest mode, from its
  /// slope. It is 0 if the simulation waited for the cost to converge, or if the state keeps
  /// moving.
  private double estimateDecayingCostRate() {
    if (needsWholeCost || verdict == Verdict.PERSISTENT) {
      return 0;
    }
    StateEnvelope last = windows.getLast();
    StateEnvelope previous = windows.getPrevious();
    double decline = previous.getMeanCostRate() - last.getMeanCostRate();
    double rate = decline * plan.timeConstant() / (previous.getDuration() + last.getDuration());
    return Math.max(0, Math.min(rate, last.getMeanCostRate()));
  }

  /// Returns ∫ (L − L∞) dt from the horizon on, or 0 if that is negative. L is the cost rate and L∞
  /// its residual. It requires a verdict.
  double computeTailCost() {
    StateEnvelope last = windows.getLast();
    double residualCost = computeResidualCostRate() * Math.max(0, last.getEndTime() - horizon);
    // A quadratic cost rate decays with τ/2, and the window's mean is that of its midpoint.
    double remainingCost =
        estimateDecayingCostRate()
            * plan.timeConstant()
            / 2
            * Math.exp(-last.getDuration() / plan.timeConstant());
    return Math.max(0, last.getEndCost() - horizonCost - residualCost + remainingCost);
  }

  /// Returns the name of a hidden state that has an unstable pole, or that is outside its range and
  /// either accelerates or was beyond the divergence distance when the solver stopped.
  Optional<String> findGrowingHiddenState() {
    return plan.unstableHiddenState()
        .or(() ->
            Arrays.stream(hiddenIndices)
                .filter(index ->
                    verdict == Verdict.PENDING
                        ? CRITERIA.hasDiverged(windows.getDeviation(index))
                        : verdict == Verdict.PERSISTENT && isGrowingBeyond(index, 1))
                .mapToObj(stateNames::get)
                .findFirst());
  }

  private Verdict decideVerdict(long stepCount) {
    boolean isEstimate = plan.purpose() == Purpose.ESTIMATE;
    if (isEstimate && !needsWholeCost) {
      return Verdict.CONVERGED;
    }
    double time = windows.getLast().getEndTime();
    if (time < plan.minVerdictTime()) {
      return Verdict.PENDING;
    }
    if (isEstimate && CRITERIA.hasSettled(windows.getDistance()) && hasCostConverged()) {
      return Verdict.CONVERGED;
    }
    StateEnvelope history = windows.mergeHistory();
    boolean isHiddenStateUndecided =
        plan.unstableHiddenState().isEmpty()
            && exceedsHistory(hiddenIndices, history, 1 + SPEED_TOLERANCE);
    boolean hasConverged = hasStateConverged(history) && (!needsWholeCost || hasCostConverged());
    if (hasConverged && !isHiddenStateUndecided) {
      return Verdict.CONVERGED;
    }
    if (!needsWholeCost
        && !isHiddenStateUndecided
        && isWithinDistanceAfterTransient()
        && (isCreeping() || isOscillationBounded(history))) {
      return Verdict.SLOW_MODE;
    }
    if (!isHiddenStateUndecided && isQuantizationCycleBounded()) {
      return Verdict.PERSISTENT;
    }
    if (plan.purpose() == Purpose.SWEEP
        && stepCount >= SWEEP_STEP_COUNT
        && time >= SWEEP_HORIZON_COUNT * Math.max(horizon, transientSeconds)) {
      return Verdict.PERSISTENT;
    }
    if (time < plan.minSettlingTime()) {
      return Verdict.PENDING;
    }
    if (!plan.isStable() && !needsWholeCost && time >= UNSTABLE_LOOP_HORIZON_COUNT * horizon) {
      return Verdict.PERSISTENT;
    }
    StateEnvelope recent = windows.mergeDoubling(0);
    StateEnvelope earlier = windows.mergeDoubling(1);
    boolean isSteady =
        hasConverged || (time >= plan.timeConstant() && isStationary(recent, earlier));
    if (isSteady
        && (!isHiddenStateUndecided
            || Arrays.stream(hiddenIndices)
                .anyMatch(index -> isGrowingBeyond(index, CRITERIA.divergenceDistance())))) {
      return Verdict.PERSISTENT;
    }
    boolean isWithinDistance = CRITERIA.hasSettled(recent.getPeakDistance());
    if (isWithinDistance && !isHiddenStateUndecided && isHunting(recent, earlier)) {
      return Verdict.PERSISTENT;
    }
    boolean isApproaching = !isSteady && recent.getPeakDistance() < earlier.getPeakDistance();
    if (stepCount <= computeStepLimit(isWithinDistance, isApproaching, time)
        && time < MAX_RELATIVE_TIME * plan.minSettlingTime()) {
      return Verdict.PENDING;
    }
    return isApproaching && !isWithinDistance && !isAtRest()
        ? Verdict.STEP_LIMIT
        : Verdict.PERSISTENT;
  }

  /// Returns whether a loop with integrators still moves, without growing, long after its linear
  /// modes have decayed. Against friction it does so forever, with ever longer periods of sticking.
  private boolean isHunting(StateEnvelope recent, StateEnvelope earlier) {
    return feedbackIndices.length > plantIndices.length
        && recent.getEndTime() >= Math.max(2 * plan.minSettlingTime(), 20 * plan.timeConstant())
        && recent.getPeakDistance() <= (1 + STATIONARY_SHIFT) * earlier.getPeakDistance();
  }

  /// Returns whether a stable, quantized loop stays within the settling distance, without growing,
  /// after its linear modes have decayed. Its limit cycle may be chaotic, and never stationary.
  private boolean isQuantizationCycleBounded() {
    if (!plan.isQuantized() || !plan.isStable()) {
      return false;
    }
    StateEnvelope recent = windows.mergeDoubling(0);
    double transientEnd = Math.max(transientSeconds, 7 * plan.timeConstant());
    return recent.getEndTime() >= plan.minRestTime() + 2 * transientEnd
        && CRITERIA.hasSettled(recent.getPeakDistance())
        && recent.getPeakDistance()
            <= (1 + STATIONARY_SHIFT) * windows.mergeDoubling(1).getPeakDistance();
  }

  /// A short sample time needs many steps for any duration, so the limit also scales with the steps
  /// of the horizon.
  private long computeStepLimit(boolean isWithinDistance, boolean isApproaching, double time) {
    if (isApproaching && isWithinDistance && !needsWholeCost) {
      return MIN_STEP_COUNT;
    }
    if (isApproaching) {
      long minCount = isWithinDistance ? CONVERGING_STEP_COUNT : APPROACHING_STEP_COUNT;
      return Math.clamp(100 * horizonStepCount, minCount, MAX_STEP_COUNT);
    }
    return isWithinDistance || time < plan.timeConstant()
        ? Math.clamp(10 * horizonStepCount, UNDECIDED_STEP_COUNT, MAX_STEP_COUNT)
        : MIN_STEP_COUNT;
  }

  /// The motion must slow down, no state may be leaving its earlier range at a steady or increasing
  /// speed, and the state must be near the trim or at rest.
  private boolean hasStateConverged(StateEnvelope history) {
    StateEnvelope last = windows.getLast();
    StateEnvelope previous = windows.getPrevious();
    double width = last.getMaxWidth(feedbackIndices);
    double previousSpeed = previous.getMaxWidth(feedbackIndices) / previous.getDuration();
    boolean isSlowing =
        width <= getNoiseLevel()
            || width / last.getDuration() <= (1 - SPEED_TOLERANCE) * previousSpeed;
    if (!isSlowing || exceedsHistory(feedbackIndices, history, 1 - SPEED_TOLERANCE)) {
      return false;
    }
    // A mode with the time constant τ has τ times its speed left to go.
    double remainingMotion = width * Math.max(1, plan.timeConstant() / last.getDuration());
    boolean isAtRest =
        last.getEndTime() >= plan.minRestTime()
            && remainingMotion <= Math.max(REST_DISTANCE * windows.getAmplitude(), getNoiseLevel());
    // A small initial state is near the trim without having converged, so the peak must have
    // fallen.
    double residual = Math.max(last.getPeakDistance(), width);
    return isAtRest
        || (plan.isStable()
            && residual <= CONVERGED_DISTANCE * Math.min(1, history.getPeakDistance()));
  }

  /// Returns whether a stable loop is within the settling distance, with the nominal transient over
  /// before the last two doublings.
  private boolean isWithinDistanceAfterTransient() {
    return plan.isStable()
        && windows.getLast().getEndTime() >= Math.max(plan.minRestTime(), 4 * transientSeconds)
        && CRITERIA.hasSettled(windows.mergeDoubling(0).getPeakDistance());
  }

  /// Returns whether the state keeps oscillating about the trim with a peak that does not grow, and
  /// no state of the plant leaves its range in `history`.
  private boolean isOscillationBounded(StateEnvelope history) {
    StateEnvelope recent = windows.mergeDoubling(0);
    StateEnvelope earlier = windows.mergeDoubling(1);
    return recent.getMaxWidth(plantIndices)
            >= Math.max(recent.getPeakDistance(), 0.25 * earlier.getMaxWidth(plantIndices))
        && recent.getPeakDistance() <= (1 + STATIONARY_SHIFT) * earlier.getPeakDistance()
        && !exceedsHistory(plantIndices, history, 0);
  }

  /// Returns whether each of the plant's states slows down gradually, and stays within the settling
  /// distance if its speed is extrapolated over the time constant.
  private boolean isCreeping() {
    if (plan.timeConstant() < windows.getLast().getEndTime()) {
      return false;
    }
    StateEnvelope last = windows.getLast();
    StateEnvelope previous = windows.getPrevious();
    for (int index : plantIndices) {
      double speedRatio = last.getSpeed(index) / previous.getSpeed(index);
      double magnitude = windows.getDeviation(index);
      boolean isReceding = last.getMagnitude(index) > previous.getMagnitude(index);
      double motion = last.getSpeed(index) * plan.timeConstant();
      boolean isSlowMode =
          last.getWidth(index) <= getNoiseLevel() || (speedRatio >= 0.5 && speedRatio < 1);
      if (!isSlowMode
          || !CRITERIA.hasSettled(isReceding ? magnitude + motion : motion - magnitude)) {
        return false;
      }
    }
    return true;
  }

  /// Returns whether one of the states leaves its range in `history`, at more than `speedRatio`
  /// times its speed in the previous window.
  private boolean exceedsHistory(int[] indices, StateEnvelope history, double speedRatio) {
    StateEnvelope last = windows.getLast();
    StateEnvelope previous = windows.getPrevious();
    for (int index : indices) {
      if (last.getWidth(index) > getNoiseLevel()
          && last.computeExcess(index, history) > 0
          && last.getSpeed(index) > speedRatio * previous.getSpeed(index)) {
        return true;
      }
    }
    return false;
  }

  private boolean isGrowingBeyond(int index, double magnitude) {
    StateEnvelope recent = windows.mergeDoubling(0);
    return recent.getMagnitude(index) > magnitude
        && recent.getSpeed(index) > GROWTH_FACTOR * windows.mergeDoubling(1).getSpeed(index);
  }

  private boolean isStationary(StateEnvelope recent, StateEnvelope earlier) {
    return Arrays.stream(feedbackIndices)
        .allMatch(index ->
            recent.computeShift(index, earlier)
                <= STATIONARY_SHIFT * recent.getWidth(index) + getNoiseLevel());
  }

  /// The cost rate has either vanished or become constant.
  private boolean hasCostConverged() {
    double rate = windows.getLast().getMeanCostRate();
    return isNegligibleRate(rate)
        || isNegligibleRate(rate - windows.getPrevious().getMeanCostRate());
  }

  /// Returns whether `costRate` adds nothing over the time so far, or over the slowest time
  /// constant.
  private boolean isNegligibleRate(double costRate) {
    StateEnvelope last = windows.getLast();
    double tolerance = Math.max(ScoringBatch.NEGLIGIBLE_COST_FRACTION, 10 * plan.getTolerance());
    return Math.abs(costRate) * Math.max(last.getEndTime(), plan.timeConstant())
        <= tolerance * last.getEndCost();
  }

  /// Returns the motion, in half-ranges, that the solver's error or a noisy law can cause at an
  /// equilibrium.
  private double getNoiseLevel() {
    return 10 * Math.max(plan.getTolerance() * windows.getAmplitude(), plan.noiseDistance());
  }
}
