package org.ctrlbench.fvi.backend.cpu;

import java.util.Optional;
import org.ctrlbench.fvi.backend.FviBackend;
import org.ctrlbench.fvi.backend.FviSession;
import org.ctrlbench.fvi.backend.cpu.kernel.FloatKernels;
import org.ctrlbench.fvi.backend.cpu.kernel.KernelLoader;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.problem.SymbolicClosedLoop;

/// Runs fitted value iteration on the host's threads.

public final class CpuBackend implements FviBackend {
  private final FloatKernels kernels;
  private final Optional<String> warning;

  /// Uses the fastest kernels that this JVM can run.
  public CpuBackend() {
    kernels = KernelLoader.getKernels();
    warning = KernelLoader.getFallbackWarning();
  }

  CpuBackend(FloatKernels kernels) {
    this.kernels = kernels;
    warning = Optional.empty();
  }

  /// Returns `cpu-vector` or `cpu-scalar`.
  @Override
  public String getName() {
    return "cpu-" + kernels.getName();
  }

  @Override
  public Optional<String> getWarning() {
    return warning;
  }

  @Override
  public FviSession openSession(
      SymbolicClosedLoop loop, EnsembleWeights initialWeights, int threadCount) {
    return new CpuSession(kernels, loop, initialWeights, threadCount);
  }
}
