package org.ctrlbench.adp;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertSame;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.sim.Environment;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.method.Knowledge;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.method.ProgressListener;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.run.LearningOutcome;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.RunRecord;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.run.Trial;
import org.ctrlbench.models.store.ModelFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/// Tests what the methods may read, and what their results may depend on.
class AdpContractTest {
  /// A nonlinear second-order plant. The arguments are the units of length and time, in m and s.
  private static final String SCALED_TASK =
      """
      parameters.k = 1.0
      states.x.range = "1.5 / %1$s"
      states.v.range = "2 * %2$s / %1$s"
      inputs.u = {}
      dynamics.x = "v"
      dynamics.v = "(k * sin(x * %1$s) + 0.3 * (x * %1$s)^2 + u) * %2$s^2 / %1$s"
      cost.Q = ["%1$s^2 * %2$s", "0.2 * %1$s^2 / %2$s"]
      cost.R = "%2$s"
      """;

  private static final Trainer SI_TRAINER =
      AdpTestTasks.createTrainer(SCALED_TASK.formatted("1", "1"));

  @ParameterizedTest
  @ValueSource(strings = {"radp", "ctvi"})
  void learnsWithoutModelAccess(String method) {
    for (Preset preset : Preset.values()) {
      Request request = Request.of(method).withPreset(preset);
      RunRecord record = AdpTestTasks.trainModel(ReviewPaperFixtures.VRABIE, request).record();
      assertEquals(Knowledge.NOTHING, record.knowledge());
      assertEquals(0, countModelUsage(record));
    }
  }

  @AdpMethodTest
  void learnsActualParametersFromDataAlone(String method) {
    Request informedRequest = Request.of(method).withActual("k", 1.5);
    Environment environment =
        SI_TRAINER.getTask().createEnvironment(Scenario.of(informedRequest.actual()));
    Trial uninformedTrial = SI_TRAINER.trial(Request.of(method));
    assertNotEquals(Knowledge.ACTUAL_PLANT, uninformedTrial.getKnowledge());
    LearningOutcome outcome = uninformedTrial.learn(environment, ProgressListener.SILENT).outcome();
    double[] weights = AdpTestTasks.getDiagnostics(outcome).criticWeights();
    assertArrayEquals(learnCriticWeights(informedRequest), weights);
    assertNotEquals(learnCriticWeights(Request.of(method))[0], weights[0], 0.1);
  }

  @AdpMethodTest
  void repeatsResultOnAnyThreadCountAndOnSecondCall(String method) {
    Trial serialTrial = SI_TRAINER.trial(Request.of(method).withThreadCount(1));
    Trial parallelTrial = SI_TRAINER.trial(Request.of(method).withThreadCount(2));
    var expected = serialTrial.learn(ProgressListener.SILENT);
    for (Trial trial : List.of(parallelTrial, serialTrial)) {
      var actual = trial.learn(ProgressListener.SILENT);
      assertEquals(
          Json.toTree(AdpTestTasks.getDiagnostics(expected.outcome())),
          Json.toTree(AdpTestTasks.getDiagnostics(actual.outcome())));
      assertEquals(expected.counts(), actual.counts());
    }
  }

  @AdpMethodTest
  void startsFirstEpisodeAtRequestedState(String method) {
    Request request = Request.of(method).withThreadCount(1).withInitialState(-1, 0.5);
    Environment environment = SI_TRAINER.getTask().createEnvironment(Scenario.of(request.actual()));
    var initialStates = new ArrayList<double[]>();
    Environment recordingEnvironment =
        state -> {
          initialStates.add(state.clone());
          return environment.start(state);
        };
    SI_TRAINER.trial(request).learn(recordingEnvironment, ProgressListener.SILENT);
    assertArrayEquals(new double[] {-1, 0.5}, initialStates.getFirst(), 1e-12);
  }

