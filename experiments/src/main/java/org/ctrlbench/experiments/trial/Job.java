package org.ctrlbench.experiments.trial;

import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.ctrlbench.experiments.study.TrialSpec;
import org.jspecify.annotations.Nullable;

/// The unit of scheduling: trials that differ only in the actual plant, the budget or the test
/// plant, and so may share a model. A test trial follows the trial that trains its controller.
///
/// @param sharedModelBytes the plant-independent model file of an earlier trial, if there is one
/// @param trainingResults the finished trainings that `trials` test, by key
public record Job(
    List<KeyedTrial> trials,
    byte @Nullable [] sharedModelBytes,
    Map<String, TrialResult> trainingResults) {
  /// A trial with the key under which its result is stored.
  ///
  /// @param trainingKey for a test trial, the key of the trial that trains its controller
  public record KeyedTrial(TrialSpec spec, String key, @Nullable String trainingKey) {
    /// Returns a key that a training trial shares with its tests.
    public String getRunKey() {
      return trainingKey != null ? trainingKey : key;
    }
  }

  /// Retains only the training results that a trial needs, because a job is sent between processes.
  public Job {
    var requiredResults = new TreeMap<String, TrialResult>();
    for (KeyedTrial trial : trainingResults.isEmpty() ? List.<KeyedTrial>of() : trials) {
      String key = trial.trainingKey();
      if (key != null && trainingResults.containsKey(key)) {
        requiredResults.put(key, trainingResults.get(key));
      }
    }
    trainingResults = Collections.unmodifiableMap(requiredResults);
  }

  /// Creates a job of which no trial has run.
  public static Job of(List<KeyedTrial> trials) {
    return new Job(trials, null, Map.of());
  }

  /// Counts the trials of all `jobs`.
  public static int countTrials(List<Job> jobs) {
    return jobs.stream().mapToInt(job -> job.trials.size()).sum();
  }

  public KeyedTrial getNextTrial() {
    return trials.getFirst();
  }

  /// Returns whether the trials have more than one budget.
  public boolean hasBudgetList() {
    return trials.stream().map(trial -> trial.spec().budget()).distinct().count() > 1;
  }

  /// Returns this job without the trials after the next.
  public Job withNextTrialOnly() {
    return new Job(List.of(getNextTrial()), sharedModelBytes, trainingResults);
  }

  /// Returns the remaining job, given the `result` of the next trial.
  public Job withNextTrialCompleted(TrialResult result) {
    var results = new HashMap<>(trainingResults);
    results.put(getNextTrial().key(), result);
    return new Job(
        trials.subList(1, trials.size()),
        sharedModelBytes != null ? sharedModelBytes : result.getPlantIndependentModelBytes(),
        results);
  }
}
