package org.ctrlbench.fvi;

import static org.ctrlbench.fvi.SmallRequests.createRequest;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.concurrent.CancellationException;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.fvi.critic.NetworkCritic;
import org.ctrlbench.fvi.settings.FviSettingsError;
import org.ctrlbench.models.method.Methods;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.policy.GreedyLaw;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Run;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.store.CheckpointFile;
import org.ctrlbench.models.store.ModelFile;
import org.ctrlbench.models.store.StoreError;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Tests thread counts, work counts, checkpoints, saved models, failures and invalid settings.
class TrainingTest {
  private final Trainer trainer = new Trainer(Tasks.load("pendulum"));
  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "paper",
        "paper warm_start.iterations=4",
        "paper sampling.mode=rtdp sampling.rtdp.states=2 sampling.rtdp.exploration=0.1"
      })
  void resumesOnTwoThreadsWithWeightsOfUninterruptedRun(String settings) {
    Request request = createRequest("rfvi", settings).withThreadCount(2);
    Run uninterrupted = trainer.train(request.withThreadCount(1));
    trainUntilInterrupted(3, request);
    var completedCounts = new ArrayList<Integer>();
    Run resumed =
        trainer
            .withProgress((completedCount, _) -> completedCounts.add(completedCount))
            .train(new RfviMethod(), request, createCheckpoint(request));
    assertEquals(4, completedCounts.getFirst());
    assertTrue(resumed.record().message().contains("Resumed after 3"), resumed.record().message());
    assertArrayEquals(getWeights(uninterrupted), getWeights(resumed));
    assertEquals(uninterrupted.record().counts(), resumed.record().counts());
  }

  @Test
  void usesDifferentWeightsAndCheckpointForDifferentSeed() {
    Request request = createRequest("cfvi", "");
    assertFalse(
        Arrays.deepEquals(
            getWeights(trainer.train(request)), getWeights(trainer.train(request.withSeed(1)))));
    assertNotEquals(
        createCheckpoint(request).getPath(), createCheckpoint(request.withSeed(1)).getPath());
  }

  @Test
  void rejectsTruncatedCheckpointAndNamesFile() throws IOException {
    Request request = createRequest("cfvi", "");
    trainUntilInterrupted(1, request);
    Path file = createCheckpoint(request).getPath();
    Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 500));
    var error =
        assertThrows(
            BadInputException.class,
            () -> trainer.train(new CfviMethod(), request, createCheckpoint(request)));
    assertEquals(StoreError.CORRUPT_CHECKPOINT, error.getCode());
    assertEquals(file.toString(), error.findFileLocation().orElseThrow().file().toString());
  }

  @Test
  void countsWarmStartSeparately() {
    var record = trainer.train(createRequest("rfvi", "paper warm_start.iterations=2")).record();
    long sampleCount = 6 * 300 * 45;
    assertEquals(6 * 300, record.counts().episodeCount());
    assertEquals(sampleCount, record.counts().sampleCount());
    assertEquals(2 * sampleCount, record.counts().model().evaluations());
    assertEquals(sampleCount, record.counts().model().derivativeEvaluations());
    assertEquals(0, record.counts().plant().episodes());
    assertEquals(6 * 300 * 46, record.diagnostics().at("/training/network_evaluations").asInt());
    assertEquals(6 * 2 * 4, record.diagnostics().at("/training/optimiser_steps").asInt());
    assertEquals(2 * 300, record.diagnostics().at("/warm_start/episodes").asInt());
  }

  @Test
  void usesRtdpStatesFromSecondIteration() {
    for (int iterationCount = 1; iterationCount <= 2; iterationCount++) {
      String settings = "paper iterations=" + iterationCount;
      Object[] dpWeights = getWeights(trainer.train(createRequest("cfvi", settings)));
      Object[] rtdpWeights =
          getWeights(trainer.train(createRequest("cfvi", settings + " sampling.mode=rtdp")));
      assertEquals(iterationCount == 1, Arrays.deepEquals(dpWeights, rtdpWeights));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "paper"})
  void preservesValueAndInputInModelFile(String settings) {
    Model model =
        new Trainer(Tasks.load("swingup"))
            .train(createRequest("cfvi", settings))
            .model()
            .orElseThrow();
    ModelFile.save(model, directory.resolve("m.ctrl"));
    Model loaded = ModelFile.load(directory.resolve("m.ctrl"));
    double[] x = {7, -0.3};
    assertEquals(getCritic(model).value(x), getCritic(loaded).value(x));
    assertArrayEquals(model.policy().control(x), loaded.policy().control(x));
  }

  @Test
  void startsFromSavedNetworkOnlyIfStatesMatch() {
    Model savedModel =
        trainer.train(createRequest("cfvi", "network.width=20")).model().orElseThrow();
    Request request = saveInitialModel(savedModel, createRequest("rfvi", "fit.rate=1e-9"));
    double[] x = {2, 1};
    double expected = getCritic(savedModel).value(x);
    assertEquals(
        expected,
        getCritic(trainer.train(request).model().orElseThrow()).value(x),
        1e-4 * expected);
    var error =
        assertThrows(
            BadInputException.class, () -> new Trainer(Tasks.load("swingup")).train(request));
    assertEquals(FviSettingsError.MODEL_STATES_DIFFER, error.getCode());
  }

  @Test
  void rejectsInitialModelWithoutNetwork() {
    Request request =
        saveInitialModel(
            trainer.train(Request.of("lqr")).model().orElseThrow(), Request.of("cfvi"));
    var error = assertThrows(BadInputException.class, () -> trainer.train(request));
    assertEquals(FviSettingsError.MODEL_HAS_NO_NETWORK, error.getCode());
    assertEquals("lqr", error.getField("method"));
  }

  @Test
  void reportsNonFiniteTargetAsDiverged() {
    String tank =
        """
        states.x = { range = 0.5 }
        inputs.u = {}
        dynamics.x = "1 - sqrt(1 + x) + u"
        cost = { Q = 1, R = 1 }
        """;
    var tankTrainer = new Trainer(Tasks.parseTask("tank", tank));
    assertEquals(Status.OK, tankTrainer.train(createRequest("cfvi", "")).record().status());
    Run run = tankTrainer.train(createRequest("cfvi", "sampling.box=[[-2,2]]"));
    assertEquals(Status.DIVERGED, run.record().status(), run.record().message());
    assertEquals("NON_FINITE_TARGET", run.failure().orElseThrow().getCode().name());
    assertTrue(run.model().isEmpty());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "cfvi | network.width=100000 | OUT_OF_RANGE | key | network.width",
        "cfvi | network.width=2048 network.members=64 | OUT_OF_RANGE | key | network.members × depth × width²",
        "cfvi | fit.batch=301 | BATCH_EXCEEDS_STATES | batchSize | 301",
        "cfvi | sampling.box=[[0,1]] | INVALID_BOX | stateNames | [theta, omega]",
        "cfvi | rollout.clip=[[1,0],[0,1]] | INVALID_BOX | key | rollout.clip",
        "cfvi | rollout.dt=0 | NOT_POSITIVE | key | rollout.dt",
        "cfvi | rollout.lamda=0.5 | UNKNOWN_NAME | name | lamda",
        "cfvi | sampling.mode=rtdp sampling.rtdp.interval=1e6 | OUT_OF_RANGE | key | sampling.rtdp.interval / rollout.dt",
        "cfvi | survey.every=0 | VALIDATION_REQUIRED | |",
        "cfvi | start_from=absent.ctrl | MODEL_NOT_FOUND | |",
        "cfvi | adversaries={form='relative',state=1,action=0,observation=0,model=0,parameters=[]} | ADVERSARIES_NOT_SUPPORTED | |",
        "cfvi | adversaries.state=1 | WRONG_SETTING_TYPE | |",
        "rfvi | adversaries.parameters=masss | UNKNOWN_NAME | name | masss"
      })
  void rejectsInvalidSetting(
      String method,
      String settings,
      String expectedCode,
      @Nullable String fieldName,
      @Nullable String expectedValue) {
    var error =
        assertThrows(BadInputException.class, () -> trainer.train(createRequest(method, settings)));
    assertEquals(expectedCode, error.getCode().name(), error.getMessage());
    if (fieldName != null) {
      assertEquals(expectedValue, error.getField(fieldName).toString());
    }
  }

  private Request saveInitialModel(Model model, Request request) {
    Path file = directory.resolve("initial.ctrl");
    ModelFile.save(model, file);
    return request.withSetting("start_from=" + file);
  }

  private CheckpointFile createCheckpoint(Request request) {
    return new CheckpointFile(
        directory.resolve("m"), trainer.getTask(), request, trainer.trial(request).settings());
  }

  private void trainUntilInterrupted(int iterationCount, Request request) {
    Trainer interruptingTrainer =
        trainer.withProgress((completedCount, _) -> {
          if (completedCount == iterationCount) {
            Thread.currentThread().interrupt();
          }
        });
    assertThrows(
        CancellationException.class,
        () ->
            interruptingTrainer.train(
                Methods.named(request.method()), request, createCheckpoint(request)));
    assertTrue(Thread.interrupted());
  }

  private static NetworkCritic getCritic(Model model) {
    return (NetworkCritic) ((GreedyLaw) model.policy().law()).critic();
  }

  private static Object[] getWeights(Run run) {
    return getCritic(run.model().orElseThrow()).getWeights().members().toArray();
  }
}
