package org.ctrlbench.models.run;

import java.util.Optional;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.ctrlbench.models.method.Learned;
import org.ctrlbench.models.method.ProgressListener;
import org.ctrlbench.models.policy.Policy;
import org.jspecify.annotations.Nullable;

/// The listener that a learner is given. It passes each published policy on as a complete
/// controller, and retains the last one in case the budget ends the run.
final class PolicyPublisher implements ProgressListener {
  private final ProgressListener delegate;
  private final UnaryOperator<Learned> controllerDesigner;
  private final boolean retainsPolicies;
  private volatile @Nullable Learned lastPublished;

  /// @param controllerDesigner adds the state estimator
  /// @param retainsPolicies false if no budget can be exhausted, so that no policy need be created
  PolicyPublisher(
      ProgressListener delegate,
      UnaryOperator<Learned> controllerDesigner,
      boolean retainsPolicies) {
    this.delegate = delegate;
    this.controllerDesigner = controllerDesigner;
    this.retainsPolicies = retainsPolicies;
  }

  /// Returns the last learned policy that was published, as a complete controller.
  Optional<Learned> findLastPublished() {
    return Optional.ofNullable(lastPublished).map(controllerDesigner);
  }

  @Override
  public void reportProgress(int completedCount, int totalCount) {
    delegate.reportProgress(completedCount, totalCount);
  }

  @Override
  public void publishInitialPolicy(Supplier<Policy> policy) {
    delegate.publishInitialPolicy(() -> designController(policy.get()));
  }

  @Override
  public void publishPolicy(int iteration, Supplier<Policy> policy) {
    if (retainsPolicies) {
      publishResult(new Learned(policy.get(), iteration, null, ""));
    } else {
      delegate.publishPolicy(iteration, () -> designController(policy.get()));
    }
  }

  @Override
  public void publishResult(Learned result) {
    lastPublished = result;
    delegate.publishPolicy(
        result.iterationCount(), () -> controllerDesigner.apply(result).policy());
  }

  private Policy designController(Policy policy) {
    return controllerDesigner.apply(new Learned(policy, 0, null, "")).policy();
  }
}
