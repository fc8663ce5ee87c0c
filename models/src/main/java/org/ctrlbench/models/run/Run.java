package org.ctrlbench.models.run;

import java.util.Optional;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.score.Score;

/// The result of training.
///
/// @param model present if a policy was learned, whether or not it passed the stability check
/// @param score the costs from the task's initial states; present if `model` is
/// @param failure the error code and fields of a run that gave no policy
public record Run(
    RunRecord record,
    Optional<Model> model,
    Optional<Score> score,
    Optional<LearningFailure> failure) {

  static Run createFailed(RunRecordBuilder builder, LearningFailure failure) {
    return new Run(
        builder.setFailure(failure).build(),
        Optional.empty(),
        Optional.empty(),
        Optional.of(failure));
  }

  /// Returns the exception that caused the failure, if the method crashed.
  public Optional<Throwable> findCrashCause() {
    return failure.map(Throwable::getCause);
  }
}
