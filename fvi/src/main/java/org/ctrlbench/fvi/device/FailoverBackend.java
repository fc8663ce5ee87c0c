package org.ctrlbench.fvi.device;

import java.util.Optional;
import org.ctrlbench.fvi.backend.FviBackend;
import org.ctrlbench.fvi.backend.FviSession;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.problem.SymbolicClosedLoop;

/// A back end whose sessions move to `fallback` if the device of `primary` fails.
record FailoverBackend(FviBackend primary, FviBackend fallback) implements FviBackend {
  @Override
  public String getName() {
    return primary.getName();
  }

  @Override
  public Optional<String> getWarning() {
    return primary.getWarning();
  }

  @Override
  public FviSession openSession(
      SymbolicClosedLoop loop, EnsembleWeights initialWeights, int threadCount) {
    return new FailoverSession(this, loop, initialWeights, threadCount);
  }
}
