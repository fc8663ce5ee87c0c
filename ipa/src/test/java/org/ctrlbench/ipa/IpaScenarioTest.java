package org.ctrlbench.ipa;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.sim.PlantUsage;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.ProgressListener;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Run;
import org.ctrlbench.models.run.RunRecord;
import org.ctrlbench.models.run.Trainer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// IPA under scenarios and budgets.
class IpaScenarioTest {
  private static final String DOUBLE_INTEGRATOR =
      """
      parameters.b = 1
      states.x.range = 1
      states.v.range = 1
      inputs.u = {}
      dynamics.x = "v"
      dynamics.v = "b * u"
      cost = { Q = [1, 1], R = 1 }
      """;
  private static final Trainer TRAINER = new Trainer(Tasks.parseTask("mass", DOUBLE_INTEGRATOR));
  private static final Request IPA = Request.of("ipa").withActual("b", 2).withThreadCount(1);
  private static final ScenarioSpec NOISE = ScenarioSpec.parse("measurement_noise=0.005");

  /// Returns the mean cost of the run's policy on the actual plant, without the scenario.
  private static double computeIdealCost(Run run) {
    return TRAINER.evaluator(IPA.actual(), 1).score(run.model().orElseThrow().policy()).meanCost();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "sample_time=0.05",
        "input_delay=0.12",
        "measurement_delay=0.07",
        "actuator_time_constant=0.05",
        "input_gain=0.7",
        "measurement_noise=0.005",
        "input_noise=0.01",
        "quantization={x=0.003}",
        "measured=['x']",
        "reset=starts"
      })
  void learnsFromOneEpisodeUnderEachScenarioKey(String key) {
    RunRecord record = TRAINER.train(IPA.withScenario(ScenarioSpec.parse(key))).record();
    assertEquals(Status.OK, record.status(), record.message());
    assertEquals(1, record.counts().plant().episodes());
  }

  @ParameterizedTest
  @ValueSource(longs = {0, 1, 2})
  void costsWithinOnePercentOfNoiseFreeRunUnderNoise(long seed) {
    Run noisy = TRAINER.train(IPA.withScenario(NOISE).withSeed(seed));
    assertEquals(
        1, computeIdealCost(noisy) / TRAINER.train(IPA.withSeed(seed)).record().meanCost(), 0.01);
  }

  @ParameterizedTest
  @CsvSource({
    "seconds, 3, false",
    "measurements, 300, false",
    "seconds, 15, true",
    "seconds, 100, true",
    "measurements, 400, true"
  })
  void fitsEpisodeToBudget(String key, double limit, boolean isNoisy) {
    Request request = IPA.withBudget(Budget.UNLIMITED.with(key, limit));
    Run run = TRAINER.train(isNoisy ? request.withScenario(NOISE) : request);
    RunRecord record = run.record();
    assertEquals(Status.OK, record.status(), record.message());
    PlantUsage usage = record.counts().plant();
    assertEquals(
        limit,
        key.equals("seconds") ? usage.seconds() : (double) usage.measurements(),
        0.01 * limit);
    assertEquals(1, computeIdealCost(run) / TRAINER.train(IPA).record().meanCost(), 0.01);
  }

  /// The pulse falls in the first stage, whose probe is 20 times smaller.
  @Test
  void isNotMisledByDisturbanceInContinuousTime() {
    ScenarioSpec pulse =
        ScenarioSpec.parse(
            "disturbances=[{input='u',shape='pulse',amplitude=0.5,start=1,duration=0.2}]");
    Run run = TRAINER.train(IPA.withScenario(pulse));
    assertEquals(1, computeIdealCost(run) / TRAINER.train(IPA).record().meanCost(), 1e-3);
  }

  @Test
  void ignoresBudgetThatCoversItsEpisode() {
    Budget ample = Budget.fromMap(Map.of("episodes", 1, "seconds", 1000, "measurements", 100_000));
    assertEquals(
        TRAINER.train(IPA).record().meanCost(),
        TRAINER.train(IPA.withBudget(ample)).record().meanCost());
  }

  @ParameterizedTest
  @CsvSource({"episodes, 0", "seconds, 0", "seconds, 0.3", "measurements, 4"})
  void reportsInsufficientDataForTinyBudget(String key, double limit) {
    Request request = IPA.withBudget(Budget.UNLIMITED.with(key, limit));
    assertEquals(
        Status.INSUFFICIENT_DATA, TRAINER.train(request.withScenario(NOISE)).record().status());
  }

  @Test
  void leavesTrimUnderResetRuleIfProbeHasNoEffectThere() {
    Request request =
        Request.of("ipa").withActual("nu", 1.25).withScenario(ScenarioSpec.parse("reset=starts"));
    var trainer = new Trainer(Tasks.load("vrabie"));
    assertTrue(
        trainer.train(request).record().meanCost()
            < 0.5 * trainer.evaluator(request.actual(), 1).scoreNominalLqr().meanCost());
  }

  @Test
  void refusesPublishedFormOnPlantWithFurtherStates(@TempDir Path directory) throws IOException {
    Path plant =
        Files.writeString(
            directory.resolve("plant.toml"),
            DOUBLE_INTEGRATOR
                .replace("inputs.u", "states.f.range = 3\ninputs.u")
                .replace("\"b * u\"", "\"b * f\"\ndynamics.f = \"30 * (u - f)\"")
                .replace("[1, 1]", "[1, 1, 0]"));
    Request request = IPA.withScenario(ScenarioSpec.parse("plant=" + plant));
    assertEquals(Status.OK, TRAINER.train(request).record().status());
    var outcome =
        TRAINER
            .trial(request.withSetting("form=published"))
            .learn(ProgressListener.SILENT)
            .outcome();
    assertEquals(
        IpaError.ACTUAL_PLANT_HAS_FURTHER_STATES,
        assertThrows(LearningFailure.class, outcome::getLearnedOrThrow).getCode());
  }
}
