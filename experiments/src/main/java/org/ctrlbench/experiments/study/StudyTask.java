package org.ctrlbench.experiments.study;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.ctrlbench.envs.task.Task;
import org.jspecify.annotations.Nullable;

/// A task of a study, with what is measured on it.
///
/// @param text the content of the task file
/// @param initialStates the physical states to score from; empty for those of the task file
/// @param logs the data from which the methods learn; null if they run on a simulation
public record StudyTask(
    String name,
    String text,
    @JsonProperty("starts") List<double[]> initialStates,
    MeasurementSpec measurements,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable LogSource logs) {

  public StudyTask {
    initialStates = copyStates(initialStates);
  }

  /// Creates a task whose methods run on a simulation.
  public StudyTask(
      String name, String text, List<double[]> initialStates, MeasurementSpec measurements) {
    this(name, text, initialStates, measurements, null);
  }

  /// Returns this task with methods that learn from `newLogs`.
  public StudyTask withLogs(LogSource newLogs) {
    return new StudyTask(name, text, initialStates, measurements, newLogs);
  }

  public static StudyTask of(
      Task task, List<double[]> initialStates, MeasurementSpec measurements) {
    return new StudyTask(task.name(), task.source().text(), initialStates, measurements);
  }

  /// Returns copies of the initial states.
  @Override
  @JsonProperty("starts")
  public List<double[]> initialStates() {
    return copyStates(initialStates);
  }

  private static List<double[]> copyStates(List<double[]> states) {
    return states.stream().map(double[]::clone).toList();
  }
}
