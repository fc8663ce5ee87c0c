package org.ctrlbench.fvi.backend.opencl;

import org.ctrlbench.fvi.backend.FviBackend;
import org.ctrlbench.fvi.backend.FviBackendContract;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

class OpenClBackendTest extends FviBackendContract {
  @Override
  protected FviBackend createBackend() {
    return new OpenClBackend(TestDevices.requireDevice());
  }

  /// Each task compiles a program, which takes PoCL half a second. Without `-Dlong`, the generated
  /// code is compared with the CPU back end, which runs this test.
  @Override
  @ParameterizedTest
  @FieldSource("PARITY_TASKS")
  @EnabledIfSystemProperty(named = "long", matches = "true")
  protected void matchesEvaluatorCostForSamePolicy(String taskName) {
    super.matchesEvaluatorCostForSamePolicy(taskName);
  }
}
