package org.ctrlbench.models.score;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.sim.Outcome;
import org.ctrlbench.models.problem.Scales;
import org.ctrlbench.models.score.EpisodePlan.Purpose;
import org.ctrlbench.models.score.LongTermBehavior.NoiseExcess;
import org.ctrlbench.models.score.LoopSpec.InitialState;
import org.ctrlbench.numerics.ode.AcceptedStep;
import org.ctrlbench.numerics.ode.TrajectoryState;

/// Scores a batch of initial states under noise, for one use on one thread.
///
/// The loop without noise decides whether a state settles, so noise can hide neither an offset nor
/// a limit cycle. The draws give the cost over the horizon, and their RMS error after the transient
/// must stay within the settling distance plus a multiple of the [NoiseFloor].
final class NoisyBatch {
  private static final double SETTLING_DISTANCE = TerminationCriteria.SCORING.settlingDistance();

  /// The tolerance on the RMS error of D draws is 1 + this / √D floors, for the sampling error.
  private static final double SAMPLING_ERROR_FACTOR = 3;

  /// Noise never raises the tolerance above this many half-ranges.
  private static final double MAX_TOLERANCE = 0.5;

  /// Noise may lengthen a transient, so an error above the stationary one fails only after this
  /// many windows.
  private static final int MAX_WINDOW_COUNT = 3;

  /// The windows wait for the loop's slowest mode for at most this many horizons.
  private static final double MAX_WAIT_HORIZON_COUNT = 10;

  private final LoopSpec spec;
  private final Scales scales;
  private final Coordinates coordinates;
  private final int drawCount;
  private final int[] stateIndices;
  private final double[] halfRanges;

  /// The tolerance on the RMS error of each of `stateIndices`, in half-ranges.
  private final double[] tolerances;

  /// The same for the error that the linearized loop explains as stationary noise.
  private final double[] stationaryBounds;

  /// The length of a window, in seconds. The horizon is two of these if it is long enough.
  private final double windowSeconds;

  private final TrajectoryBatch batch;
  private final List<DrawGroup> groups = new ArrayList<>();

  /// The result of one initial state without noise.
  ///
  /// @param tailCost the part of the cost that lies beyond the horizon; NaN if it is undefined
  /// @param settlingTime the seconds after which the state stays settled; 0 if it does not settle
  record NoiseFreeEpisode(EpisodeResult result, double tailCost, double settlingTime) {}

  /// The summary of the draws from one initial state, and the cost of each.
  record DrawSummary(EpisodeResult result, List<Double> costs) {}

  /// The draws from one initial state.
  private static final class DrawGroup {
    private final NoiseFreeEpisode noiseFree;
    private final double[] horizonCosts;

    /// ∫ e² dt of each state over the current window, summed over the draws.
    private final double[] squaredErrors;

    private double integratedSeconds;
    private double windowStart;
    private int windowCount;
    private boolean isFinished;
    private double maxRmsDistance = Double.NaN;
    private Optional<NoiseExcess> excess = Optional.empty();

    DrawGroup(NoiseFreeEpisode noiseFree, int drawCount, int stateCount, double windowStart) {
      this.noiseFree = noiseFree;
      this.horizonCosts = new double[drawCount];
      Arrays.fill(horizonCosts, Double.NaN);
      this.squaredErrors = new double[stateCount];
      this.windowStart = windowStart;
    }
  }

