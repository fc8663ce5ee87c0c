package org.ctrlbench.models.method;

import java.util.function.Supplier;
import org.ctrlbench.models.policy.Policy;

/// Receives the progress of a run.
@FunctionalInterface
public interface ProgressListener {
  ProgressListener SILENT = (completedCount, totalCount) -> {};

  /// Reports that `completedCount` of about `totalCount` equal steps have finished.
  void reportProgress(int completedCount, int totalCount);

  /// Publishes the policy after `iteration`. Learning curves score it, and so does the run itself
  /// if the budget is exhausted before the next policy is published. `policy` is called before this
  /// method returns, or not at all, and must return a policy that later iterations do not modify.
  default void publishPolicy(int iteration, Supplier<Policy> policy) {}

  /// Publishes the policy that learning starts from, as iteration 0 of a learning curve. It was not
  /// learned, so it never becomes the result of a run.
  default void publishInitialPolicy(Supplier<Policy> policy) {
    publishPolicy(0, policy);
  }

  /// Like [#publishPolicy], with the diagnostics and the warning that belong to the policy.
  default void publishResult(Learned result) {
    publishPolicy(result.iterationCount(), result::policy);
  }
}
