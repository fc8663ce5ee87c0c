package org.ctrlbench.adp.rollout;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.adp.data.WeightedInterval;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.Sample;
import org.ctrlbench.models.policy.Law;

/// Estimates the actual plant's trim within one episode, for a plant that is sampled, cannot be
/// reset freely, or has a small budget.
///
/// The loop first comes to rest. While it rests away from the estimate, a round excites it, lets it
/// rest again, and solves the equilibrium on an affine fit to all rounds so far. The excitation
/// determines the Jacobian, and the rests determine the drift.
public final class ClosedLoopTrimEstimator {
  private static final int MAX_ROUND_COUNT = 6;

  /// The share of the remaining plant seconds that the estimate may use.
  private static final double BUDGET_SHARE = 0.4;

  /// The duration of a round's excitation, in rests. Two rests follow it.
  private static final int EXCITATION_LENGTH = 3;

  private static final int ROUND_LENGTH = EXCITATION_LENGTH + 2;

  /// An estimate is accepted within this distance, or within this fraction of the noise distance.
  private static final double MIN_TOLERANCE = 1e-4;

  private static final double NOISE_TOLERANCE = 0.5;

  /// The level of the excitation in noise distances, and its bounds.
  private static final double SIGNAL_TO_NOISE = 40;

  private static final double MIN_LEVEL = 0.01;
  private static final double MAX_LEVEL = 0.3;

  /// The factor on the rows of the latest rest, which the plant's nonlinearity does not affect.
  private static final double REST_WEIGHT = 30;

  /// The error that a step leaves, as a fraction of its length.
  private static final double STEP_ERROR = 0.3;

  /// An offset is significant above this fraction of the level. A step that is shorter than the
  /// same fraction of it cannot remove it.
  private static final double MIN_RATIO = 0.1;

  /// An episode ends at this distance, in half-ranges.
  private static final double MAX_DISTANCE = 2;

  private static final int MIN_EPISODES_FOR_RESET = 20;

  private final PlantContext nominal;
  private final Law law;
  private final double restSeconds;

  /// The data of all rounds, in the nominal frame.
  private final List<WeightedInterval> rows = new ArrayList<>();

  private RolloutRunner runner;
  private AffineTrimSolver.Freedom freedom = AffineTrimSolver.Freedom.FREE_VARIABLES;

  private ClosedLoopTrimEstimator(RolloutRunner runner, Law law, double restSeconds) {
    this.nominal = runner.getPlant();
    this.runner = runner;
    this.law = law;
    this.restSeconds = restSeconds;
  }

  /// Returns `runner` about the estimated trim, after an episode under `law` that starts at
  /// `start`.
  public static RolloutRunner estimateTrim(RolloutRunner runner, Law law, double[] start) {
    PlantContext plant = runner.getPlant();
    double availableSeconds = BUDGET_SHARE * plant.getRemainingAllowance().seconds();
    double restSeconds =
        Math.min(
            Math.min(plant.getTransientSeconds(), plant.getMaxEpisodeSeconds()),
            availableSeconds / (1 + ROUND_LENGTH));
    var estimator = new ClosedLoopTrimEstimator(runner, law, restSeconds);
    RolloutPlan spec = RolloutPlan.createAtRest(restSeconds).withMaxDistance(MAX_DISTANCE);
    List<WeightedInterval> rest = listRows(runner.tryRollout(law, start, spec));
    double error =
        rest.isEmpty() ? 0 : estimator.computeOffset(rest.subList(rest.size() / 2, rest.size()));
    double roundCount =
        Math.min(MAX_ROUND_COUNT, Math.rint(availableSeconds / restSeconds - 1) / ROUND_LENGTH);
    for (int round = 1; round <= roundCount && error > estimator.getTolerance(); round++) {
      error = estimator.runRound(error, round > 1 || roundCount < 2);
    }
    return estimator.runner;
  }

  private double getTolerance() {
    return Math.max(MIN_TOLERANCE, NOISE_TOLERANCE * runner.getNoiseDistance());
  }

