package org.ctrlbench.experiments.tuning;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.experiments.storage.TrialSummary;
import org.ctrlbench.experiments.study.MeasurementSpec;
import org.ctrlbench.experiments.study.Study;
import org.ctrlbench.experiments.study.StudyTask;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.experiments.study.TuningSpec;
import org.ctrlbench.experiments.trial.StudyContext;
import org.ctrlbench.experiments.trial.TuningResult;

/// The searches of one study. The candidates are trials of a second study, which scores from the
/// validation starts, so they are scheduled, stored and resumed like any other trial.
public final class RandomSearch {
  /// The seeds of the search start here, so that a winner is not selected for a scored seed.
  private static final long FIRST_SEED = 1_000_000_007L;

  private final StudyContext context;
  private final List<LabelSearch> searches = new ArrayList<>();

  /// @param trialsByCandidate the trainings of each candidate; none if the method rejects it
  private record LabelSearch(
      TuningSpec spec, String label, Map<List<String>, List<TrialSpec>> trialsByCandidate) {}

  /// Draws the candidates of every search of the study.
  public RandomSearch(StudyContext context) {
    this.context = context;
    for (TuningSpec spec : context.getStudy().tunings()) {
      spec.selectTrainings(context.getStudy().trials()).stream()
          .collect(
              Collectors.groupingBy(TrialSpec::getLabel, LinkedHashMap::new, Collectors.toList()))
          .forEach((label, trainings) -> searches.add(createSearch(spec, label, trainings)));
    }
  }

  /// Returns the trials of all candidates.
  public List<TrialSpec> listTrials() {
    return searches.stream().flatMap(search -> listTrials(search).stream()).toList();
  }

  /// Runs the candidates, and selects each label's winner.
  ///
  /// @param studyRunner runs a study, and returns the summary of each of its trials, in order
  public List<TuningResult> runSearches(Function<Study, List<TrialSummary>> studyRunner) {
    var summaries = new IdentityHashMap<TrialSpec, TrialSummary>();
    searches.stream()
        .collect(
            Collectors.groupingBy(
                search -> search.spec().startCount(), TreeMap::new, Collectors.toList()))
        .forEach((startCount, group) ->
            studyRunner
                .apply(createValidationStudy(group, startCount))
                .forEach(summary -> summaries.put(summary.spec(), summary)));
    return searches.stream().map(search -> createResult(search, summaries)).toList();
  }

  /// Returns the study with the winning settings added to the trials of each label.
  public Study applyResults(List<TuningResult> results) {
    var winners = new HashMap<TrialSpec.TrialGroupKey, List<String>>();
    results.forEach(result ->
        winners.put(new TrialSpec.TrialGroupKey(result.task(), result.label()), result.winner()));
    Study study = context.getStudy();
    return study.withTunedTrials(
        study.trials().stream()
            .map(trial ->
                trial.withRequest(request ->
                    request.withSettings(winners.getOrDefault(trial.getGroupKey(), List.of()))))
            .toList());
  }

  private LabelSearch createSearch(TuningSpec spec, String label, List<TrialSpec> trainings) {
    var trialsByCandidate = new LinkedHashMap<List<String>, List<TrialSpec>>();
    for (List<String> candidate : spec.sampleCandidates()) {
      trialsByCandidate.computeIfAbsent(candidate, _ -> createTrials(spec, trainings, candidate));
    }
    return new LabelSearch(spec, label, trialsByCandidate);
  }

  private List<TrialSpec> createTrials(
      TuningSpec spec, List<TrialSpec> trainings, List<String> candidate) {
    var trials = new ArrayList<TrialSpec>();
    for (TrialSpec training : trainings) {
      TrialSpec trial = training.withSweptSettings(candidate);
      if (!hasValidSettings(trial)) {
        return List.of();
      }
      LongStream.range(FIRST_SEED, FIRST_SEED + spec.seedCount())
          .forEach(seed -> trials.add(trial.withRequest(request -> request.withSeed(seed))));
    }
    return List.copyOf(trials);
  }

  /// Values that are each valid may be invalid together, such as a minimum above a maximum.
  private boolean hasValidSettings(TrialSpec trial) {
    try {
      context.getTrainer(trial.task()).trial(trial.createRequest(1)).validateSettings();
      return true;
    } catch (BadInputException _) {
      return false;
    }
  }

  private Study createValidationStudy(List<LabelSearch> group, int startCount) {
    List<StudyTask> tasks =
        group.stream()
            .map(search -> search.spec().task())
            .distinct()
            .map(name -> {
              Task task = context.getTrainer(name).getTask();
              List<double[]> starts =
                  ValidationStarts.sampleStates(
                      context.getInitialStates(name), task.frame().getTrim().x(), startCount);
              return StudyTask.of(task, starts, MeasurementSpec.STANDARD);
            })
            .toList();
    return Study.of(
        context.getStudy().title(),
        tasks,
        group.stream().flatMap(search -> listTrials(search).stream()).toList());
  }

  private static List<TrialSpec> listTrials(LabelSearch search) {
    return search.trialsByCandidate().values().stream().flatMap(List::stream).toList();
  }

  private static TuningResult createResult(
      LabelSearch search, Map<TrialSpec, TrialSummary> summaries) {
    int startCount = search.spec().startCount();
    List<CandidateRuns> candidates =
        search.trialsByCandidate().entrySet().stream()
            .map(entry ->
                CandidateRuns.of(
                    entry.getKey(),
                    entry.getValue().stream().map(summaries::get).toList(),
                    startCount))
            .toList();
    return new TuningResult(
        search.spec().task(),
        search.label(),
        CandidateRuns.selectWinner(candidates).map(CandidateRuns::settings).orElse(List.of()),
        candidates.stream().map(candidate -> candidate.toScore(startCount)).toList(),
        search.spec().candidateCount(),
        startCount);
  }
}
