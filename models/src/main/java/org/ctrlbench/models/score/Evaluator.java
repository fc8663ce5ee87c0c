package org.ctrlbench.models.score;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.math.Points;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.models.estimation.OutputFeedback;
import org.ctrlbench.models.method.Require;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.policy.SampledLaw;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.problem.Scales;
import org.ctrlbench.models.score.EpisodePlan.Purpose;
import org.ctrlbench.models.score.LoopSpec.InitialState;
import org.ctrlbench.models.score.StabilityFailure.UnsettledEpisodes;
import org.ctrlbench.models.score.StabilityFailure.UnstablePerturbation;
import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.Nullable;

/// Scores controllers on one plant under one scenario, all with the same solver, horizon, limits
/// and cost. The cost is measured from the plant's own trim, whichever trim the controller assumes.
///
/// The cost covers a horizon that the task states, and otherwise the whole transient. Each episode
/// continues until it is known whether the state stays settled. Under noise, every controller meets
/// the same draws, which the scenario's seed selects. Threads may share an evaluator.
public final class Evaluator {
  private static final int MAX_DRAW_COUNT = 10_000;

  private static final int REGION_SAMPLE_COUNT = 200;
  private static final long REGION_SAMPLE_SEED = 4;
  private static final double MAX_SAMPLES_PER_HORIZON = 1e6;
  private static final double MAX_HORIZONS_PER_SAMPLE = 1e3;

  /// The perturbation of the trim that tests a law with internal state, in half-ranges.
  private static final double PERTURBATION_DISTANCE = 0.01;

  private static final double[] NO_COMMANDS = {};

  private final Problem problem;
  private final Scales scales;
  private final DesignModel plant;
  private final Frame frame;
  private final Scenario scenario;
  private final int threadCount;

  /// The draws from each initial state; 0 for the default.
  private final int drawCount;

  private final NoisyScorer noisyScorer;

  /// Concurrent first calls may each compute it, with equal results.
  private volatile @Nullable Score nominalLqrScore;

  /// A policy as it runs under the scenario.
  ///
  /// @param scenario with the law's own sample time, if it has one
  /// @param linearization empty if the law has none, or if it is not needed
  private record Loop(
      Policy policy, Scenario scenario, Optional<SampledStabilityAnalyzer> linearization) {
    Loop withScenario(Scenario newScenario) {
      return new Loop(policy, newScenario, linearization);
    }
  }

  /// Creates an evaluator for continuous-time control of `plant`, whose frame is at its own trim.
  public Evaluator(Problem problem, DesignModel plant, int threadCount) {
    this(problem, plant, Scenario.NOMINAL, threadCount);
  }

  /// Creates an evaluator for `plant` under `scenario`. `plant` takes the place of the scenario's
  /// parameter values and `plant` file.
  public Evaluator(Problem problem, DesignModel plant, Scenario scenario, int threadCount) {
    this(problem, plant, scenario, threadCount, 0, new NoisyScorer(problem, scenario));
  }

  private Evaluator(
      Problem problem,
      DesignModel plant,
      Scenario scenario,
      int threadCount,
      int drawCount,
      NoisyScorer noisyScorer) {
    this.problem = problem;
    this.scales = problem.scales();
    this.plant = plant;
    this.frame = LoopSpec.createTaskFrame(problem, plant);
    this.scenario = scenario;
    this.threadCount = threadCount;
    this.drawCount = drawCount;
    this.noisyScorer = noisyScorer;
    scenario.sampling().ifPresent(sampling -> checkSampleTime(sampling.periodSeconds()));
  }

  /// Returns an evaluator for the plant of `task` under `scenario`.
  ///
  /// @param problem the analysis of `task`
  /// @throws BadInputException if that plant has no trim, or the sample time is out of range
  public static Evaluator of(Task task, Problem problem, Scenario scenario, int threadCount) {
    return new Evaluator(problem, task.createActualModel(scenario), scenario, threadCount);
  }

  /// Returns an evaluator that runs every controller under a zero-order hold of `seconds`.
  public Evaluator withSampleTime(double seconds) {
    checkSampleTime(seconds);
    Scenario sampled = scenario.withSampleTime(seconds);
    return new Evaluator(
        problem, plant, sampled, threadCount, drawCount, new NoisyScorer(problem, sampled));
  }

  /// Returns an evaluator that takes `count` noise draws from each initial state.
  public Evaluator withDrawCount(int count) {
    Require.between("draws", count, 1, MAX_DRAW_COUNT);
    return new Evaluator(problem, plant, scenario, threadCount, count, noisyScorer);
  }

  /// Returns this evaluator as one level of a sweep from `base`, which must have the same
  /// equations. Its test of settling allows only for the noise of `base`.
  @Internal
  public Evaluator withSweepBase(Evaluator base) {
    return new Evaluator(problem, plant, scenario, threadCount, drawCount, base.noisyScorer);
  }

  /// Returns the scenario.
  public Scenario getScenario() {
    return scenario;
  }

  /// Returns the task's design coordinates about the plant's trim.
  public Frame getFrame() {
    return frame;
  }

