package org.ctrlbench.envs.task;

import static org.ctrlbench.envs.task.SpringTask.TEXT;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorCode;
import org.ctrlbench.envs.cost.Cost;
import org.ctrlbench.envs.cost.CostError;
import org.ctrlbench.envs.cost.CostExpressions;
import org.ctrlbench.envs.cost.CostWeightValidator;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CostAndConstraintsTest {
  @Test
  void chargesCrossTermNumericallyAndSymbolically() {
    Cost cost = SpringTask.parseText(TEXT + "N = [0.5, -0.25]").cost();
    assertArrayEquals(new double[][] {{0.5}, {-0.25}}, cost.N());
    // 1 + 0.5 · 16 + 9 + 2 · (0.5 − 1) · 3
    assertEquals(15, cost.rate(new double[] {1, 4}, new double[] {3}));
    List<Expr> xi = List.of(ExprFactory.ONE, ExprFactory.createConstant(4));
    List<Expr> three = List.of(ExprFactory.createConstant(3));
    assertTrue(ExprFactory.isConstant(CostExpressions.createCostRate(cost, xi, three), 15));
    // v = −(w / 2 + Nᵀξ) = −(1.5 − 0.5)
    double[] w = {3};
    double[] v = new double[1];
    cost.computeGreedyInput(new double[] {1, 4}, w, v);
    assertEquals(-1, v[0]);
    assertEquals(3, w[0]);
    assertTrue(
        ExprFactory.isConstant(CostExpressions.createGreedyInput(cost, xi, three).getFirst(), -1));
  }

  @Test
  void rejectsCrossTermWithLogCosCost() {
    assertErrorCode(
        TaskError.LOG_COS_WITH_CROSS_TERM,
        TEXT.replace("u = {}", "u = { limit = 1 }") + "input = 'log-cos'\nN = [0.1, 0]");
  }

  /// The cost of the output c₀x + c₁v + c₂u has rank one, so rounding makes it indefinite.
  @ParameterizedTest
  @ValueSource(strings = {"%.4f", "%.6g", "%.2e"})
  void acceptsRoundedOutputCost(String format) {
    var random = new SplittableRandom(1);
    for (int trial = 0; trial < 30; trial++) {
      double[] c = {random.nextGaussian(), 0.02 * random.nextGaussian(), random.nextDouble(1, 5)};
      String weights =
          String.format(
              Locale.ROOT,
              "Q = [[@, @], [@, @]]\nR = @\nN = [@, @]".replace("@", format),
              c[0] * c[0],
              c[0] * c[1],
              c[0] * c[1],
              c[1] * c[1],
              c[2] * c[2],
              c[0] * c[2],
              c[1] * c[2]);
      Cost cost = SpringTask.parseText(TEXT.replace("Q = [1, 0.5]\nR = [1]", weights)).cost();
      CostWeightValidator.requireSemidefinite(
          "W", CostWeightValidator.createJointWeight(cost.Q(), cost.R(), cost.N()));
      double expectedRate = Math.pow(c[0] + c[1] + c[2], 2);
      double maxError = 0.02 * Math.pow(Math.abs(c[0]) + c[2], 2);
      assertEquals(expectedRate, cost.rate(new double[] {1, 1}, new double[] {1}), maxError);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "[[1, 1.001], [1.001, 1]]",
        "[[1, 0.667], [0.667, 0.441]]",
        "[[4900.0, 21.0], [21.0, 0.0800]]",
        "[[1e6, 1], [1, 0]]",
        "[1e6, -0.001]",
        "[1, -1.00e-9]"
      })
  void rejectsIndefinitenessBeyondPrintedDigits(String Q) {
    assertErrorCode(CostError.NOT_SEMIDEFINITE, TEXT.replace("[1, 0.5]", Q));
  }

  @Test
  void evaluatesConstraintsInPhysicalVariablesWithWrappedAngles() {
    String text =
        TEXT.replace("[-1, 1]", "1, angle = true").replace("-4 * x", "sin(x)")
            + """
            [equilibrium]
            x = "pi"
            [constraints]
            tilt = "x - 4"
            power = "u * v + spring - mass"
            """;
    Constraints constraints = SpringTask.parseText(text).constraints();
    assertEquals(List.of("tilt", "power"), constraints.getNames());
    double[] values = new double[constraints.size()];
    constraints.evaluate(new double[] {5 - 4 * Math.PI, 2}, new double[] {3}, values);
    assertArrayEquals(new double[] {1, 4 + Math.sin(5)}, values, 1e-12);
    assertTrue(SpringTask.parseText(TEXT + "[constraints]").constraints().isEmpty());
  }

  @Test
  void recognizesModelFileByContent(@TempDir Path directory) throws IOException {
    Path file = directory.resolve("model.toml");
    try (var zip = new ZipOutputStream(Files.newOutputStream(file))) {
      zip.putNextEntry(new ZipEntry("manifest.json"));
      zip.putNextEntry(new ZipEntry("task.toml"));
    }
    var error = assertThrows(BadInputException.class, () -> Tasks.load(file.toString()));
    assertEquals(TaskError.MODEL_FILE_AS_TASK, error.getCode());
  }

  private static void assertErrorCode(ErrorCode expected, String text) {
    var error = assertThrows(BadInputException.class, () -> SpringTask.parseText(text));
    assertEquals(expected, error.getCode(), error.getMessage());
  }
}
