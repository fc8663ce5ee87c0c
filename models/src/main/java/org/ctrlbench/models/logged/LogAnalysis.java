package org.ctrlbench.models.logged;

import java.util.List;
import java.util.Optional;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.models.identification.IdentifiedPlant;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.LoggedDataset;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.numerics.Internal;

/// The result of validating the logs of one run.
@Internal
public sealed interface LogAnalysis {
  /// The logs passed every check.
  ///
  /// @param uncertainty checks a controller against the other models that the logs allow
  record Accepted(
      LogReport report,
      LoggedDataset dataset,
      IdentifiedPlant plant,
      ModelUncertaintyCheck uncertainty)
      implements LogAnalysis {}

  /// The logs failed a check, which `failure` describes.
  ///
  /// @param plant present if a model was identified before the check failed
  record Rejected(LogReport report, LearningFailure failure, Optional<IdentifiedPlant> plant)
      implements LogAnalysis {}

  /// Identifies a plant from logs that the user recorded, and validates both.
  static LogAnalysis of(Problem problem, List<Log> logs, LogSettings settings) {
    return new LogValidator(problem, logs, settings, true).analyzeLogs();
  }

  /// Returns the dataset of sampled episodes that a learner ran in its environment.
  ///
  /// @throws LearningFailure if they do not determine the plant well enough for control
  static LoggedDataset analyzeEpisodes(Problem problem, List<Log> episodes) {
    var settings =
        new LogSettings(LogSettings.InterpolationMode.HELD, LogSettings.DEFAULT.pointCount());
    return switch (new LogValidator(problem, episodes, settings, false).analyzeLogs()) {
      case Accepted accepted -> accepted.dataset();
      case Rejected rejected -> throw rejected.failure();
    };
  }
}