  /// Returns the seconds for which noise and any other persistent cost rate are charged.
  public double getHorizonSeconds() {
    return EpisodePlan.computeHorizon(scales, scenario);
  }

  /// Returns the cost from each of the task's initial states.
  public Score score(Policy policy) {
    return score(policy, scales.initialStates());
  }

  /// Returns the cost from each of the physical `initialStates`, and whether each succeeds.
  public Score score(Policy policy, List<double[]> initialStates) {
    return runEpisodes(createLoop(policy), Purpose.SCORE, convertStates(initialStates));
  }

  /// Returns the same from design states about the plant's trim, which also set the integrators.
  @Internal
  public Score scoreFromDesignStates(Policy policy, List<double[]> designStates) {
    return runEpisodes(
        createLoop(policy),
        Purpose.SCORE,
        designStates.stream().map(y -> new InitialState(frame.toPhysicalState(y), y)).toList());
  }

  /// Returns the same as [#score] with costs to about three digits, and with less time for a slow
  /// episode. It is empty, without a simulation, if the linearized loop fails the check.
  @Internal
  public Optional<Score> scoreIfStable(Policy policy, List<double[]> initialStates) {
    Loop loop = createLoop(policy);
    double sampleTime = loop.scenario().getSampleTime();
    boolean isUnstable =
        loop.linearization()
            .filter(
                l -> !l.isStableAt(sampleTime) || l.findGrowingHiddenMode(sampleTime).isPresent())
            .isPresent();
    return isUnstable
        ? Optional.empty()
        : Optional.of(runEpisodes(loop, Purpose.SWEEP, convertStates(initialStates)));
  }

  /// Returns nominal LQR, designed for what a method may know of the scenario.
  public Policy createNominalLqr() {
    return OutputFeedback.design(problem, problem.createLqrPolicy(), scenario.getDesignScenario());
  }

  /// Returns the score of [#createNominalLqr] from the task's initial states, which is computed
  /// once.
  public Score scoreNominalLqr() {
    Score score = nominalLqrScore;
    if (score == null) {
      score = score(createNominalLqr());
      nominalLqrScore = score;
    }
    return score;
  }

  /// Returns the costs to about three digits and several times faster, for comparing candidates. An
  /// episode counts as settled if it is within the settling distance when its cost is known.
  public Score estimateScore(Policy policy, List<double[]> initialStates) {
    return runEpisodes(createEstimateLoop(policy), Purpose.ESTIMATE, convertStates(initialStates));
  }

  /// Checks that the trim is stable and that each of the task's initial states settles.
  public StabilityCheck check(Policy policy) {
    return check(policy, scales.initialStates());
  }

  /// Checks that the trim is stable and that each of the physical `initialStates` settles. Both
  /// tests apply to the loop under the scenario.
  public StabilityCheck check(Policy policy, List<double[]> initialStates) {
    Loop loop = createLoop(policy);
    double sampleTime = loop.scenario().getSampleTime();
    Score score = runEpisodes(loop, Purpose.SCORE, convertStates(initialStates));
    Loop noiseFreeLoop = loop.withScenario(NoiseFloor.removeNoise(problem, loop.scenario()));
    Loop undisturbedLoop =
        loop.withScenario(noiseFreeLoop.scenario().without(ScenarioSpec.DISTURBANCES));
    Optional<StabilityFailure> failure =
        loop.linearization().isPresent()
            ? StabilityClassifier.findLinearFailure(loop.linearization().get(), sampleTime)
            : findUnstablePerturbation(undisturbedLoop);
    if (failure.isEmpty()) {
      failure =
          new StabilityClassifier(frame, plant.getEquations().getStateNames(), scales.region())
              .findEpisodeFailure(score, x -> settlesFrom(noiseFreeLoop, List.of(x)));
    }
    boolean isForced = EpisodePlan.hasPersistentDisturbance(scales, scenario);
    if (isForced && failure.orElse(null) instanceof UnsettledEpisodes unsettled) {
      failure =
          StabilityClassifier.findForcedResponse(score, x -> settlesFrom(undisturbedLoop, x))
              .or(() -> Optional.of(unsettled));
    }
    var warnings = new ArrayList<ErrorDetail>();
    if (!loop.policy().equals(policy)) {
      warnings.add(ErrorDetail.of(ScoreError.OBSERVER_ADDED));
    }
    boolean mayCycle =
        noiseFreeLoop.scenario().hasQuantization()
            || loop.linearization().filter(SampledStabilityAnalyzer::usesSecantSlopes).isPresent();
    if (mayCycle && !isForced) {
      ScoreWarnings.findLimitCycle(score).ifPresent(warnings::add);
    }
    return new StabilityCheck(
        score, failure, loop.linearization(), sampleTime, getHorizonSeconds(), warnings);
  }

  /// Runs a fixed Latin hypercube sample of the states' ranges, to find which states settle.
  public Score scoreRegionSample(Policy policy) {
    List<double[]> initialStates =
        Points.latin(frame.getTrim().getStateCount(), REGION_SAMPLE_COUNT, REGION_SAMPLE_SEED)
            .stream()
            .map(scales.region()::mapToPhysicalState)
            .toList();
    return runEpisodes(createLoop(policy), Purpose.SETTLING, convertStates(initialStates));
  }

