package org.ctrlbench.experiments.study;

import java.util.List;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.models.logged.LogSettings;

/// The logs from which the methods of a task learn.
///
/// @param files absolute paths, which only a worker process reads again
/// @param digests the SHA-256 of each log's parsed content
/// @param scenario the sample time and the sensors that were given beyond the task's
public record LogSource(
    List<String> files, List<String> digests, LogSettings settings, ScenarioSpec scenario) {
  /// Copies the lists.
  public LogSource {
    files = List.copyOf(files);
    digests = List.copyOf(digests);
  }
}
