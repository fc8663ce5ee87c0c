package org.ctrlbench.export;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.envs.toml.TomlSource;
import org.ctrlbench.export.SourceExporter.TargetLanguage;
import org.ctrlbench.models.logged.LogSettings;
import org.ctrlbench.models.method.ProgressListener;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.run.AnalyzedLogs;
import org.ctrlbench.models.run.LogTrainer;
import org.ctrlbench.models.run.PlantSpec;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Run;
import org.ctrlbench.models.run.Trainer;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Trains on the encoder log of a rig that `rig/rig.c` simulates, and runs the exported C on that
/// rig. Each reference cost is that of a Kalman filter, a delay predictor and discrete LQR, which
/// SciPy designed with the true parameters, at the best of three levels of process noise.
class RigExportTest {
  private static final double TOLERANCE = 0.05;

  @TempDir Path directory;

  @ParameterizedTest
  @CsvSource({"servo, 4.0232"})
  void matchesReferenceAndPredictedCost(String rigName, double referenceCost) throws Exception {
    var toolchain = new Toolchain(TargetLanguage.C, directory);
    Files.writeString(directory.resolve("rig.c"), readResource("rig.c"));
    Files.writeString(directory.resolve("plant.h"), readResource(rigName + ".h"));
    Path log = Files.writeString(directory.resolve("log.txt"), toolchain.compileAndRunC("rig.c"));
    var trainer =
        new LogTrainer(
            new Trainer(Tasks.parseTask(rigName, readResource(rigName + ".toml"))),
            LogSettings.DEFAULT);
    AnalyzedLogs logs = trainer.analyzeLogs(PlantSpec.NOMINAL, List.of(log));
    for (String method : List.of("ipa", "lqr-id")) {
      Run run = trainer.train(Request.of(method), logs, ProgressListener.SILENT);
      assertEquals(Status.OK, run.record().status(), run.record().message());
      Files.writeString(
          directory.resolve("control.c"),
          SourceExporter.exportController(run.model().orElseThrow(), TargetLanguage.C, "control"));
      double cost = Double.parseDouble(toolchain.compileAndRunC("-DSCORE rig.c control.c"));
      assertTrue(cost <= (1 + TOLERANCE) * referenceCost, method + " costs " + cost);
      assertEquals(cost, run.record().meanCost(), TOLERANCE * cost, method);
    }
  }

  @ParameterizedTest
  @EnabledIfSystemProperty(named = "long", matches = "true")
  @CsvSource({
    "pendulum-500hz, 1.1266",
    "pendulum-100hz, 1.6626",
    "cart-pole, 0.92355",
    "flexible-joint, 1.3678"
  })
  void matchesCostsOnFurtherRigs(String rigName, double referenceCost) throws Exception {
    matchesReferenceAndPredictedCost(rigName, referenceCost);
  }

  private static String readResource(String name) {
    return TomlSource.readResource(RigExportTest.class, "rig/" + name).text();
  }
}