  @AdpMethodTest
  void learnsSameControllerInMillimetersAndMilliseconds(String method) {
    Request request = Request.of(method).withActual("k", 1.2);
    Trainer scaledTrainer = AdpTestTasks.createTrainer(SCALED_TASK.formatted("0.001", "0.001"));
    Policy siPolicy = AdpTestTasks.trainModel(SI_TRAINER, request).policy();
    Policy scaledPolicy = AdpTestTasks.trainModel(scaledTrainer, request).policy();
    for (double[] x : SI_TRAINER.getProblem().scales().initialStates()) {
      assertEquals(
          siPolicy.control(x)[0], scaledPolicy.control(new double[] {1000 * x[0], x[1]})[0], 1e-3);
    }
  }

  @AdpMethodTest
  void preservesInputsAndValuesInModelFile(String method, @TempDir Path directory) {
    var robotTrainer = new Trainer(Tasks.load("robot"));
    for (Model model :
        List.of(
            AdpTestTasks.trainModel(robotTrainer, Request.of(method).withActual("nu", 1.25)),
            AdpTestTasks.trainModel(
                ReviewPaperFixtures.VRABIE, Request.of(method).withPreset(Preset.PAPER)))) {
      Path file = directory.resolve("model" + ModelFile.EXTENSION);
      ModelFile.save(model, file);
      Policy loaded = ModelFile.load(file).policy();
      double[] x = {0.9, -0.4};
      double[] integrals = new double[model.task().getCoordinates().integrators().size()];
      Arrays.fill(integrals, 0.2);
      assertArrayEquals(model.policy().control(x, integrals), loaded.control(x, integrals));
      assertEquals(
          model.policy().estimateValue(x).orElseThrow(), loaded.estimateValue(x).orElseThrow());
    }
  }

  @AdpMethodTest
  void listsDeparturesOnlyForDefaultPreset(String method) {
    Trainer trainer = ReviewPaperFixtures.VRABIE;
    assertEquals(
        List.of(), trainer.trial(Request.of(method).withPreset(Preset.PAPER)).getDepartures());
    assertFalse(trainer.trial(Request.of(method)).getDepartures().isEmpty());
  }

  @AdpMethodTest
  void publishesReturnedPolicyLast(String method) {
    var published = new ArrayList<Policy>();
    var listener =
        new ProgressListener() {
          @Override
          public void reportProgress(int completedCount, int totalCount) {}

          @Override
          public void publishPolicy(int iteration, Supplier<Policy> policy) {
            published.add(policy.get());
          }
        };
    Trial trial = SI_TRAINER.trial(Request.of(method).withActual("k", 1.5));
    Policy returned = trial.learn(listener).outcome().getLearnedOrThrow().policy();
    assertInstanceOf(LinearLaw.class, published.getFirst().law());
    assertSame(returned.law(), published.getLast().law());
  }

  @Test
  void sizesDefaultProbeByNearerInputLimit() {
    // The two limits have the same nearer end, so their probes must be equal.
    assertEquals(getDefaultProbe("[-0.1, 0.1]"), getDefaultProbe("[-0.1, 5]"));
    assertNotEquals(getDefaultProbe("[-0.1, 0.1]"), getDefaultProbe("[-5, 5]"));
  }

  private static List<String> getDefaultProbe(String limit) {
    Problem problem =
        AdpTestTasks.createProblem(AdpTestTasks.INTEGRATOR.replace("u = {}", "u.limit = " + limit));
    return new RadpMethod().defaults(problem, Preset.DEFAULT).data().probe();
  }

  /// Returns the sum of all counts of model usage.
  private static long countModelUsage(RunRecord record) {
    return Json.toTree(record.counts().model()).valueStream().mapToLong(JsonNode::asLong).sum();
  }

  private static double[] learnCriticWeights(Request request) {
    return AdpTestTasks.getDiagnostics(AdpTestTasks.runLearner(SI_TRAINER, request))
        .criticWeights();
  }
}