  /// Creates `drawCount` draws from the initial state of each of `noiseFreeEpisodes`.
  ///
  /// @param firstStateIndex the index of the first of `initialStates` within the evaluation
  NoisyBatch(
      LoopSpec spec,
      List<InitialState> initialStates,
      List<NoiseFreeEpisode> noiseFreeEpisodes,
      int firstStateIndex,
      int drawCount,
      NoiseFloor.LoopFloors floors) {
    this.spec = spec;
    this.scales = spec.problem().scales();
    this.coordinates = spec.frame().getCoordinates();
    this.drawCount = drawCount;
    this.stateIndices = coordinates.getFeedbackPlantStateIndices();
    this.halfRanges = scales.region().getHalfRanges();
    double floorCount = 1 + SAMPLING_ERROR_FACTOR / Math.sqrt(drawCount);
    this.tolerances =
        Arrays.stream(stateIndices)
            .mapToDouble(
                i -> Math.min(SETTLING_DISTANCE + floorCount * floors.allowed()[i], MAX_TOLERANCE))
            .toArray();
    this.stationaryBounds =
        Arrays.stream(stateIndices)
            .mapToDouble(i -> floorCount * floors.predicted()[i])
            .map(bound -> Double.isFinite(bound) ? bound : 0)
            .toArray();
    this.windowSeconds =
        Math.max(
            Math.max(spec.plan().horizon(), scales.transientSeconds()) / 2,
            4 * spec.scenario().getSampleTime());
    this.batch = new TrajectoryBatch(spec, initialStates, firstStateIndex, drawCount);
    noiseFreeEpisodes.forEach(episode ->
        groups.add(
            new DrawGroup(episode, drawCount, stateIndices.length, computeWindowStart(episode))));
  }

  /// Simulates each state's draws over the horizon, and on until a window passes or the last fails.
  List<DrawSummary> runDraws() {
    double horizon = spec.plan().horizon();
    double time = 0;
    for (int window = 1; batch.isActive(); window++) {
      double endTime = window * windowSeconds;
      if (time < horizon && horizon <= endTime) {
        batch.advanceTrajectories(horizon, this::observeStep);
        recordHorizonCosts();
      }
      batch.advanceTrajectories(endTime, this::observeStep);
      time = endTime;
      for (int k = 0; k < groups.size() && time >= horizon; k++) {
        finishWindow(k, time);
      }
    }
    return IntStream.range(0, groups.size()).mapToObj(this::summarizeDraws).toList();
  }

  /// Returns the first multiple of the window length after the transient, the last disturbance, and
  /// the time in which the slowest mode builds up its variance.
  private double computeWindowStart(NoiseFreeEpisode episode) {
    EpisodePlan plan = spec.plan();
    double start =
        plan.purpose() == Purpose.ESTIMATE || !episode.result().settled()
            ? 0
            : Math.max(
                Math.max(episode.settlingTime(), plan.minVerdictTime()),
                Math.min(plan.timeConstant(), MAX_WAIT_HORIZON_COUNT * plan.horizon()));
    return windowSeconds * Math.max(1, Math.ceil(start / windowSeconds - 1e-9));
  }

  private void observeStep(int index, AcceptedStep step, double[] loopState) {
    DrawGroup group = groups.get(index / drawCount);
    if (step.startTime() >= group.windowStart) {
      double duration = step.endTime() - step.startTime();
      group.integratedSeconds += duration;
      for (int k = 0; k < stateIndices.length; k++) {
        double error = coordinates.wrapAngle(stateIndices[k], loopState[stateIndices[k]]);
        group.squaredErrors[k] += duration * error * error;
      }
    }
  }

  private void recordHorizonCosts() {
    for (int index = 0; index < groups.size() * drawCount; index++) {
      TrajectoryState trajectory = batch.getTrajectory(index);
      if (trajectory.isActive()) {
        double[] loopState = trajectory.getState();
        groups.get(index / drawCount).horizonCosts[index % drawCount] =
            loopState[loopState.length - 1];
      }
    }
  }

