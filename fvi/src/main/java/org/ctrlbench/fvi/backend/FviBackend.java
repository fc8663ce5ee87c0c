package org.ctrlbench.fvi.backend;

import java.util.Optional;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.problem.SymbolicClosedLoop;

/// A device that runs the rollouts and the regression of fitted value iteration.

public interface FviBackend {
  /// Returns the name for the run record. Back ends with different names may round differently.
  String getName();

  /// Returns a message for the user if the back end runs in a degraded mode.
  Optional<String> getWarning();

  /// Opens a session for one training run.
  ///
  /// @param threadCount the maximum number of host threads; results do not depend on it
  FviSession openSession(SymbolicClosedLoop loop, EnsembleWeights initialWeights, int threadCount);
}
