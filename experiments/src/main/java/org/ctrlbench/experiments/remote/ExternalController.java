package org.ctrlbench.experiments.remote;

import java.util.function.Function;
import org.ctrlbench.models.policy.Policy;

/// A controller that CtrlBench did not train, and scores by the same protocol as its own.
public interface ExternalController {
  /// The method name in the records of external controllers.
  String METHOD = "outside";

  /// Returns the controller's label in tables.
  String getName();

  /// Returns text that changes whenever the controller's behavior may. It is part of the trial key.
  String getIdentity();

  /// Applies `action` to the controller's policy, which is valid during that call only.
  ///
  /// @throws LearningFailure if the controller times out, exits or violates its protocol
  <T> T applyToPolicy(Function<Policy, T> action);
}
