package org.ctrlbench.models.planning;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.sim.PlantUsage;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.TestTasks;
import org.ctrlbench.models.baseline.LqrMethod;
import org.ctrlbench.models.excitation.EpisodeDesigner;
import org.ctrlbench.models.logged.LogSettings;
import org.ctrlbench.models.method.Knowledge;
import org.ctrlbench.models.method.Learned;
import org.ctrlbench.models.method.Learner;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.Method;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.method.ProgressListener;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.planning.PlanningDiagnostics.Action;
import org.ctrlbench.models.planning.PlanningDiagnostics.Round;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.run.Counts;
import org.ctrlbench.models.run.LearningOutcome;
import org.ctrlbench.models.run.LogTrainer;
import org.ctrlbench.models.run.MeteredOutcome;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Run;
import org.ctrlbench.models.run.RunRecord;
import org.ctrlbench.models.run.Trainer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class IdentifyAndPlanTest {
  private static final Request LQR_ID = Request.of("lqr-id").withActual("a", 2).withThreadCount(1);
  private static final ScenarioSpec NOISE = ScenarioSpec.parse("measurement_noise=0.005");

  /// dx/dt = a (x + 1) + u, whose trim input is −a and whose LQR gain is a + √(a² + 1).
  private static final Trainer SCALAR =
      new Trainer(TestTasks.createScalarTask("a * (x + 1) + u", "equilibrium.x = 0"));

  private static final Task PENDULUM =
      Tasks.parseTask(
          "pendulum",
          """
          parameters.a = 1.6
          states.theta = { range = 1, unit = "rad" }
          states.omega = { range = 2 }
          inputs.u = { limit = 8 }
          dynamics.theta = "omega"
          dynamics.omega = "2 * a * sin(theta) + a * u"
          cost = { Q = [1, 0.1], R = 0.2 }
          """);

  /// A planner that records the settings of each call, and fails in the listed calls.
  private static final class RecordingPlanner implements Method<RecordingPlanner.Settings> {
    record Settings(double derivedRate, double chosenRate) {}

    final List<Settings> calls = new ArrayList<>();
    private final List<Integer> failingCalls;

    RecordingPlanner(Integer... failingCalls) {
      this.failingCalls = List.of(failingCalls);
    }

    @Override
    public String name() {
      return "recording";
    }

    @Override
    public String summary() {
      return "LQR that records its calls";
    }

    @Override
    public Class<Settings> settingsType() {
      return Settings.class;
    }

    @Override
    public Settings defaults(Problem problem, Preset preset) {
      return new Settings(problem.scales().minDecayRate(), problem.scales().minDecayRate());
    }

    @Override
    public Knowledge knowledge(Settings settings) {
      return Knowledge.MODEL;
    }

    @Override
    public Learner prepare(Problem problem, Settings settings) {
      return context -> {
        calls.add(settings);
        if (failingCalls.contains(calls.size())) {
          throw new LearningFailure(Status.DIVERGED, "call " + calls.size());
        }
        return new LqrMethod().prepare(problem, new LqrMethod.Settings(true)).learn(context);
      };
    }

    Method<Settings> createIdMethod(double replanningThreshold) {
      return new IdentifyAndPlanMethod<>(this) {
        @Override
        public String summary() {
          return "on an identified model";
        }

        @Override
        protected double getReplanningThreshold() {
          return replanningThreshold;
        }
      };
    }
  }

  private static Budget createBudget(String key, double value) {
    return Budget.UNLIMITED.with(key, value);
  }

  private static List<Action> listActions(Learned learned) {
    return ((PlanningDiagnostics) learned.diagnostics())
        .rounds().stream().map(Round::action).toList();
  }

  @Test
  void findsRiccatiGainAndTrimOfActualPlantAndStopsOnceConverged() {
    MeteredOutcome result = SCALAR.trial(LQR_ID).learn(ProgressListener.SILENT);
    Policy policy = result.outcome().getLearnedOrThrow().policy();
    assertEquals(2 + Math.sqrt(5), ((LinearLaw) policy.law()).K()[0][0], 1e-3);
    assertEquals(-2, policy.frame().getTrim().getInput(0), 1e-4);
    Counts counts = result.counts();
    assertEquals(Counts.DataSource.PLANT, counts.source());
    assertEquals(5, counts.plant().episodes());
    assertEquals(5, counts.episodeCount());
    assertTrue(counts.model().episodes() > 5, "the simulated episodes are counted separately");
  }

  @Test
  void publishesOnePolicyForEachRound() {
    var iterations = new ArrayList<Integer>();
    var listener =
        new ProgressListener() {
          @Override
          public void reportProgress(int completedCount, int totalCount) {}

          @Override
          public void publishPolicy(int iteration, Supplier<Policy> policy) {
            assertEquals(-2, policy.get().frame().getTrim().getInput(0), 0.02);
            iterations.add(iteration);
          }
        };
    Request request = LQR_ID.withScenario(NOISE).withBudget(createBudget("episodes", 10));
    assertEquals(10, SCALAR.trial(request).learn(listener).counts().plant().episodes());
    assertEquals(List.of(1, 2, 3), iterations);
  }

  @Test
  void usesAnyBudgetAlmostFullyWithoutExhaustingIt() {
    var random = new SplittableRandom(5);
    for (int k = 0; k < 12; k++) {
      Budget budget =
          k % 2 == 0
              ? createBudget("seconds", random.nextDouble(8, 40))
              : createBudget("measurements", random.nextInt(100, 700));
      budget = k % 3 == 0 ? budget.with("episodes", random.nextInt(1, 8)) : budget;
      Request request = LQR_ID.withActual("a", 1.2).withBudget(budget).withSeed(k);
      MeteredOutcome result =
          SCALAR
              .trial(k % 4 < 2 ? request.withScenario(NOISE) : request)
              .learn(ProgressListener.SILENT);
      assertInstanceOf(LearningOutcome.Completed.class, result.outcome(), budget.toString());
      PlantUsage usage = result.counts().plant();
      double usedFraction =
          Math.max(
              usage.seconds() / budget.maxPlantSeconds(),
              (double) usage.measurements() / (double) budget.maxMeasurementCount());
      assertTrue(usedFraction > 0.95 && usedFraction <= 1, budget + ": " + usage);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"episodes=0", "seconds=0.001", "seconds=0.2", "measurements=1", "measurements=5"})
  void reportsInsufficientDataForTinyBudget(String limit) {
    String[] parts = limit.split("=", -1);
    Run run =
        SCALAR.train(
            LQR_ID
                .withScenario(NOISE)
                .withBudget(createBudget(parts[0], Double.parseDouble(parts[1]))));
    assertEquals(Status.INSUFFICIENT_DATA, run.record().status());
    assertTrue(run.model().isEmpty());
  }

  @Test
  void reportsFailureOfLastPlanAndRecoversFromEarlierOne() {
    Request request = LQR_ID.withBudget(createBudget("episodes", 10));
    Run failed = SCALAR.train(new RecordingPlanner(3).createIdMethod(0), request);
    assertEquals(Status.DIVERGED, failed.record().status());
    assertTrue(failed.model().isEmpty());
    Learned recovered =
        SCALAR
            .trial(new RecordingPlanner(1).createIdMethod(0), request)
            .learn(ProgressListener.SILENT)
            .outcome()
            .getLearnedOrThrow();
    assertEquals(List.of(Action.FAILED, Action.PLANNED, Action.PLANNED), listActions(recovered));
  }

  @Test
  void keepsPolicyWhileModelStaysAndDerivesOnlyDefaultSettingsAgain() {
    var planner = new RecordingPlanner();
    Request request = LQR_ID.withSetting("chosen_rate=7").withBudget(createBudget("episodes", 10));
    Learned learned =
        SCALAR
            .trial(planner.createIdMethod(0.02), request)
            .learn(ProgressListener.SILENT)
            .outcome()
            .getLearnedOrThrow();
    assertEquals(List.of(Action.PLANNED, Action.KEPT, Action.KEPT), listActions(learned));
    assertEquals(1, planner.calls.size());
    // The LQR pole is −√(a² + 1).
    assertEquals(Math.sqrt(5), planner.calls.getFirst().derivedRate(), 1e-3);
    assertEquals(7, planner.calls.getFirst().chosenRate());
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
        "quantization={theta=0.003}",
        "disturbances=[{input='u',shape='pulse',amplitude=0.5,start=1,duration=0.2}]",
        "measured=['theta']",
        "reset=starts"
      })
  void succeedsUnderEachScenarioKey(String key) {
    Request request =
        LQR_ID.withScenario(ScenarioSpec.parse(key)).withBudget(createBudget("episodes", 3));
    Run run = new Trainer(PENDULUM).train(request);
    assertEquals(Status.OK, run.record().status(), run.record().message());
  }

  @Test
  void handsUndeclaredDelayToEstimator() {
    var trainer = new Trainer(PENDULUM);
    ScenarioSpec scenario =
        ScenarioSpec.parse(
            "sample_time=0.02",
            "input_delay=0.25",
            "measured=['theta']",
            "measurement_noise=0.001");
    Request request = LQR_ID.withScenario(scenario).withBudget(createBudget("episodes", 10));
    assertEquals(Status.UNSTABLE, trainer.train(new LqrMethod(), request).record().status());
    Run run = trainer.train(request);
    assertEquals(Status.OK, run.record().status(), run.record().message());
    assertEquals(
        0.25,
        Json.toTree(run.record()).at("/diagnostics/identification/input_delay/value").asDouble(),
        0.01);
  }

  @Test
  void plansOnceFromLog() {
    Problem problem = SCALAR.getProblem();
    Log log =
        new EpisodeDesigner(problem, Scenario.NOMINAL, problem.createLqrPolicy(), 0.02)
            .runEpisode(
                SCALAR.getTask().createEnvironment(Scenario.of(Map.of("a", 1.2))),
                1000,
                0.5,
                Optional.empty(),
                new SplittableRandom(0))
            .log();
    RunRecord record =
        new LogTrainer(SCALAR, LogSettings.DEFAULT).train(Request.of("lqr-id"), log).record();
    assertEquals(Status.OK, record.status(), record.message());
    assertEquals(Counts.DataSource.LOG, record.counts().source());
    assertEquals(1.2 + Math.hypot(1.2, 1), record.gain()[0][0], 1e-3);
  }

  @Test
  void givesSameGainOnAnyThreadCountAndAnotherForAnotherSeed() {
    Request request = LQR_ID.withScenario(NOISE).withBudget(createBudget("episodes", 3));
    double[] gain = learnGain(request);
    assertArrayEquals(gain, learnGain(request.withThreadCount(3)));
    assertFalse(gain[0] == learnGain(request.withSeed(1))[0]);
  }

  private static double[] learnGain(Request request) {
    Learned learned =
        SCALAR.trial(request).learn(ProgressListener.SILENT).outcome().getLearnedOrThrow();
    return SCALAR.getProblem().computeGainAtTrim(learned.policy())[0];
  }
}
