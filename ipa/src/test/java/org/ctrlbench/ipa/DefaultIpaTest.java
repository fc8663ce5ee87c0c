package org.ctrlbench.ipa;

import static org.ctrlbench.ipa.IpaPaperFixtures.assertClose;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.lqr.Lqr;
import org.ctrlbench.models.method.Knowledge;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Run;
import org.ctrlbench.models.run.RunRecord;
import org.ctrlbench.models.run.Trainer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DefaultIpaTest {
  private static final Request IPA = Request.of("ipa");

  @ParameterizedTest
  @ValueSource(longs = {0, 1, 2, 3, 4})
  void compensatesHsvLiftErrorFromOneEpisode(long seed) {
    RunRecord record =
        new Trainer(Tasks.load("hsv")).train(IPA.withActual("nu", 0.75).withSeed(seed)).record();
    assertEquals(Status.OK, record.status());
    assertEquals(1, record.counts().episodeCount());
    assertEquals(Knowledge.MODEL, record.knowledge());
    assertTrue(record.meanCost() <= 40.5, "cost " + record.meanCost());
  }

  @ParameterizedTest
  @CsvSource({
    "narrow-pendulum, length, 0.75",
    "wide-pendulum, length, 0.75",
    "sos-unit, nu, 1.25",
    "vrabie, nu, 1.25",
    "narrow-cart-pendulum, mc, 1.3",
    "wide-cart-pendulum, mc, 1.3",
    "cubic, a, 0.75",
    "jet, nu, 0.75",
    "robot, nu, 1.25"
  })
  void matchesLqrWithoutModelErrorAndImprovesOnItWithError(
      String name, String parameter, double value) {
    var trainer = new Trainer(loadTask(name));
    double nominalLqrCost = trainer.train(Request.of("lqr")).record().meanCost();
    double mismatchedLqrCost =
        trainer.train(Request.of("lqr").withActual(parameter, value)).record().meanCost();
    for (long seed = 0; seed < 3; seed++) {
      assertTrue(trainer.train(IPA.withSeed(seed)).record().meanCost() <= 1.01 * nominalLqrCost);
      assertTrue(
          trainer.train(IPA.withSeed(seed).withActual(parameter, value)).record().meanCost()
              < mismatchedLqrCost);
    }
  }

  @Test
  void recoversRiccatiGainOfStiffDieselEngine() {
    Task diesel = loadTask("diesel");
    double[][] expected =
        Lqr.solveCentralized(diesel.createActualModel(Map.of("nu", 0.7)).linearize(), diesel.cost())
            .K();
    assertClose(
        expected, new Trainer(diesel).train(IPA.withActual("nu", 0.7)).record().gain(), 1e-3, "K");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void recoversRiccatiGainOfRandomLinearPlants(boolean calibrate) {
    var random = new SplittableRandom(8);
    for (int trial = 0; trial < 40; trial++) {
      int n = 1 + trial % 8;
      int m = 1 + random.nextInt(Math.min(n, 3));
      Task task = createRandomLinearTask(n, m, random);
      String perturbedParameter = trial % 2 == 0 ? "a" : "b";
      double[][] expected =
          Lqr.solveCentralized(
                  task.createActualModel(Map.of(perturbedParameter, 0.2)).linearize(), task.cost())
              .K();
      RunRecord record =
          new Trainer(task)
              .train(IPA.withActual(perturbedParameter, 0.2).withSetting("calibrate=" + calibrate))
              .record();
      // The episode may diverge only if nominal LQR does not stabilize the actual plant.
      var trainer = new Trainer(task);
      boolean isInitialGainStabilizing =
          trainer
                  .evaluator(Map.of(perturbedParameter, 0.2), 1)
                  .computeSpectralAbscissa(trainer.getProblem().createLqrPolicy())
              < 0;
      if (isInitialGainStabilizing || record.status() != Status.DIVERGED) {
        assertEquals(Status.OK, record.status(), trial + ": " + record.message());
        assertClose(expected, record.gain(), 1e-3, "trial " + trial);
      }
    }
  }

  @Test
  void learnsFromEnvironmentWithUnparameterizedError() {
    String template = Tasks.getTemplate();
    Task actualTask =
        Tasks.parseTask(
            "actual",
            template.replace("+ torque)", "- 0.3 * omega + 0.8 * torque + 0.4)")
                + "[equilibrium]\n");
    var run =
        new Trainer(Tasks.parseTask("model", template))
            .train(
                IPA.withSetting("stages=[0.03]"), actualTask.createEnvironment(Scenario.NOMINAL));
    assertClose(new Trainer(actualTask).getProblem().lqr().K(), run.record().gain(), 1e-2, "K");
    assertEquals(-0.5, run.model().orElseThrow().policy().frame().getTrim().u()[0], 1e-3);
  }

  @Test
  void reportsInsufficientExcitationWithoutProbe() {
    Run run =
        new Trainer(Tasks.load("pendulum"))
            .train(IPA.withActual("nu", 0.75).withSetting("held_probe=0"));
    assertEquals(Status.INSUFFICIENT_DATA, run.record().status());
    assertEquals(IpaError.INSUFFICIENT_EXCITATION, run.failure().orElseThrow().getCode());
    assertEquals(0, run.failure().orElseThrow().getField("inputRank"));
  }

  @Test
  void sizesProbeByUnwrappedAngleResponse() {
    var trainer =
        new Trainer(
            Tasks.parseTask(
                "wheel",
                """
                states.theta = { range = "pi", angle = true }
                inputs.u = {}
                dynamics.theta = "u"
                cost = { Q = 1, R = 1e4 }
                """));
    // Under K = 0.01 a step of 1 moves the angle by 100 rad, and the probe may reach 0.8 π.
    assertEquals(
        0.8 * Math.PI / 100, trainer.trial(IPA).settings().at("/held_probe/0").asDouble(), 1e-4);
  }

  private static Task loadTask(String name) {
    return Tasks.BUILT_IN.contains(name)
        ? Tasks.load(name)
        : Tasks.readTask(Path.of(System.getProperty("ctrlbench.root"), "suite", name + ".toml"));
  }

  /// Returns a task whose A is affine in the parameter `a`, and whose B is affine in `b`.
  private static Task createRandomLinearTask(int n, int m, SplittableRandom random) {
    return Tasks.parseTask(
        "random",
        """
        parameters = { a = 0, b = 0 }
        states = %s
        inputs = %s
        dynamics = { A = %s, B = %s }
        cost = { Q = %s, R = %s }
        """
            .formatted(
                formatTable("x", n, "{ range = 1 }"),
                formatTable("u", m, "{}"),
                formatRandomMatrix(n, n, "a", random),
                formatRandomMatrix(n, m, "b", random),
                formatTable("x", n, "1"),
                formatTable("u", m, "1")));
  }

  private static String formatTable(String keyPrefix, int keyCount, String value) {
    return IntStream.range(0, keyCount)
        .mapToObj(i -> keyPrefix + i + " = " + value)
        .collect(Collectors.joining(", ", "{ ", " }"));
  }

  private static String formatRandomMatrix(
      int rowCount, int columnCount, String parameter, SplittableRandom random) {
    Supplier<String> entry =
        () ->
            "'%s + %s * %s'"
                .formatted(random.nextDouble(-1, 1), random.nextDouble(-1, 1), parameter);
    return formatArray(rowCount, () -> formatArray(columnCount, entry));
  }

  private static String formatArray(int length, Supplier<String> element) {
    return Stream.generate(element).limit(length).collect(Collectors.joining(", ", "[", "]"));
  }
}
