package org.ctrlbench.adp;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Trainer;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Compares the default preset with optima that were computed independently.
class DefaultCostsTest {
  /// The optimal costs of `cart-pendulum`, from an independent solution of Pontryagin's
  /// boundary-value problem.
  private static final double[] CART_OPTIMAL_COSTS = {13.16414, 34.43944, 3.019421, 8.563008};

  /// The arguments are the range of theta, the input's table, and further keys of the cost.
  private static final String PENDULUM =
      """
      [parameters]
      bias = 0.0
      [states]
      theta = { range = %s }
      omega = { range = 3 }
      [inputs]
      u = { %s }
      [dynamics]
      theta = "omega"
      omega = "5 * sin(theta) + 3 * (u + bias)"
      [cost]
      Q = [1, 0.1]
      R = 0.5
      %s
      """;

  @AdpMethodTest
  void reachesOptimumOnSecondOrderPlant(String method) {
    for (String setting : List.of("first.detune=1", "first.detune=10")) {
      Model model =
          AdpTestTasks.trainModel(
              ReviewPaperFixtures.VRABIE, Request.of(method).withSetting(setting));
      assertEquals(
          1, ReviewPaperFixtures.computeMeanAndMaxCostRatio(model.policy())[0], 1e-3, setting);
    }
  }

  @AdpMethodTest
  void reachesOptimumOnCartWithinEpisodeBudget(String method) {
    for (String setting : List.of("first.detune=1", "first.detune=10")) {
      Model model =
          AdpTestTasks.trainModel(
              ReviewPaperFixtures.CART, Request.of(method).withSetting(setting));
      double[] costs = ReviewPaperFixtures.computeCosts(ReviewPaperFixtures.CART, model.policy());
      for (int k = 0; k < costs.length; k++) {
        assertEquals(1, costs[k] / CART_OPTIMAL_COSTS[k], 1e-3, setting);
      }
      assertTrue(model.record().counts().episodeCount() <= 300, setting);
    }
  }

  @AdpMethodTest
  void reachesClosedFormOptimumOfCubicPlantWithModelError(String method) {
    Trainer trainer = AdpTestTasks.loadSuiteTrainer("cubic");
    assertEquals(
        1,
        AdpTestTasks.computeCostOverOptimum(trainer, Request.of(method).withActual("a", 0.75)),
        1e-3);
  }

  @AdpMethodTest
  void estimatesTrimWithInputBias(String method) {
    Trainer trainer = AdpTestTasks.createTrainer(PENDULUM.formatted("1", "", ""));
    Request request = Request.of(method).withActual("bias", 0.8);
    assertEquals(
        -0.8, AdpTestTasks.trainModel(trainer, request).policy().control(new double[2])[0], 1e-6);
    assertEquals(1, AdpTestTasks.computeCostOverBestKnown(trainer, request), 2e-3);
  }

  @AdpMethodTest
  @EnabledIfSystemProperty(named = "long", matches = "true")
  void estimatesHsvTrimWithLiftError(String method) {
    Request request = Request.of(method).withActual("nu", 0.75);
    Trim trim =
        AdpTestTasks.trainModel(new Trainer(Tasks.load("hsv")), request).policy().frame().getTrim();
    // The trim that Wallace and Si (ICLR 2025) saved, which is accurate to 4e-6.
    assertEquals(0.040945, trim.x()[3], 1e-5);
    assertArrayEquals(new double[] {0.195465, -0.008576}, trim.u(), 1e-5);
  }

  @AdpMethodTest
  void respectsInputLimitUnderEitherInputCost(String method) {
    for (String inputCost : List.of("", "input = \"log-cos\"")) {
      Trainer trainer =
          AdpTestTasks.createTrainer(PENDULUM.formatted("0.6", "limit = [-3.5, 3.5]", inputCost));
      assertEquals(
          1, AdpTestTasks.computeCostOverBestKnown(trainer, Request.of(method)), 0.01, inputCost);
      Policy policy = AdpTestTasks.trainModel(trainer, Request.of(method)).policy();
      double cornerInput = policy.control(new double[] {0.6, 3})[0];
      assertTrue(cornerInput >= -3.5 && cornerInput < -2.5, "u = " + cornerInput);
    }
  }

  @AdpMethodTest
  @EnabledIfSystemProperty(named = "long", matches = "true")
  void outperformsLqrWithWrappedAngle(String method) {
    Trainer trainer = AdpTestTasks.createTrainer(PENDULUM.formatted("3.14, angle = true", "", ""));
    double lqrCost =
        trainer.evaluator(Map.of(), 2).score(trainer.getProblem().createLqrPolicy()).meanCost();
    assertTrue(
        AdpTestTasks.trainModel(trainer, Request.of(method)).record().meanCost() < 0.9 * lqrCost);
  }

  @ParameterizedTest
  @ValueSource(strings = {"radp", "ctvi"})
  void learnsFromSingleEpisodeWithoutResets(String method) {
    Trainer trainer = ReviewPaperFixtures.CART;
    Request request = Request.of(method).withSetting("data.source=run").withActual("mc", 1.3);
    assertEquals(1, AdpTestTasks.trainModel(trainer, request).record().counts().episodeCount());
    assertEquals(1, AdpTestTasks.computeCostOverBestKnown(trainer, request), 5e-3);
  }
}
