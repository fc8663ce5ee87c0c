package org.ctrlbench.fvi;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.RunRecord;
import org.ctrlbench.models.run.Trainer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Compares untuned runs with known optima, the published networks and LQR.
///
/// Each case also requires a minimum improvement on LQR. On the pendulum and the HSV this excludes
/// the untrained network too, whose cost is within 0.2 % of LQR's. On sos that network is already
/// optimal.
class DefaultPresetTest {
  @ParameterizedTest
  @CsvSource({
    "pendulum, cfvi, 9.02, 0.3", // Wallace and Si's network
    "sos, cfvi, 0.600, 0.03" // the optimum
  })
  void matchesReferenceCostAndImprovesOnLqr(
      String task, String method, double referenceCost, double minImprovement) {
    var trainer = new Trainer(Tasks.load(task));
    double cost = trainAndCheckCost(trainer, method, referenceCost);
    double lqrCost = trainer.train(Request.of("lqr")).record().meanCost();
    assertTrue(cost <= (1 - minImprovement) * lqrCost, "cost %s, LQR %s".formatted(cost, lqrCost));
  }

  /// `ManualTest` checks both methods' costs on the HSV in every build.
  @ParameterizedTest
  @CsvSource({
    "cfvi, 30.17", // LQR
    "rfvi, 43.16" // Wallace and Si's network
  })
  @EnabledIfSystemProperty(named = "long", matches = "true")
  void matchesReferenceCostAndImprovesOnLqrOnHsv(String method, double referenceCost) {
    matchesReferenceCostAndImprovesOnLqr("hsv", method, referenceCost, 0.04);
  }

  @Test
  @EnabledIfSystemProperty(named = "long", matches = "true")
  void matchesPublishedSwingUpCostWhereLqrFails() {
    var trainer = new Trainer(Tasks.load("swingup"));
    assertEquals(Status.UNSTABLE, trainer.train(Request.of("lqr")).record().status());
    trainAndCheckCost(trainer, "cfvi", 13.38); // Lutter et al.'s network
  }

  private static double trainAndCheckCost(Trainer trainer, String method, double referenceCost) {
    RunRecord record = trainer.train(Request.of(method).withThreadCount(2)).record();
    assertEquals(Status.OK, record.status(), record.message());
    assertTrue(record.meanCost() <= 1.02 * referenceCost, "cost " + record.meanCost());
    return record.meanCost();
  }
}
