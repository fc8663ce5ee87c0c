package org.ctrlbench.adp.learn;

import java.util.Optional;
import org.ctrlbench.adp.algorithm.PolicyIterate;
import org.ctrlbench.envs.ErrorDetail;

/// The iterate that a loop returns, with any warning about it.
record LoopResult(PolicyIterate iterate, Optional<ErrorDetail> warning) {
  static LoopResult of(PolicyIterate iterate) {
    return new LoopResult(iterate, Optional.empty());
  }

  LoopResult withWarning(ErrorDetail newWarning) {
    return new LoopResult(iterate, Optional.of(newWarning));
  }
}