  /// Returns the trajectory from each of the physical `initialStates` at the ascending `times`,
  /// with the true states and the applied inputs. At a sample instant, the input is the one that is
  /// held from that instant on. Each initial state has its own draw of the noise.
  ///
  /// @param commands the commanded output of each integrator, in design units; empty for 0
  public List<Trajectory> simulateTrajectories(
      Policy policy, List<double[]> initialStates, double[] commands, double[] times) {
    return createRunner(createLoop(policy), commands, Purpose.SCORE, convertStates(initialStates))
        .recordTrajectories(times);
  }

  /// Returns the same without commands, to the accuracy of [#estimateScore].
  public List<Trajectory> estimateTrajectories(
      Policy policy, List<double[]> initialStates, double[] times) {
    return createRunner(
            createEstimateLoop(policy), NO_COMMANDS, Purpose.ESTIMATE, convertStates(initialStates))
        .recordTrajectories(times);
  }

  /// Returns the largest real part among the poles of the continuous-time loop, linearized at the
  /// plant's trim. It is NaN for a [SampledLaw] whose internal state cannot be linearized.
  public double computeSpectralAbscissa(Policy policy) {
    return createLoop(policy)
        .linearization()
        .map(SampledStabilityAnalyzer::computeContinuousAbscissa)
        .orElse(Double.NaN);
  }

  /// Replaces the eigenvalue test for a law with internal state: a perturbation of each feedback
  /// state must settle. One that comes to rest elsewhere, or that the solver cannot simulate, is
  /// not evidence of instability.
  private Optional<StabilityFailure> findUnstablePerturbation(Loop loop) {
    double[] halfRanges = scales.region().getHalfRanges();
    var initialStates = new ArrayList<double[]>();
    for (int index : problem.coordinates().getFeedbackPlantStateIndices()) {
      double[] y = new double[halfRanges.length];
      y[index] = PERTURBATION_DISTANCE * halfRanges[index];
      initialStates.add(frame.toPhysicalState(y));
    }
    return runEpisodes(loop, Purpose.SETTLING, convertStates(initialStates))
        .getUnsettledEpisodes()
        .stream()
        .filter(episode ->
            !episode.outcome().isSolverLimit() && !StabilityClassifier.restsOffTrim(episode))
        .findFirst()
        .map(UnstablePerturbation::new);
  }

  private boolean settlesFrom(Loop loop, List<double[]> initialStates) {
    return runEpisodes(loop, Purpose.SETTLING, convertStates(initialStates))
        .getUnsettledEpisodes()
        .isEmpty();
  }

  private void checkSampleTime(double seconds) {
    double min = scales.horizon() / MAX_SAMPLES_PER_HORIZON;
    double max = MAX_HORIZONS_PER_SAMPLE * scales.horizon();
    if (!(min <= seconds && seconds <= max)) {
      throw new BadInputException(ScoreError.SAMPLE_TIME_OUT_OF_RANGE, min, max, seconds);
    }
  }

  private Loop createLoop(Policy policy) {
    return createLoop(policy, true);
  }

  /// An estimate over a stated horizon needs no time constant, but it does need the noise.
  private Loop createEstimateLoop(Policy policy) {
    return createLoop(
        policy,
        !scales.isHorizonStated() || policy.law() instanceof InexactLaw || scenario.hasNoise());
  }

  private Loop createLoop(Policy policy, boolean needsLinearization) {
    Scenario resolved = PolicyFeedback.resolveScenario(policy, scenario);
    resolved.sampling().ifPresent(sampling -> checkSampleTime(sampling.periodSeconds()));
    Policy runnable = MissingSensors.addEstimatorIfNeeded(problem, policy, resolved);
    return new Loop(
        runnable,
        resolved,
        needsLinearization
            ? SampledStabilityAnalyzer.linearizeLoop(problem, plant, runnable, resolved)
            : Optional.empty());
  }

  private EpisodeRunner createRunner(
      Loop loop, double[] commands, Purpose purpose, List<InitialState> initialStates) {
    EpisodePlan plan = EpisodePlan.of(purpose, scales, loop.linearization(), loop.scenario());
    var spec = new LoopSpec(problem, plant, frame, loop.scenario(), loop.policy(), commands, plan);
    return new EpisodeRunner(spec, initialStates, threadCount);
  }

  private Score runEpisodes(Loop loop, Purpose purpose, List<InitialState> initialStates) {
    if (!loop.scenario().hasNoise()) {
      return createRunner(loop, NO_COMMANDS, purpose, initialStates).runEpisodes();
    }
    Purpose noisyPurpose = purpose == Purpose.SCORE ? Purpose.NOISY_SCORE : purpose;
    return noisyScorer.scoreDraws(
        createRunner(loop, NO_COMMANDS, noisyPurpose, initialStates),
        loop.linearization(),
        drawCount);
  }

  private List<InitialState> convertStates(List<double[]> physicalStates) {
    return physicalStates.stream().map(x -> new InitialState(x, frame.toDesignState(x))).toList();
  }
}
