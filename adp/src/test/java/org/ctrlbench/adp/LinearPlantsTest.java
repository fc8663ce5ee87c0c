package org.ctrlbench.adp;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Trainer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// On a linear plant, every method must find the actual plant's Riccati gain.
class LinearPlantsTest {
  private static final int RANDOM_PLANT_COUNT = 12;

  @AdpMethodTest
  void recoversGainOfRandomPlantsWithErrorInAOrB(String method) {
    for (int seed = 0; seed < RANDOM_PLANT_COUNT; seed++) {
      Trainer trainer = AdpTestTasks.createTrainer(generateRandomTask(new SplittableRandom(seed)));
      for (String parameter : List.of("errorA", "errorB")) {
        double error =
            AdpTestTasks.computeGainError(trainer, Request.of(method).withActual(parameter, 0.3));
        assertEquals(0, error, 1e-3, "seed %d, %s".formatted(seed, parameter));
      }
    }
  }

  @AdpMethodTest
  void recoversGainOfStiffDieselEngine(String method) {
    Trainer trainer = AdpTestTasks.loadSuiteTrainer("diesel");
    assertEquals(
        0, AdpTestTasks.computeGainError(trainer, Request.of(method).withActual("nu", 0.7)), 1e-3);
  }

  @AdpMethodTest
  void recoversGainFromUnstableInitialPolicy(String method) {
    Trainer trainer =
        AdpTestTasks.createTrainer(
            """
            parameters.a = 1.0
            states.x.range = 1
            inputs.u = {}
            dynamics.x = "a * x + u"
            cost = { Q = 1, R = 1 }
            """);
    // Nominal LQR has K = 1 + √2, which does not stabilize a = 4. The optimum is a + √(a² + 1).
    double[][] gain =
        AdpTestTasks.trainModel(trainer, Request.of(method).withActual("a", 4)).record().gain();
    assertEquals(4 + Math.sqrt(17), gain[0][0], 1e-5);
  }

  @ParameterizedTest
  @ValueSource(strings = {"radp", "ctvi"})
  void recoversGainWithPaperPresetAndNondiagonalR(String method) {
    Trainer trainer =
        AdpTestTasks.createTrainer(
            """
            states = { x1.range = 1, x2.range = 1, x3.range = 1 }
            inputs = { u1 = {}, u2 = {} }
            dynamics.A = [[-1, 2, 0], [0, -0.5, 1], [-1, 0, -2]]
            dynamics.B = [[1, 0], [0, 0.5], [1, 1]]
            cost = { Q = [1, 2, 3], R = [[2, 0.7], [0.7, 1]] }
            [paper.%s]
            first.detune = 10
            data = { seconds = 10, intervals = 50, probe = ["ms(1)", "sin(3 * t) + cos(1.3 * t)"] }
            """
                .formatted(method));
    assertEquals(
        0,
        AdpTestTasks.computeGainError(trainer, Request.of(method).withPreset(Preset.PAPER)),
        1e-7);
  }

  /// Returns a dense linear plant whose parameters add a random matrix to A or to B.
  private static String generateRandomTask(SplittableRandom random) {
    int n = random.nextInt(1, 6);
    int m = random.nextInt(1, Math.min(n, 3) + 1);
    var text = new StringBuilder("parameters = { errorA = 0.0, errorB = 0.0 }\n");
    for (int i = 0; i < n; i++) {
      var terms = new ArrayList<String>();
      for (int k = 0; k < n + m; k++) {
        String template = k < n ? "(%s + errorA * %s) * x" + k : "(%s + errorB * %s) * u" + (k - n);
        terms.add(template.formatted(random.nextGaussian(), random.nextGaussian()));
      }
      text.append("states.x%s.range = %s\n".formatted(i, Math.exp(random.nextGaussian())));
      text.append("dynamics.x%s = \"%s\"\n".formatted(i, String.join(" + ", terms)));
    }
    IntStream.range(0, m).forEach(j -> text.append("inputs.u%s = {}\n".formatted(j)));
    return text
        + "cost = { Q = %s, R = %s }\n"
            .formatted(generateWeights(n, random), generateWeights(m, random));
  }

  private static String generateWeights(int count, SplittableRandom random) {
    return Arrays.toString(random.doubles(count, 0.2, 5).toArray());
  }
}
