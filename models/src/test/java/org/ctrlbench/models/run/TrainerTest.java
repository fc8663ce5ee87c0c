package org.ctrlbench.models.run;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.BiConsumer;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.sim.Accuracy;
import org.ctrlbench.envs.sim.Recording;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.TestTasks;
import org.ctrlbench.models.method.Device;
import org.ctrlbench.models.method.Knowledge;
import org.ctrlbench.models.method.Learned;
import org.ctrlbench.models.method.Learner;
import org.ctrlbench.models.method.LearningContext;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.Method;
import org.ctrlbench.models.method.Methods;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.method.Require;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TrainerTest {
  private static final Trainer TRAINER = new Trainer(TestTasks.createScalarTask("a * x + u", ""));

  public record Settings(int iterations, double gain, Knowledge reads, String warning) {
    public Settings {
      Require.between("iterations", iterations, 1, 1e6);
    }
  }

  /// Runs `action` while learning, and returns the gain and the warning of its settings.
  private record ConstantPolicyMethod(BiConsumer<Problem, LearningContext> action)
      implements Method<Settings> {
    @Override
    public String name() {
      return "constant";
    }

    @Override
    public String summary() {
      return "";
    }

    @Override
    public Class<Settings> settingsType() {
      return Settings.class;
    }

    @Override
    public Settings defaults(Problem problem, Preset preset) {
      return new Settings(1, 2, Knowledge.NOTHING, "");
    }

    @Override
    public Knowledge knowledge(Settings settings) {
      return settings.reads();
    }

    @Override
    public Optional<String> getBackendName(Problem problem, Settings settings, Device device) {
      return Optional.of("scalar");
    }

    @Override
    public Learner prepare(Problem problem, Settings settings) {
      problem.model().linearize();
      return context -> {
        action.accept(problem, context);
        return new Learned(
            new Policy(problem.frame(), new LinearLaw(new double[][] {{settings.gain()}})),
            settings.iterations(),
            null,
            settings.warning());
      };
    }
  }

  private static RunRecord train(Request request, BiConsumer<Problem, LearningContext> action) {
    return TRAINER.train(new ConstantPolicyMethod(action), request).record();
  }

  private static RunRecord train(String setting) {
    return train(Request.of("constant").withSetting(setting), (_, _) -> {});
  }

  @ParameterizedTest
  @CsvSource({"nothing, FAILED, FAILED", "input_gain, OK, FAILED", "model, OK, OK"})
  void restrictsModelAccessToDeclaredKnowledge(
      String reads, Status inputGainStatus, Status driftStatus) {
    Request request = Request.of("constant").withSetting("reads=" + reads);
    assertEquals(
        inputGainStatus, train(request, (problem, _) -> problem.model().getInputGain()).status());
    assertEquals(driftStatus, train(request, (problem, _) -> problem.model().linearize()).status());
    assertEquals(
        Status.FAILED,
        train(request, (_, context) -> context.actualPlant().orElseThrow().linearize()).status());
  }

  @Test
  void countsPlantAndModelUsageSeparately() {
    Counts counts =
        train(
                Request.of("constant").withSetting("reads=model"),
                (problem, context) -> {
                  problem.model().computeDerivative(new double[1], new double[1], new double[1]);
                  problem.model().countRollouts(5, 50);
                  context
                      .environment()
                      .start(new double[1])
                      .advance(
                          (_, _, _, _, _) -> {}, 2, Recording.endpoints(Accuracy.of(1e-6, 1e-9)));
                })
            .counts();
    assertEquals(Counts.DataSource.PLANT, counts.source());
    assertEquals(1, counts.sampleCount());
    assertEquals(2, counts.plant().seconds());
    assertEquals(50, counts.model().samples());
    assertEquals(1, counts.model().evaluations());
    assertEquals(0, counts.model().derivativeEvaluations());
  }

  @Test
  void returnsUnstableModelWithUnstableStatus() {
    Run run =
        TRAINER.train(
            new ConstantPolicyMethod((_, _) -> {}), Request.of("constant").withActual("a", 3));
    assertEquals(Status.UNSTABLE, run.record().status());
    assertTrue(run.model().isPresent());
  }

  @Test
  void recordsBackendOnlyForMethodThatHasOne() {
    assertEquals("scalar", Json.toTree(train("gain=2")).at("/platform/backend").asString());
    RunRecord lqr = TRAINER.train(Request.of("lqr")).record();
    assertFalse(Json.toTree(lqr).required("platform").has("backend"));
  }

  @Test
  void rejectsPaperPresetWithoutPublishedSettings() {
    assertEquals(
        Status.NOT_APPLICABLE,
        train(Request.of("constant").withPreset(Preset.PAPER), (_, _) -> {}).status());
  }

  @Test
  void parsesSettingsInCommonNotations() {
    assertEquals(1e-4, train("gain=1e-4").gain()[0][0]);
    assertEquals(0.5, train(" Gain = .5").gain()[0][0]);
    assertEquals(10_000, train("iterations=1.0e4").counts().iterationCount());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      quoteCharacter = '"',
      value = {
        "iteratons=3; UNKNOWN_NAME; name; iteratons",
        "iteratons=3; UNKNOWN_NAME; hint; Did you mean 'iterations'? Known: gain, iterations, reads, warning.",
        "iterations=2.5; WRONG_SETTING_TYPE; actual; 2.5",
        "iterations=1e30; WRONG_SETTING_TYPE; expected; a whole number",
        "iterations=3000000000; WRONG_SETTING_TYPE; key; iterations",
        "iterations=0; OUT_OF_RANGE; key; iterations",
        "gain=high; WRONG_SETTING_TYPE; expected; a number",
        "reads=all; WRONG_SETTING_TYPE; expected; one of nothing, input_gain, model, actual_plant, unknown",
        "gain; MALFORMED_ASSIGNMENT; assignment; gain"
      })
  void rejectsInvalidSetting(String setting, String code, String fieldName, String fieldValue) {
    var error = assertThrows(BadInputException.class, () -> train(setting));
    assertEquals(code, error.getCode().name());
    assertEquals(fieldValue, error.getField(fieldName));
  }

  @Test
  void recordsNameOfMethodThatRan() {
    assertEquals("lqr", TRAINER.train(Methods.named("lqr"), Request.of("ipa")).record().method());
    assertEquals("lqr", TRAINER.train(Request.of(" LQR ")).record().method());
  }

  @Test
  void keepsWarningWhenModelIsEvaluatedOnOtherPlants() {
    // With u = −2x, the closed loop dx/dt = (a − 2) x is stable for a < 2.
    Request request = Request.of("constant").withSetting("warning=Low rank.").withActual("a", 3);
    Model unstable =
        TRAINER.train(new ConstantPolicyMethod((_, _) -> {}), request).model().orElseThrow();
    Run stable = TRAINER.evaluateModel(unstable, Map.of("a", 0.5), 1);
    assertEquals(Status.OK, stable.record().status());
    assertEquals("Low rank.", stable.record().message());
    assertEquals(Map.of("a", 0.5), stable.record().actual());
    RunRecord unstableAgain =
        TRAINER.evaluateModel(stable.model().orElseThrow(), Map.of("a", 3.0), 1).record();
    assertEquals(Status.UNSTABLE, unstableAgain.status());
    assertEquals(unstable.record().message(), unstableAgain.message());
    assertTrue(unstableAgain.message().endsWith(" Low rank."), unstableAgain.message());
  }

  @Test
  void recordsSuccessesMarginsAndLqrComparison() {
    // On dx/dt = u, the gain k costs (1 + k²) x₀² / 2k, and LQR has k = 1.
    var trainer =
        new Trainer(
            TestTasks.createScalarTask(
                "u", "starts.points = [[1], [2], [4]]\nconstraints.wall = \"x - 3\""));
    Model lqr = trainer.train(Request.of("lqr")).model().orElseThrow();
    assertEquals(Optional.empty(), lqr.record().lqr().formatExcessCost());
    var policy = new Policy(lqr.policy().frame(), new LinearLaw(new double[][] {{2}}));
    RunRecord record =
        trainer.evaluateModel(new Model(lqr.task(), policy, lqr.record()), Map.of(), 1).record();
    assertEquals(Status.OK, record.status());
    assertEquals(List.of(true, true, false), record.successes());
    assertEquals(2.0 / 3, record.successRate());
    assertEquals(1.0 / 3, record.constraintViolationRate());
    assertEquals(5, record.medianCost(), 1e-4);
    assertEquals(90, record.margins().phaseDegrees(), 1e-3);
    assertEquals(1.25, record.lqr().costRatio(), 1e-4);
    assertTrue(record.lqr().isCostlier());
    // The warning about the constraint is not inherited, so it occurs once.
    assertEquals(lqr.record().message(), record.message());

    assertFalse(record.hasLegacyScore());
    assertTrue(
        Json.MAPPER
            .treeToValue(Json.toObjectNode(record).without("success_rate"), RunRecord.class)
            .hasLegacyScore());
  }

  @Test
  void keepsWarningOfRecordWithoutWarningKey() {
    Request request = Request.of("constant").withSetting("warning=Low rank.");
    Model model =
        TRAINER.train(new ConstantPolicyMethod((_, _) -> {}), request).model().orElseThrow();
    RunRecord releaseRecord =
        Json.MAPPER.treeToValue(
            Json.toObjectNode(model.record()).without(List.of("warning", "success_rate")),
            RunRecord.class);
    var releaseModel = new Model(model.task(), model.policy(), releaseRecord);
    assertEquals(
        "Low rank.", TRAINER.evaluateModel(releaseModel, Map.of("a", 0.5), 1).record().message());
  }

  @Test
  void propagatesCancellationWithoutRecordingCrash() {
    var cancellation = new CancellationException();
    assertSame(
        cancellation,
        assertThrows(
            CancellationException.class,
            () ->
                train(
                    Request.of("constant"),
                    (_, _) -> {
                      throw cancellation;
                    })));
  }

  @Test
  void recordsUnexpectedExceptionAsCrash() {
    var exception = new ArithmeticException();
    Run run =
        TRAINER.train(
            new ConstantPolicyMethod((_, _) -> {
              throw exception;
            }),
            Request.of("constant"));
    assertEquals(Status.FAILED, run.record().status());
    assertEquals(RunError.METHOD_CRASHED, run.failure().orElseThrow().getCode());
    assertSame(exception, run.findCrashCause().orElseThrow());
    assertTrue(run.model().isEmpty());
  }

  @Test
  void recordsStatusAndIterationsOfLearningFailure() {
    var failure = new LearningFailure(Status.DIVERGED, "The weights diverged.", 4, null);
    RunRecord record =
        train(
            Request.of("constant"),
            (_, _) -> {
              throw failure;
            });
    assertEquals(Status.DIVERGED, record.status());
    assertEquals("The weights diverged.", record.message());
    assertEquals(4, record.counts().iterationCount());
    assertNull(record.gain());
  }

  @Test
  void isolatesProblemFromArraysThatMethodModifies() {
    var trainer = new Trainer(TestTasks.createScalarTask("a * x + u", ""));
    Problem problem = trainer.getProblem();
    double baselineCost =
        trainer.evaluator(Map.of(), 1).score(problem.createLqrPolicy()).meanCost();
    double inputScale = problem.scales().inputScales()[0];
    trainer.train(
        new ConstantPolicyMethod((shared, _) -> {
          shared.lqr().K()[0][0] = 50;
          shared.centralizedLqr().P()[0][0] = 50;
          shared.scales().inputScales()[0] = 50;
          shared.scales().initialStates().getFirst()[0] = 50;
          shared.scales().region().getHalfRanges()[0] = 50;
        }),
        Request.of("constant"));
    // 2p − p² + 1 = 0, and K = p.
    assertEquals(1 + Math.sqrt(2), problem.lqr().K()[0][0], 1e-12);
    assertEquals(1 + Math.sqrt(2), problem.centralizedLqr().P()[0][0], 1e-12);
    assertEquals(inputScale, problem.scales().inputScales()[0]);
    assertEquals(2, problem.scales().region().getHalfRanges()[0]);
    assertEquals(
        baselineCost, trainer.evaluator(Map.of(), 1).score(problem.createLqrPolicy()).meanCost());
  }

  @Test
  void isolatesRequestAndRecordFromTheirArrays() {
    double[] initialState = {1};
    Request request = Request.of("constant").withInitialState(initialState);
    initialState[0] = 9;
    request.initialState().orElseThrow()[0] = 9;
    RunRecord record = train(request, (_, _) -> {});
    record.initialState()[0] = 9;
    record.gain()[0][0] = 9;
    assertArrayEquals(new double[] {1}, record.initialState());
    assertEquals(2, record.gain()[0][0], 1e-9);
  }

  @Test
  void buildsRecordOfUnobservedRunWithUnknownCounts() {
    var builder = new RunRecordBuilder("scalar", Request.of("external").withSeed(7));
    assertThrows(IllegalStateException.class, builder::build);
    RunRecord record = builder.setFailure(Status.FAILED, "Timeout.").build();
    assertEquals(7, record.seed());
    assertEquals(Counts.DataSource.UNKNOWN, record.counts().source());
    assertEquals(Knowledge.UNKNOWN, record.knowledge());
  }

  @Test
  void appliesTaskSettingsThenRequestSettings() {
    var trainer =
        new Trainer(
            TestTasks.createScalarTask(
                "a * x + u", "[settings.constant]\ngain = 3\niterations = 7"));
    var settings =
        trainer
            .trial(
                new ConstantPolicyMethod((_, _) -> {}),
                Request.of("constant").withSetting("gain=4"))
            .settings();
    assertEquals(4, settings.path("gain").asDouble());
    assertEquals(7, settings.path("iterations").asInt());
  }
}
