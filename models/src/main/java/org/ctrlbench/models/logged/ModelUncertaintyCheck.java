package org.ctrlbench.models.logged;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.ToDoubleBiFunction;
import java.util.function.ToDoubleFunction;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.math.Points;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.models.estimation.OutputFeedback;
import org.ctrlbench.models.identification.IdentifiedPlant;
import org.ctrlbench.models.identification.PlausibleModel;
import org.ctrlbench.models.lqr.Lqr;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.PlantEstimate;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.problem.Region;
import org.ctrlbench.models.score.EpisodeResult;
import org.ctrlbench.models.score.Evaluator;
import org.ctrlbench.models.score.Score;
import org.ctrlbench.numerics.Internal;
import org.ctrlbench.numerics.linalg.Matrices;

/// Decides whether data determine a plant well enough for control: the controller must be stable,
/// and nearly as cheap as it could be, on every model that the data still allow.
///
/// The misfit of the identified model is no criterion, since noise and disturbances raise it
/// without changing the best controller.
@Internal
public final class ModelUncertaintyCheck {
  /// On each plausible model, the identified model's LQR may cost this much more than the optimum.
  private static final double MAX_LINEAR_EXCESS = 0.1;

  /// The same for the complete controller in simulation, where the reference is not optimal.
  private static final double MAX_SIMULATED_EXCESS = 0.25;

  /// The cap on a relative gain difference, and its value if a model has no stabilizing gain.
  private static final double MAX_GAIN_DIFFERENCE = 10;

  /// A model is not simulated if its rates, or the phase at the loop's bandwidth, differ from the
  /// identified ones by less than this.
  private static final double NEGLIGIBLE_DIFFERENCE = 0.02;

  private static final int MAX_INITIAL_STATE_COUNT = 8;
  private static final int PROBE_POINT_COUNT = 32;

  /// A plausible model with its own LQR, and what the identified model's LQR loses on it.
  private record Comparison(PlausibleModel plausible, Optional<Lqr> lqr, double excessCost) {}

  private final Problem problem;
  private final IdentifiedPlant plant;
  private final Optional<Lqr> identifiedLqr;
  private final List<Comparison> comparisons = new ArrayList<>();

  /// Analyzes the plausible models of `plant`, which was identified for `problem`.
  public ModelUncertaintyCheck(Problem problem, IdentifiedPlant plant) {
    this.problem = problem;
    this.plant = plant;
    this.identifiedLqr = findLqr(plant.model().linearize());
    for (PlausibleModel plausible : plant.createPlausibleModels()) {
      Linearization linearization = plausible.model().linearize();
      Optional<Lqr> lqr = findLqr(linearization);
      double excessCost =
          lqr.isEmpty() || identifiedLqr.isEmpty()
              ? Double.POSITIVE_INFINITY
              : GainMetric.computeExcessCost(
                  problem, linearization, lqr.get(), identifiedLqr.get().K());
      comparisons.add(new Comparison(plausible, lqr, excessCost));
    }
  }

  /// Returns the relative standard error of the identified model's LQR gain.
  double computeGainStandardError() {
    return Math.sqrt(
        comparisons.stream()
            .filter(comparison -> comparison.plausible().spread() > 0)
            .mapToDouble(comparison ->
                Math.pow(computeGainDifference(comparison) / comparison.plausible().spread(), 2))
            .average()
            .orElse(0));
  }

  private double computeGainDifference(Comparison comparison) {
    if (identifiedLqr.isEmpty() || comparison.lqr().isEmpty()) {
      return MAX_GAIN_DIFFERENCE;
    }
    return Math.min(
        MAX_GAIN_DIFFERENCE,
        GainMetric.computeRelativeDifference(
            problem, identifiedLqr.get().K(), comparison.lqr().get().K()));
  }

  /// Returns the largest relative excess cost of the identified model's LQR on a plausible model.
  double getMaxExcessCost() {
    return comparisons.stream().mapToDouble(Comparison::excessCost).max().orElse(0);
  }