  /// Improves an estimate that has about the distance `error`. Returns the new error, or 0 if no
  /// further round can help.
  ///
  /// @param mayMoveStates false for a first fit, which is too inaccurate to rule out the fixed
  ///   states
  private double runRound(double error, boolean mayMoveStates) {
    PlantContext plant = runner.getPlant();
    Coordinates coordinates = plant.getCoordinates();
    if (coordinates.feedbackStateCount() < coordinates.size()
        && plant.getRemainingAllowance().episodeCount() >= MIN_EPISODES_FOR_RESET) {
      // A hidden state drifts while the trim is wrong, and nothing but a reset returns it.
      runner.tryRollout(
          law, plant.getTrimStart(), RolloutPlan.createAtRest(runner.getMinSegmentSeconds()));
    }
    double level =
        Math.clamp(
            Math.max(error, SIGNAL_TO_NOISE * runner.getNoiseDistance()), MIN_LEVEL, MAX_LEVEL);
    for (RolloutPlan spec :
        List.of(
            RolloutPlan.createExploration(true, level, EXCITATION_LENGTH * restSeconds),
            RolloutPlan.createAtRest(restSeconds))) {
      continueEpisode(spec).forEach(row -> rows.add(convertToNominal(row, 1)));
    }
    List<WeightedInterval> rest = continueEpisode(RolloutPlan.createAtRest(restSeconds));
    var weightedRows = new ArrayList<>(rows);
    rest.forEach(row -> weightedRows.add(convertToNominal(row, REST_WEIGHT)));
    rest.forEach(row -> rows.add(convertToNominal(row, Math.sqrt(REST_WEIGHT))));
    Optional<AffineTrimSolver> solver = AffineTrimSolver.fit(nominal, weightedRows);
    if (solver.isEmpty() || rest.isEmpty()) {
      return 0;
    }
    double offset = computeOffset(rest);
    Trim trim = solver.get().solveTrim(freedom);
    while (offset > MIN_RATIO * level
        && computeDistance(trim) < MIN_RATIO * offset
        && freedom != freedom.widen()
        && (mayMoveStates || freedom.widen() != AffineTrimSolver.Freedom.ALL_VARIABLES)) {
      freedom = freedom.widen();
      trim = solver.get().solveTrim(freedom);
    }
    double step = computeDistance(trim);
    runner = runner.withPlant(plant.withTrim(trim));
    return STEP_ERROR * Math.max(step, offset > MIN_RATIO * level ? offset : 0);
  }

  private List<WeightedInterval> continueEpisode(RolloutPlan spec) {
    double[] trim = runner.getPlant().getTrimStart();
    return listRows(runner.tryContinuation(law, trim, spec.withMaxDistance(MAX_DISTANCE)));
  }

  private static List<WeightedInterval> listRows(Optional<Rollout> rollout) {
    return rollout.stream()
        .flatMap(recorded -> recorded.observations().stream())
        .flatMap(observation -> observation.intervals().stream())
        .toList();
  }

  private WeightedInterval convertToNominal(WeightedInterval row, double weightFactor) {
    Frame frame = runner.getPlant().getFrame();
    UnaryOperator<Sample> convert =
        sample ->
            new Sample(
                sample.time(),
                sample.weight(),
                nominal.getFrame().toDesignState(frame.toPhysicalState(sample.state())),
                sample.controllerState(),
                nominal.getFrame().toDesignInput(frame.toPhysicalInput(sample.input())),
                sample.rate());
    Interval interval = row.interval();
    return new WeightedInterval(
        new Interval(
            convert.apply(interval.start()),
            convert.apply(interval.end()),
            interval.nodes().stream().map(convert).toList(),
            interval.stepCount(),
            interval.outcome(),
            interval.differences().stream().map(convert).toList()),
        weightFactor * row.weight());
  }

  /// Returns the distance from the estimate of the mean state and input over `rest`.
  private double computeOffset(List<WeightedInterval> rest) {
    List<Sample> nodes = rest.stream().flatMap(row -> row.interval().nodes().stream()).toList();
    double seconds = nodes.stream().mapToDouble(Sample::weight).sum();
    double[] y = new double[nominal.getCoordinates().size()];
    double[] v = new double[nominal.getCoordinates().getInputCount()];
    for (Sample node : nodes) {
      Arrays.setAll(y, i -> y[i] + node.weight() / seconds * node.state()[i]);
      Arrays.setAll(v, j -> v[j] + node.weight() / seconds * node.input()[j]);
    }
    return computeDistance(y, v);
  }

  private double computeDistance(Trim trim) {
    Frame frame = runner.getPlant().getFrame();
    return computeDistance(frame.toDesignState(trim.x()), frame.toDesignInput(trim.u()));
  }

  private double computeDistance(double[] y, double[] v) {
    double inputRate = nominal.cost().computeQuadraticInputRate(v) / nominal.scales().costRate();
    return Math.sqrt(nominal.valueMetric().computeNormalizedValue(y) + inputRate);
  }
}
