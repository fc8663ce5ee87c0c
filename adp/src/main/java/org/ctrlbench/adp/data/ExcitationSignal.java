package org.ctrlbench.adp.data;

import org.ctrlbench.envs.sim.Controller;
import org.ctrlbench.models.policy.Policy;

/// A signal that is added to the policy's input.
@FunctionalInterface
public interface ExcitationSignal {
  ExcitationSignal NONE = (_, _) -> {};

  /// Adds the signal to the design input `v`.
  ///
  /// @param timeSeconds since the episode started
  void addToInput(double timeSeconds, double[] v);

  /// Returns the controller that adds this signal to `policy`.
  default Controller createController(Policy policy) {
    return (time, y, _, v, _) -> {
      policy.act(y, v);
      addToInput(time, v);
    };
  }
}
