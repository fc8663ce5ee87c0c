package org.ctrlbench.experiments.robustness;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.experiments.measurement.EvaluationTarget;
import org.ctrlbench.experiments.robustness.RobustnessRow.SweepResult;
import org.ctrlbench.experiments.simulation.PolicySimulator;
import org.ctrlbench.experiments.study.MeasurementSpec.SuccessCriterion;
import org.ctrlbench.experiments.study.RobustnessSpec;
import org.ctrlbench.experiments.trial.StudyListener;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.score.EpisodeResult;
import org.ctrlbench.models.score.Evaluator;
import org.ctrlbench.models.score.Score;
import org.ctrlbench.numerics.concurrent.ParallelExecutor;
import org.jspecify.annotations.Nullable;

/// Runs trained controllers through the sweeps of one plant.
public final class RobustnessAnalysis {
  /// A rate within this distance of its threshold meets it.
  private static final double RATE_TOLERANCE = 1e-12;

  private final EvaluationTarget target;
  private final String plantName;
  private final RobustnessSpec spec;
  private final SweepPlanner planner;
  private final List<double[]> initialStates;

  /// The trained controllers of one label.
  ///
  /// @param runCount also counts the runs that gave no controller, which fail every level
  public record ControllerGroup(String label, String method, int runCount, List<Policy> policies) {}

  /// The result of one controller at one level.
  ///
  /// @param isUndetermined whether every episode that failed did so at a limit of the solver
  private record LevelResult(
      double successRate, @Nullable Double meanCost, boolean isUndetermined) {
    static LevelResult of(Score score) {
      List<EpisodeResult> failed =
          score.episodes().stream().filter(e -> !e.isSuccessful()).toList();
      return new LevelResult(
          score.getSuccessRate(),
          score.meanCost(),
          !failed.isEmpty() && failed.stream().allMatch(e -> e.outcome().isSolverLimit()));
    }
  }

  /// Plans the sweeps of `spec` on the plant of `target`.
  ///
  /// @param scoredStates the physical states from which the plant is scored, of which a subset is
  ///   used unless `spec` has its own
  public RobustnessAnalysis(
      EvaluationTarget target, String plantName, RobustnessSpec spec, List<double[]> scoredStates) {
    this.target = target;
    this.plantName = plantName;
    this.spec = spec;
    this.planner = new SweepPlanner(target, spec);
    this.initialStates =
        spec.initialStates().isEmpty()
            ? InitialStateSelector.selectStates(
                target.getTask(), target.trainer().getProblem().scales(), scoredStates)
            : spec.initialStates().stream()
                .map(x -> x.stream().mapToDouble(Double::doubleValue).toArray())
                .toList();
  }

  /// Returns one row for each of `groups`. The result does not depend on `threadCount`.
  public RobustnessReport analyzeGroups(
      List<ControllerGroup> groups, int threadCount, StudyListener listener) {
    listener.beginStage("Sweeping perturbations on " + plantName);
    List<Evaluator> evaluators = new ArrayList<>(List.of(planner.getBaseEvaluator()));
    planner
        .getSweeps()
        .forEach(sweep -> sweep.levels().forEach(l -> evaluators.add(l.evaluator())));
    List<Policy> policies = groups.stream().flatMap(group -> group.policies().stream()).toList();
    int jobCount = policies.size() * evaluators.size();
    var finishedCount = new AtomicInteger();
    List<LevelResult> results =
        ParallelExecutor.mapIndices(
            threadCount,
            jobCount,
            k -> {
              LevelResult result =
                  evaluateLevel(
                      evaluators.get(k / policies.size()), policies.get(k % policies.size()));
              synchronized (finishedCount) {
                listener.reportProgress(finishedCount.incrementAndGet(), jobCount);
              }
              return result;
            });
    var rows = new ArrayList<RobustnessRow>();
    var notes = new ArrayList<>(planner.getNotes());
    int offset = 0;
    for (ControllerGroup group : groups) {
      int from = offset;
      int count = group.policies().size();
      List<List<LevelResult>> groupResults =
          IntStream.range(0, evaluators.size())
              .map(level -> level * policies.size() + from)
              .mapToObj(index -> results.subList(index, index + count))
              .toList();
      rows.add(createRow(group, groupResults));
      long undeterminedCount =
          groupResults.stream()
              .filter(runs -> runs.stream().anyMatch(LevelResult::isUndetermined))
              .count();
      if (undeterminedCount > 0) {
        notes.add(
            "%s: at %s, starts count as failed only because the ODE solver reached a limit."
                .formatted(group.label(), MessageFormats.formatCount(undeterminedCount, "level")));
      }
      offset += count;
    }
    return new RobustnessReport(plantName, spec, initialStates.size(), rows, notes);
  }

