package org.ctrlbench.experiments.study;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SplittableRandom;
import org.ctrlbench.envs.math.RandomStreams;

/// The random search over the settings of one method entry on one task.
///
/// @param baseLabel the entry's label. Each point of its sweep has its own search
/// @param candidateCount the number of settings that are tried
/// @param seedCount the number of seeds with which each candidate is trained on each plant
/// @param startCount the number of validation starts
public record TuningSpec(
    String task,
    @JsonProperty("family") String baseLabel,
    @JsonProperty("trials") int candidateCount,
    @JsonProperty("seeds") int seedCount,
    @JsonProperty("starts") int startCount,
    List<SettingRange> ranges) {
  public TuningSpec {
    ranges = List.copyOf(ranges);
  }

  /// Returns whether this search selects the settings of `trial`.
  public boolean appliesTo(TrialSpec trial) {
    return trial.task().equals(task) && trial.baseLabel().equals(baseLabel);
  }

  /// Selects from `trials` the first training of each label, training plant and budget. Every
  /// candidate of the label is trained under those conditions, and is never scored on a test plant.
  public List<TrialSpec> selectTrainings(List<TrialSpec> trials) {
    var trainings = new LinkedHashMap<List<Object>, TrialSpec>();
    trials.stream()
        .filter(trial -> appliesTo(trial) && trial.test() == null)
        .forEach(trial ->
            trainings.putIfAbsent(List.of(trial.getLabel(), trial.getConditions()), trial));
    return List.copyOf(trainings.values());
  }

  /// Returns the assignments `key=value` of each candidate.
  ///
  /// The quantile of range j in candidate i depends on i and j alone. So every label gets the same
  /// search, and a larger count extends a smaller one.
  public List<List<String>> sampleCandidates() {
    var candidates = new ArrayList<List<String>>();
    for (int index = 0; index < candidateCount; index++) {
      SplittableRandom random = RandomStreams.createStream(index, "tuning");
      var assignments = new ArrayList<String>();
      ranges.forEach(range -> assignments.add(range.formatAssignment(random.nextDouble())));
      candidates.add(List.copyOf(assignments));
    }
    return candidates;
  }
}
