package org.ctrlbench.experiments.study;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import java.util.Objects;

/// An experiment with an explicit list of trials. It refers to no file except the models that it
/// names.
///
/// @param notes the first paragraphs of the report
/// @param tables the study's own tables, in addition to the standard ones
/// @param figures the study's own figures, in addition to the standard ones
/// @param tunings the searches that select settings of `trials` before those run
public record Study(
    String title,
    List<String> notes,
    @JsonProperty("subjects") List<StudyTask> tasks,
    @JsonProperty("plans") List<TrialSpec> trials,
    List<TableSpec> tables,
    List<FigureSpec> figures,
    @JsonProperty("tune") List<TuningSpec> tunings) {
  public static final int MAX_TRIAL_COUNT = 200_000;

  /// Format version 1 has no `tune`.
  public Study {
    tunings = List.copyOf(Objects.requireNonNullElse(tunings, List.of()));
  }

  /// Creates a study of `trials` on one task, with the standard report.
  public static Study ofComparison(StudyTask task, List<TrialSpec> trials) {
    return of("Comparison on " + task.name(), List.of(task), trials);
  }

  /// Creates a study with the standard report.
  public static Study of(String title, List<StudyTask> tasks, List<TrialSpec> trials) {
    return new Study(title, List.of(), tasks, trials, List.of(), List.of(), List.of());
  }

  /// Returns this study with every trial that scores a saved model changed to train one.
  public Study withoutModels() {
    return withTrials(trials.stream().map(TrialSpec::withoutModel).toList());
  }

  public Study withTrials(List<TrialSpec> newTrials) {
    return new Study(title, notes, tasks, newTrials, tables, figures, tunings);
  }

  /// Returns this study without its searches, and with `tunedTrials`, which have their results.
  public Study withTunedTrials(List<TrialSpec> tunedTrials) {
    return new Study(title, notes, tasks, tunedTrials, tables, figures, List.of());
  }

  /// Returns the task `name`, which must exist.
  public StudyTask getTask(String name) {
    return tasks.stream().filter(task -> task.name().equals(name)).findFirst().orElseThrow();
  }
}
