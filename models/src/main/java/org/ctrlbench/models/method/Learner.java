package org.ctrlbench.models.method;

/// A method that has been prepared for one task and one set of settings.
@FunctionalInterface
public interface Learner {
  /// Learns a policy. The result must depend only on the seed and the plant, not on the thread
  /// count or on earlier calls, because a short run is repeated to measure its time.
  ///
  /// A learner plans for the budget of [LearningContext#meter]. If it lets the environment's
  /// `BudgetExhaustedException` pass, the last policy that it published is the result.
  ///
  /// @throws LearningFailure if learning produces no policy
  Learned learn(LearningContext context);
}
