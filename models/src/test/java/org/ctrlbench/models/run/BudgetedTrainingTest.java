package org.ctrlbench.models.run;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.sim.Accuracy;
import org.ctrlbench.envs.sim.Recording;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.method.Knowledge;
import org.ctrlbench.models.method.Learned;
import org.ctrlbench.models.method.Learner;
import org.ctrlbench.models.method.LearningContext;
import org.ctrlbench.models.method.Method;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.method.ProgressListener;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// Trains a plug-in that ignores its budget on dx/dt = u, with the cost rate x² + u². The gain k
/// costs (1 + k²) / (2 k) from x = ±1.
class BudgetedTrainingTest {
  private static final Trainer TRAINER =
      new Trainer(
          Tasks.parseTask(
              "integrator",
              """
              states.x.range = 1
              inputs.u = {}
              dynamics.x = "u"
              cost = { Q = 1, R = 1 }
              starts.points = [[1], [-1]]
              """));

  /// After its k-th episode of 1 s, it publishes the gain k + 1. It stops after `episodes`.
  private static final class Greedy implements Method<Greedy.Settings> {
    record Settings(int episodes, boolean wrapsExceptions) {}

    @Override
    public String name() {
      return "greedy";
    }

    @Override
    public String summary() {
      return "Ignores its budget";
    }

    @Override
    public Class<Settings> settingsType() {
      return Settings.class;
    }

    @Override
    public Settings defaults(Problem problem, Preset preset) {
      return new Settings(100, false);
    }

    @Override
    public Knowledge knowledge(Settings settings) {
      return Knowledge.NOTHING;
    }

    @Override
    public Learner prepare(Problem problem, Settings settings) {
      IntFunction<Policy> policyFactory =
          gain -> new Policy(problem.frame(), new LinearLaw(new double[][] {{gain}}));
      return context -> {
        context.progress().publishInitialPolicy(() -> policyFactory.apply(1));
        for (int k = 1; k <= settings.episodes(); k++) {
          Runnable episode = () -> runEpisode(context);
          if (settings.wrapsExceptions()) {
            CompletableFuture.runAsync(episode, Runnable::run).join();
          } else {
            episode.run();
          }
          int gain = k + 1;
          context.progress().publishPolicy(k, () -> policyFactory.apply(gain));
        }
        return new Learned(
            policyFactory.apply(settings.episodes() + 1), settings.episodes(), null, "");
      };
    }

    private static void runEpisode(LearningContext context) {
      context
          .environment()
          .start(new double[] {1})
          .advance(
              (_, x, _, u, _) -> u[0] = -x[0], 1, Recording.integrals(Accuracy.of(1e-6, 1e-9)));
    }
  }

  @ParameterizedTest
  @CsvSource({"episodes, 3, false", "seconds, 3.5, false", "episodes, 3, true"})
  void scoresLastPublishedPolicyOnExhaustion(String key, double limit, boolean wrapsExceptions) {
    Budget budget = Budget.UNLIMITED.with(key, limit);
    RunRecord record =
        train(TRAINER, createRequest(budget).withSetting("wraps_exceptions=" + wrapsExceptions))
            .record();
    assertEquals(Status.OK, record.status());
    assertEquals(budget, record.budget());
    assertEquals(3, record.counts().iterationCount());
    assertEquals(3, record.counts().plant().seconds());
    assertEquals(17.0 / 8, record.meanCost(), 1e-4);
    assertNotNull(record.warning());
  }

  @Test
  void reportsInsufficientDataIfOnlyInitialPolicyWasPublished() {
    Run run = train(TRAINER, createRequest(Budget.UNLIMITED.with(Budget.SECONDS, 0.5)));
    assertEquals(Status.INSUFFICIENT_DATA, run.record().status());
    assertEquals(RunError.NO_POLICY_WITHIN_BUDGET, run.failure().orElseThrow().getCode());
    assertTrue(run.model().isEmpty());
  }

  @Test
  void givesEachTimingRepeatItsOwnBudget() {
    Request request =
        createRequest(Budget.UNLIMITED.with(Budget.EPISODES, 2)).withSetting("episodes=2");
    RunRecord record = train(TRAINER.withWarmTiming(new WarmTimer(3, 0)), request).record();
    assertEquals(2, record.counts().plant().episodes());
    assertEquals(10.0 / 6, record.meanCost(), 1e-4);
    assertNull(record.warning());
  }

  @Test
  void passesPublishedPoliciesToListener() {
    var gains = new TreeMap<Integer, Double>();
    var listener =
        new ProgressListener() {
          @Override
          public void reportProgress(int completedCount, int totalCount) {}

          @Override
          public void publishPolicy(int iteration, Supplier<Policy> policy) {
            gains.put(iteration, -policy.get().control(new double[] {1})[0]);
          }
        };
    train(TRAINER.withProgress(listener), createRequest(Budget.UNLIMITED.with(Budget.EPISODES, 2)));
    assertEquals(Map.of(0, 1.0, 1, 2.0, 2, 3.0), gains);
  }

  @Test
  void preservesScenarioAndBudgetInJson() {
    Request request =
        createRequest(Budget.fromMap(Map.of("episodes", 1, "seconds", 2.5)))
            .withScenario(ScenarioSpec.parse("measurement_noise.x=0.01", "input_delay=0.03"));
    RunRecord record =
        new RunRecordBuilder("integrator", request).setFailure(Status.FAILED, "").build();
    String json = Json.formatIndented(record);
    assertEquals(Json.parse("{\"episodes\": 1, \"seconds\": 2.5}"), Json.parse(json).get("budget"));
    RunRecord parsed = Json.MAPPER.readValue(json, RunRecord.class);
    assertEquals(request.getPlant(), parsed.getPlant());
    assertEquals(request.budget(), parsed.budget());
  }

  private static Request createRequest(Budget budget) {
    return Request.of("greedy").withBudget(budget).withThreadCount(1);
  }

  private static Run train(Trainer trainer, Request request) {
    return trainer.train(new Greedy(), request);
  }
}
