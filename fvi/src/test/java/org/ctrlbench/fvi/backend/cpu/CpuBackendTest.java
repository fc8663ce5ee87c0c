package org.ctrlbench.fvi.backend.cpu;

import org.ctrlbench.fvi.backend.FviBackend;
import org.ctrlbench.fvi.backend.FviBackendContract;

class CpuBackendTest extends FviBackendContract {
  @Override
  protected FviBackend createBackend() {
    return new CpuBackend();
  }
}
