package org.ctrlbench.experiments.execution;

import java.time.Duration;
import java.util.Optional;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.experiments.study.Study;
import org.ctrlbench.experiments.trial.StudyContext;
import org.ctrlbench.experiments.trial.StudyManifest;

/// The serializable configuration that all jobs of a study share.
///
/// @param codeDigest the digest of the code for which the trial keys were computed
/// @param warmTiming whether short trainings are repeated to measure their time
/// @param timeLimitMillis the limit for one trial, or 0 for none
public record WorkerConfig(
    Study study, String codeDigest, boolean warmTiming, long timeLimitMillis) {

  static WorkerConfig of(Study study, boolean warmTiming, Optional<Duration> timeLimit) {
    return new WorkerConfig(
        study,
        StudyManifest.digestTrialCode(study.trials()),
        warmTiming,
        timeLimit.map(Duration::toMillis).orElse(0L));
  }

  Optional<Duration> getTimeLimit() {
    return timeLimitMillis == 0
        ? Optional.empty()
        : Optional.of(Duration.ofMillis(timeLimitMillis));
  }

  /// Creates the study's context in another process.
  ///
  /// @throws BadInputException if that process has other code, whose results would be stored under
  ///   the wrong keys
  StudyContext createContext() {
    if (!codeDigest.equals(StudyManifest.digestTrialCode(study.trials()))) {
      throw new BadInputException(ExecutionError.CODE_MISMATCH);
    }
    return new StudyContext(study);
  }
}
