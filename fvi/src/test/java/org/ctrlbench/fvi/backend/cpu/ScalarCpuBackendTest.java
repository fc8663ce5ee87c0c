package org.ctrlbench.fvi.backend.cpu;

import org.ctrlbench.fvi.backend.FviBackend;
import org.ctrlbench.fvi.backend.FviBackendContract;
import org.ctrlbench.fvi.backend.cpu.kernel.ScalarKernels;

class ScalarCpuBackendTest extends FviBackendContract {
  @Override
  protected FviBackend createBackend() {
    return new CpuBackend(new ScalarKernels());
  }
}