  private LevelResult evaluateLevel(Evaluator evaluator, Policy policy) {
    SuccessCriterion criterion = spec.success();
    if (criterion == null) {
      return evaluator
          .scoreIfStable(policy, initialStates)
          .map(LevelResult::of)
          .orElse(new LevelResult(0, null, false));
    }
    // Each copy of an initial state gets its own noise.
    List<double[]> episodeStates =
        Collections.nCopies(
                evaluator.getScenario().hasNoise() ? spec.drawCount() : 1, initialStates)
            .stream()
            .flatMap(List::stream)
            .toList();
    int successCount =
        PolicySimulator.countSuccesses(
                target.getTask(),
                evaluator,
                evaluator.getFrame().getTrim().x(),
                policy,
                episodeStates,
                List.of(criterion))
            .getFirst();
    return new LevelResult(
        successCount / (double) episodeStates.size(),
        evaluator.estimateScore(policy, initialStates).meanCost(),
        false);
  }

  /// `results` has the runs' results on the unperturbed plant, and then at each level of each
  /// sweep.
  private RobustnessRow createRow(ControllerGroup group, List<List<LevelResult>> results) {
    var sweeps = new LinkedHashMap<String, SweepResult>();
    var limits = new LinkedHashMap<String, @Nullable Object>();
    var scoresByGroup = new LinkedHashMap<String, List<Double>>();
    boolean hasPolicy = !group.policies().isEmpty();
    int offset = 1;
    for (Sweep sweep : hasPolicy ? planner.getSweeps() : List.<Sweep>of()) {
      SweepResult result =
          summarizeSweep(sweep, group, results.subList(offset, offset + sweep.levels().size()));
      offset += sweep.levels().size();
      sweeps.put(sweep.spec().name(), result);
      limits.put(
          sweep.spec().name(),
          sweep.spec().perturbation().isTwoSided()
              ? Arrays.asList(findLimit(result, -1), findLimit(result, 1))
              : findLimit(result, 1));
      scoresByGroup
          .computeIfAbsent(sweep.spec().group(), _ -> new ArrayList<>())
          .add(result.score());
    }
    return new RobustnessRow(
        group.label(),
        group.method(),
        target.getTask().name(),
        plantName,
        group.runCount(),
        scoresByGroup.isEmpty()
            ? null
            : computeMean(
                scoresByGroup.values().stream().map(RobustnessAnalysis::computeMean).toList()),
        hasPolicy ? computeRate(group, results.getFirst(), LevelResult::successRate) : null,
        computeMeanCost(results.getFirst()),
        limits,
        sweeps);
  }

  private SweepResult summarizeSweep(
      Sweep sweep, ControllerGroup group, List<List<LevelResult>> results) {
    ToDoubleFunction<LevelResult> passes =
        run -> run.successRate() >= spec.minSuccessRate() - RATE_TOLERANCE ? 1 : 0;
    List<Double> passRates =
        results.stream().map(runs -> computeRate(group, runs, passes)).toList();
    var costs = new ArrayList<@Nullable Double>();
    results.forEach(runs -> costs.add(computeMeanCost(runs)));
    return new SweepResult(
        sweep.unit(),
        sweep.baseLevel(),
        computeMean(passRates),
        sweep.levels().stream().map(Sweep.Level::value).toList(),
        passRates,
        results.stream().map(runs -> computeRate(group, runs, LevelResult::successRate)).toList(),
        costs);
  }

  /// Returns the failing level nearest to the base level in `direction`, which is −1 or 1.
  private static @Nullable Double findLimit(SweepResult sweep, int direction) {
    return IntStream.range(0, sweep.levels().size())
        .filter(k -> sweep.passRates().get(k) <= 0.5)
        .mapToObj(sweep.levels()::get)
        .filter(level -> direction * (level - sweep.baseLevel()) >= 0)
        .min(Comparator.comparingDouble(level -> direction * level))
        .orElse(null);
  }

  private static double computeRate(
      ControllerGroup group, List<LevelResult> runs, ToDoubleFunction<LevelResult> rate) {
    return runs.stream().mapToDouble(rate).sum() / group.runCount();
  }

  /// Returns null unless every controller has a cost.
  private static @Nullable Double computeMeanCost(List<LevelResult> runs) {
    return runs.isEmpty() || runs.stream().anyMatch(run -> run.meanCost() == null)
        ? null
        : computeMean(runs.stream().map(run -> Objects.requireNonNull(run.meanCost())).toList());
  }

  private static double computeMean(List<Double> values) {
    return values.stream().collect(Collectors.averagingDouble(Double::doubleValue));
  }
}
