package org.ctrlbench.fvi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.Map;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.store.ModelFile;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Compares the pretrained networks with the published budgets and costs.
class PretrainedModelsCostTest {
  @ParameterizedTest
  @CsvSource({
    "pendulum-cfvi, 1280000, 57600000, 9.02, 1.03",
    "pendulum-rfvi, 640000, 28800000, 15.17, 1.03",
    "sos-cfvi, 640000, 28800000, 0.600, 1.03",
    "sos-rfvi, 640000, 28800000, 0.600, 1.03",
    "hsv-cfvi, 2560000, 197120000, 40.98, 1.15",
    "hsv-rfvi, 2560000, 197120000, 43.16, 1.15"
  })
  void loadsByNameAndReproducesRecordedCost(
      String name, long episodeCount, long sampleCount, double publishedCost, double maxCostRatio) {
    Model model = ModelFile.load(Path.of(name));
    assertEquals(episodeCount, model.record().counts().episodeCount());
    assertEquals(sampleCount, model.record().counts().sampleCount());
    double cost = new Trainer(model.task()).evaluator(Map.of(), 2).score(model.policy()).meanCost();
    assertEquals(model.record().meanCost(), cost, 1e-4 * cost);
    assertTrue(cost <= maxCostRatio * publishedCost, "cost " + cost);
  }
}