  /// Returns a failure if the linearizations of the plausible models need different controllers.
  public Optional<LearningFailure> findLinearFailure() {
    if (identifiedLqr.isEmpty()) {
      return Optional.of(
          new LearningFailure(Status.INSUFFICIENT_DATA, LogValidationError.NOT_STABILIZABLE));
    }
    return comparisons.stream()
        .max(Comparator.comparingDouble(Comparison::excessCost))
        .filter(worst -> !(worst.excessCost() <= MAX_LINEAR_EXCESS))
        .map(worst -> createFailure(worst.plausible(), worst.excessCost(), MAX_LINEAR_EXCESS));
  }

  /// Returns [#findLinearFailure], or else a failure if `controller` does much worse on a plausible
  /// model, with its delay, than on the identified one. The reference on each is its own LQR.
  ///
  /// @param controller the complete controller, with any state estimator
  public Optional<LearningFailure> findFailure(Policy controller) {
    Optional<LearningFailure> linearFailure = findLinearFailure();
    List<Comparison> extremes = linearFailure.isEmpty() ? selectExtremeModels() : List.of();
    if (extremes.isEmpty()) {
      return linearFailure;
    }
    ToDoubleBiFunction<Evaluator, Policy> costRatio =
        (evaluator, reference) ->
            LqrConsistencyCheck.computeCostRatio(
                problem, evaluator, controller, reference, MAX_INITIAL_STATE_COUNT);
    double identifiedRatio = measureOnIdentifiedModel(costRatio);
    // A controller that fails on the identified model is reported by the evaluator.
    for (int k = 0; k < extremes.size() && Double.isFinite(identifiedRatio); k++) {
      PlausibleModel plausible = extremes.get(k).plausible();
      double ratio =
          measureOnModel(
              costRatio,
              plausible.model(),
              extremes.get(k).lqr().orElseThrow(),
              plausible.delaySeconds());
      double excess = ratio / Math.max(1, identifiedRatio) - 1;
      if (excess > MAX_SIMULATED_EXCESS && Double.isFinite(excess)) {
        excess *=
            measureOnIdentifiedModel(
                (evaluator, reference) -> computeComparedShare(evaluator, controller, reference));
      }
      if (excess > MAX_SIMULATED_EXCESS) {
        return Optional.of(createFailure(plausible, excess, MAX_SIMULATED_EXCESS));
      }
    }
    return Optional.empty();
  }

  /// Returns the models that differ most in their linearization, their rates and their delay.
  private List<Comparison> selectExtremeModels() {
    double delay = plant.summary().inputDelay().value();
    double bandwidth = problem.scales().maxEigenvalueModulus();
    List<ToDoubleFunction<Comparison>> measures =
        List.of(
            Comparison::excessCost,
            comparison -> computeRateDifference(comparison.plausible().model()),
            comparison -> bandwidth * (comparison.plausible().delaySeconds() - delay));
    return measures.stream()
        .flatMap(measure ->
            comparisons.stream()
                .max(Comparator.comparingDouble(measure))
                .filter(extreme -> measure.applyAsDouble(extreme) > NEGLIGIBLE_DIFFERENCE)
                .stream())
        .distinct()
        .toList();
  }

  /// Returns the relative difference of dy/dt from the identified model's, over the ranges.
  private double computeRateDifference(DesignModel model) {
    Region region = problem.scales().region();
    double[] halfRanges = region.getHalfRanges();
    double[] v = new double[problem.coordinates().getInputCount()];
    double[] rate = new double[halfRanges.length];
    double[] identifiedRate = new double[halfRanges.length];
    double difference = 0;
    double magnitude = 0;
    for (double[] unitPoint : Points.latin(halfRanges.length, PROBE_POINT_COUNT, 1)) {
      double[] y = region.at(unitPoint);
      model.computeDerivative(y, v, rate);
      plant.model().computeDerivative(y, v, identifiedRate);
      for (int i = 0;
          i < rate.length && Matrices.isFinite(rate) && Matrices.isFinite(identifiedRate);
          i++) {
        difference += Math.pow((rate[i] - identifiedRate[i]) / halfRanges[i], 2);
        magnitude += Math.pow(identifiedRate[i] / halfRanges[i], 2);
      }
    }
    return magnitude > 0 ? Math.sqrt(difference / magnitude) : 0;
  }