  /// Tests the window of the group `groupIndex` that ends at `time`, if it has begun.
  private void finishWindow(int groupIndex, double time) {
    DrawGroup group = groups.get(groupIndex);
    if (group.isFinished || time < group.windowStart + windowSeconds / 2) {
      return;
    }
    double[] rmsDistances = new double[stateIndices.length];
    Arrays.setAll(
        rmsDistances,
        k ->
            Math.sqrt(group.squaredErrors[k] / group.integratedSeconds)
                / halfRanges[stateIndices[k]]);
    group.maxRmsDistance = Arrays.stream(rmsDistances).max().orElseThrow();
    group.excess =
        IntStream.range(0, rmsDistances.length)
            .filter(k -> rmsDistances[k] > tolerances[k])
            .mapToObj(k ->
                new NoiseExcess(
                    coordinates.stateNames().get(stateIndices[k]), rmsDistances[k], tolerances[k]))
            .max(Comparator.comparingDouble(excess -> excess.rmsDistance() / excess.tolerance()));
    EpisodeResult noiseFree = group.noiseFree.result();
    group.isFinished =
        IntStream.range(0, rmsDistances.length)
                .allMatch(k -> rmsDistances[k] <= Math.max(tolerances[k], stationaryBounds[k]))
            || ++group.windowCount == MAX_WINDOW_COUNT
            || spec.plan().purpose() == Purpose.ESTIMATE
            || !(noiseFree.settled() || StabilityClassifier.restsOffTrim(noiseFree));
    Arrays.fill(group.squaredErrors, 0);
    group.integratedSeconds = 0;
    for (int draw = 0; draw < drawCount && group.isFinished; draw++) {
      TrajectoryState trajectory = batch.getTrajectory(groupIndex * drawCount + draw);
      if (trajectory.isActive()) {
        trajectory.stop();
      }
    }
  }

  private DrawSummary summarizeDraws(int groupIndex) {
    DrawGroup group = groups.get(groupIndex);
    EpisodeResult noiseFree = group.noiseFree.result();
    List<Integer> indices =
        IntStream.range(groupIndex * drawCount, (groupIndex + 1) * drawCount).boxed().toList();
    Optional<TrajectoryState> lostDraw =
        indices.stream()
            .map(batch::getTrajectory)
            .filter(trajectory -> Outcome.of(trajectory.getStatus()) != Outcome.COMPLETED)
            .findFirst();
    boolean isSettled =
        lostDraw.isEmpty() && group.excess.isEmpty() && (noiseFree.settled() || hasLeftRest(group));
    // Unless the noise changes the outcome, the trajectory without noise explains it best.
    boolean isUnchanged = lostDraw.isEmpty() && isSettled == noiseFree.settled();
    double tailCost =
        lostDraw.isPresent() && !scales.isHorizonStated() ? Double.NaN : group.noiseFree.tailCost();
    double[] costs = Arrays.stream(group.horizonCosts).map(cost -> cost + tailCost).toArray();
    double meanCost = Arrays.stream(costs).average().orElseThrow();
    TrajectoryState draw = lostDraw.orElse(batch.getTrajectory(indices.getFirst()));
    var result =
        new EpisodeResult(
            isUnchanged
                ? noiseFree.states()
                : List.of(
                    noiseFree.getInitialState(), spec.frame().toPhysicalState(draw.getState())),
            isUnchanged ? noiseFree.times() : List.of(0.0, draw.getTime()),
            Double.isFinite(meanCost) ? meanCost : Double.NaN,
            isUnchanged ? noiseFree.outcome() : Outcome.of(draw.getStatus()),
            isSettled,
            noiseFree.stepCount() + indices.stream().mapToLong(batch::countSteps).sum(),
            noiseFree.costSeconds(),
            indices.stream()
                .flatMap(index -> batch.getViolation(index).stream())
                .max(Comparator.comparingDouble(ConstraintViolation::value)),
            isUnchanged
                ? noiseFree.longTerm()
                : new LongTermBehavior(
                    0,
                    0,
                    false,
                    Optional.empty(),
                    0,
                    group.excess.filter(_ -> lostDraw.isEmpty())));
    return new DrawSummary(result, Arrays.stream(costs).boxed().toList());
  }

  /// Returns whether the noise moved the draws to the trim from where the loop without noise rests,
  /// such as an unstable equilibrium or a point of sticking.
  private boolean hasLeftRest(DrawGroup group) {
    EpisodeResult noiseFree = group.noiseFree.result();
    if (!StabilityClassifier.restsOffTrim(noiseFree)) {
      return false;
    }
    double restDistance =
        scales
            .region()
            .computeNormalizedDistance(spec.frame().toDesignState(noiseFree.states().getLast()));
    return group.maxRmsDistance <= Math.max(SETTLING_DISTANCE, restDistance / 2);
  }
}
