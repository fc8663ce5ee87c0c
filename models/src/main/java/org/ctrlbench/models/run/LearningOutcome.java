package org.ctrlbench.models.run;

import java.util.Optional;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.models.method.Learned;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.Status;

/// How a call of a [org.ctrlbench.models.method.Learner] ended, before its policy is evaluated.
public sealed interface LearningOutcome {
  /// The learner returned a policy.
  record Completed(Learned learned) implements LearningOutcome {}

  /// The learner asked for more of the plant than its budget had left.
  ///
  /// @param lastPublished the last policy that it had published, if there is one
  /// @param cause the request that the budget did not cover
  record BudgetExhausted(Optional<Learned> lastPublished, ErrorDetail cause)
      implements LearningOutcome {}

  /// The learner reported a failure or threw an unexpected exception.
  record Failed(LearningFailure failure) implements LearningOutcome {}

  /// Returns the number of iterations that completed.
  default int getIterationCount() {
    return switch (this) {
      case Completed(Learned learned) -> learned.iterationCount();
      case BudgetExhausted(Optional<Learned> lastPublished, ErrorDetail _) ->
          lastPublished.map(Learned::iterationCount).orElse(0);
      case Failed(LearningFailure failure) -> failure.getIterationCount();
    };
  }

  /// Returns the learner's result, or its last published one if the budget was exhausted.
  ///
  /// @throws LearningFailure if there is none
  default Learned getLearnedOrThrow() {
    return switch (this) {
      case Completed(Learned learned) -> learned;
      case BudgetExhausted(Optional<Learned> lastPublished, ErrorDetail cause) ->
          lastPublished
              .orElseThrow(() ->
                  new LearningFailure(
                      Status.INSUFFICIENT_DATA, RunError.NO_POLICY_WITHIN_BUDGET, cause.message()))
              .withAddedWarning(
                  "The budget ended learning after %s, and the last published policy is the result."
                      .formatted(MessageFormats.formatCount(getIterationCount(), "iteration")));
      case Failed(LearningFailure failure) -> throw failure;
    };
  }
}