  /// Returns the share of the controller's cost that comes from the initial states from which
  /// `reference` settles, which are the only ones that a cost ratio covers. In a swing-up they cost
  /// almost nothing, so a large ratio on them is a small excess over all.
  private double computeComparedShare(Evaluator evaluator, Policy controller, Policy reference) {
    List<double[]> states =
        LqrConsistencyCheck.selectInitialStates(problem, MAX_INITIAL_STATE_COUNT);
    List<EpisodeResult> referenceEpisodes = evaluator.estimateScore(reference, states).episodes();
    Score score = evaluator.estimateScore(controller, states);
    double[] costs = score.getCostsOrNaN();
    double comparedCost = 0;
    double otherCost = 0;
    for (int k = 0; k < costs.length; k++) {
      if (referenceEpisodes.get(k).settled()) {
        comparedCost += costs[k];
      } else if (score.episodes().get(k).settled()) {
        otherCost += costs[k];
      }
    }
    return otherCost == 0 ? 1 : comparedCost / (comparedCost + otherCost);
  }

  private double measureOnIdentifiedModel(ToDoubleBiFunction<Evaluator, Policy> measure) {
    return measureOnModel(
        measure, plant.model(), identifiedLqr.orElseThrow(), plant.summary().inputDelay().value());
  }

  /// Applies `measure` to the evaluator of `model` and to `lqr` designed for it. The result is NaN
  /// if the model has no trim, or LQR no estimator.
  private double measureOnModel(
      ToDoubleBiFunction<Evaluator, Policy> measure,
      DesignModel model,
      Lqr lqr,
      double delaySeconds) {
    try {
      DesignModel trimmed = model.withEquilibriumTrim();
      ScenarioSpec timing = plant.createTimingScenario(delaySeconds);
      Scenario scenario = problem.resolveKnownScenario(timing);
      Policy reference =
          OutputFeedback.design(
              problem,
              new Policy(trimmed.getFrame(), new LinearLaw(lqr.K())),
              Optional.of(
                  new PlantEstimate(
                      trimmed, plant.toPlantEstimate().scenario().withOverrides(timing))));
      return measure.applyAsDouble(
          new Evaluator(problem, trimmed, scenario.withoutNoise(), 1), reference);
    } catch (BadInputException _) {
      return Double.NaN;
    }
  }

  private Optional<Lqr> findLqr(Linearization linearization) {
    try {
      return Optional.of(Lqr.solveCentralized(linearization, problem.cost()));
    } catch (BadInputException _) {
      return Optional.empty();
    }
  }

  private LearningFailure createFailure(PlausibleModel model, double excessCost, double limit) {
    // One mode gives one frequency, so the band is widened to cover its response.
    double minFrequency = problem.scales().minDecayRate() / 3;
    double maxFrequency = problem.scales().maxEigenvalueModulus();
    return Double.isFinite(excessCost)
        ? new LearningFailure(
            Status.INSUFFICIENT_DATA,
            LogValidationError.COSTLY_ON_PLAUSIBLE_MODEL,
            100 * excessCost,
            100 * limit,
            model.changedName(),
            minFrequency,
            maxFrequency)
        : new LearningFailure(
            Status.INSUFFICIENT_DATA,
            LogValidationError.UNSTABLE_ON_PLAUSIBLE_MODEL,
            model.changedName(),
            minFrequency,
            maxFrequency);
  }
}
