package org.ctrlbench.fvi.backend.cpu.kernel;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.fvi.ChildJvm;
import org.ctrlbench.fvi.SmallRequests;
import org.ctrlbench.models.run.RunRecord;
import org.ctrlbench.models.run.Trainer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KernelLoaderTest {
  private static final String EXPORT_OPTION =
      "--add-exports=java.base/jdk.internal.module=ALL-UNNAMED";

  /// Prints the back end and the message of a short run.
  public static void main(String[] args) {
    RunRecord record = trainBriefly();
    System.out.println(record.platform().backend());
    System.out.println(record.message());
  }

  @Test
  void recordsVectorKernelsWithoutWarningUnderLauncherOptions() {
    RunRecord record = trainBriefly();
    assertEquals("cpu-vector", record.platform().backend());
    assertEquals("", record.message());
  }

  @ParameterizedTest
  @CsvSource({"-Xshare:auto, " + EXPORT_OPTION, "-XX:TieredStopAtLevel=1, -XX:TieredStopAtLevel=1"})
  void recordsScalarFallbackAndNamesResponsibleOption(String jvmOption, String expectedOption)
      throws Exception {
    List<String> lines = ChildJvm.runMain(getClass(), List.of(jvmOption), _ -> true);
    assertEquals(2, lines.size(), lines.toString());
    assertEquals("cpu-scalar", lines.getFirst());
    assertTrue(lines.getLast().contains(expectedOption), lines.getLast());
  }

  private static RunRecord trainBriefly() {
    return new Trainer(Tasks.load("sos"))
        .train(SmallRequests.createRequest("cfvi", "iterations=1 fit.rate=1e-6"))
        .record();
  }
}
