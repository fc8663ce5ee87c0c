package org.ctrlbench.experiments.compatibility;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.cost.Cost;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.log.LogReader;
import org.ctrlbench.envs.math.Points;
import org.ctrlbench.envs.sim.Accuracy;
import org.ctrlbench.envs.sim.Controller;
import org.ctrlbench.envs.sim.Environment;
import org.ctrlbench.envs.sim.Episode;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.Outcome;
import org.ctrlbench.envs.sim.Recording;
import org.ctrlbench.envs.sim.Sample;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.experiments.Experiments;
import org.ctrlbench.models.logged.LogSettings;
import org.ctrlbench.models.method.Checkpoint;
import org.ctrlbench.models.method.Knowledge;
import org.ctrlbench.models.method.Learned;
import org.ctrlbench.models.method.Learner;
import org.ctrlbench.models.method.LearningContext;
import org.ctrlbench.models.method.Method;
import org.ctrlbench.models.method.Methods;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.method.Require;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.policy.ActorLaw;
import org.ctrlbench.models.policy.BasisCritic;
import org.ctrlbench.models.policy.Critic;
import org.ctrlbench.models.policy.GreedyLaw;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.NeuralCritic;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.policy.QuadraticCritic;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.problem.Region;
import org.ctrlbench.models.problem.Scales;
import org.ctrlbench.models.run.LogTrainer;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Run;
import org.ctrlbench.models.run.RunRecord;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.score.Evaluator;
import org.ctrlbench.models.score.Score;
import org.ctrlbench.models.store.CheckpointFile;
import org.ctrlbench.models.store.CriticFormat;
import org.ctrlbench.models.store.ModelFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// Uses every Java name that the user documentation shows. A change that needs an edit of this file
/// breaks users' source code.
///
/// The plant is dx/dt = b u with Q = R = 1. For b = 1 the Riccati equation gives P = K = 1. Under u
/// = −K x the cost from x = 1 is (1 + K²) / (2 b K).
class DocumentedApiTest {
  @TempDir Path directory;

  private Task task;
  private Trainer trainer;

  @BeforeEach
  void loadTask() throws IOException {
    Path file = directory.resolve("integrator.toml");
    Files.writeString(
        file,
        """
        parameters.b = 1
        states.x = { range = 1 }
        inputs.u = {}
        dynamics.x = "b * u"
        cost = { Q = [1], R = 1, horizon = 20 }
        starts.points = [[1]]
        """);
    task = Tasks.load(file.toString());
    trainer = new Trainer(task);
  }

  @Test
  void trainsSavesAndLoadsModel() {
    Run run = trainer.train(Request.of("lqr").withActual("b", 2));
    RunRecord record = run.record();
    assertEquals(Status.OK, record.status());
    assertEquals("", record.message());
    assertEquals(0.5, record.meanCost(), 1e-5);

    Optional<Model> model = run.model();
    Path file = directory.resolve("lqr.ctrl");
    ModelFile.save(model.orElseThrow(), file);
    Policy policy = ModelFile.load(file).policy();
    assertArrayEquals(new double[] {-0.5}, policy.control(new double[] {0.5}), 1e-9);
    assertThrows(BadInputException.class, () -> policy.control(new double[] {0.5}, 0, 0));
  }

  @Test
  void scoresCustomPolicy() {
    Frame frame = trainer.train(Request.of("lqr")).model().orElseThrow().policy().frame();
    Law law = new LinearLaw(new double[][] {{2}});
    Evaluator evaluator = trainer.evaluator(Map.of("b", 1.0), 1);
    Score score = evaluator.score(new Policy(frame, law));
    assertEquals(1.25, score.meanCost(), 1e-5);
  }

  @Test
  void trainsPluginMethodWithCheckpoint() {
    Request request = Request.of("search");
    var settings = trainer.trial(Request.of("lqr")).settings();
    Checkpoint checkpoint =
        new CheckpointFile(directory.resolve("model.ctrl"), task, request, settings);
    Run run = trainer.train(new GainSearch(), request, checkpoint);
    // Of the gains 1/4, 1/2, 1 and 2, the optimal one is 1.
    assertEquals(1, run.record().meanCost(), 1e-5);
    assertEquals("lqr", Methods.named("lqr").name());
  }

  @Test
  void trainsOnCustomEnvironment() {
    // K = 1 is optimal for every b > 0, and P = 1 / b.
    Run run = trainer.train(Request.of("ipa").withActual("b", 2), new MidpointEnvironment(2));
    assertEquals(Status.OK, run.record().status(), run.record().message());
    assertEquals(-1, run.model().orElseThrow().policy().control(new double[] {1})[0], 1e-2);
  }

  @Test
  void trainsFromLog() throws IOException {
    var text = new StringBuilder("t,x,u\n");
    for (int index = 0; index <= 2000; index++) {
      // x = ∫ u dt in closed form.
      double t = index / 50.0;
      double x = 0.2 * Math.sin(t) + 0.1 * Math.sin(2.3 * t);
      double u = 0.2 * Math.cos(t) + 0.23 * Math.cos(2.3 * t);
      text.append(t + "," + x + "," + u + "\n");
    }
    Log log =
        LogReader.read(Files.writeString(directory.resolve("log.csv"), text), task.equations());
    Run run = new LogTrainer(trainer, LogSettings.DEFAULT).train(Request.of("ipa"), log);
    assertEquals(-1, run.model().orElseThrow().policy().control(new double[] {1})[0], 1e-2);
  }

  @Test
  void exposesLawsCriticsAndServices() {
    Critic critic = new QuadraticCritic(new double[][] {{3}});
    double[] gradient = new double[1];
    critic.gradient(new double[] {2}, gradient);
    assertEquals(12, critic.value(new double[] {2}));
    assertEquals(12, gradient[0]);
    assertTrue(Stream.of(GreedyLaw.class, ActorLaw.class).allMatch(Law.class::isAssignableFrom));
    assertTrue(
        Stream.of(BasisCritic.class, NeuralCritic.class).allMatch(Critic.class::isAssignableFrom));
    assertFalse(ServiceLoader.load(CriticFormat.class).findFirst().isEmpty());
    assertEquals("org.ctrlbench.experiments.Experiments", Experiments.class.getName());
  }

  @Test
  void reportsStatusesAndBadInput() {
    assertEquals(
        List.of("ok", "unstable", "diverged", "insufficient-data", "not-applicable", "failed"),
        Stream.of(
                Status.OK,
                Status.UNSTABLE,
                Status.DIVERGED,
                Status.INSUFFICIENT_DATA,
                Status.NOT_APPLICABLE,
                Status.FAILED)
            .map(Status::toString)
            .toList());
    assertThrows(BadInputException.class, () -> Tasks.load("no-such-task"));
    assertThrows(BadInputException.class, () -> new GainSearch.Settings(0, 1));
    assertThrows(BadInputException.class, () -> new GainSearch.Settings(1, -1));
  }

  /// A plug-in that scales the LQR gain by powers of two and keeps the gain of lowest cost.
  static final class GainSearch implements Method<GainSearch.Settings> {
    record Settings(int iterations, double initialFactor) {
      Settings {
        Require.between("iterations", iterations, 1, 100);
        Require.positive("initial_factor", initialFactor);
      }
    }

    @Override
    public String name() {
      return "search";
    }

    @Override
    public String summary() {
      return "Search over multiples of the LQR gain";
    }

    @Override
    public Class<Settings> settingsType() {
      return Settings.class;
    }

    @Override
    public Settings defaults(Problem problem, Preset preset) {
      return new Settings(preset == Preset.PAPER ? 1 : 4, 0.25);
    }

    @Override
    public Knowledge knowledge(Settings settings) {
      return Knowledge.NOTHING;
    }

    @Override
    public Learner prepare(Problem problem, Settings settings) {
      return context -> searchGain(problem, settings, context);
    }

    private static Learned searchGain(Problem problem, Settings settings, LearningContext context) {
      Coordinates coordinates = problem.coordinates();
      Scales scales = problem.scales();
      Region region = scales.region();
      Cost cost = problem.cost();
      Environment environment = context.environment();
      long seed = context.random("initial state").nextLong();
      double[] initialState = region.at(Points.latin(coordinates.size(), 2, seed).get(0));
      Recording recording = Recording.integrals(Accuracy.of(1e-6, 1e-8));
      double[][] lqrGain = problem.lqr().K();
      Policy bestPolicy = null;
      double minCost = Double.POSITIVE_INFINITY;
      for (int index = 0; index < settings.iterations(); index++) {
        double[][] gain = {{Math.scalb(settings.initialFactor(), index) * lqrGain[0][0]}};
        var policy = new Policy(problem.frame(), new LinearLaw(gain));
        Controller controller =
            (time, state, memory, input, memoryRate) -> policy.act(state, input);
        Episode episode = environment.start(initialState);
        Interval interval = episode.advance(controller, scales.horizon(), recording);
        double episodeCost = interval.integral(sample -> cost.rate(sample.state(), sample.input()));
        if (interval.completed() && episodeCost < minCost) {
          bestPolicy = policy;
          minCost = episodeCost;
        }
      }
      return new Learned(bestPolicy, settings.iterations(), null, "");
    }
  }

  /// A user's own simulator of dx/dt = b u, by the midpoint rule.
  private record MidpointEnvironment(double b) implements Environment {
    private static final int STEP_COUNT = 200;

    @Override
    public Episode start(double[] initialState) {
      return new Episode() {
        private double time;
        private double x = initialState[0];

        @Override
        public Interval advance(
            Controller controller, double[] memory, double seconds, Recording recording) {
          assertTrue(recording.accuracy().relative() > 0 && recording.accuracy().absolute() >= 0);
          assertTrue(recording.accuracy().maxSteps() > 0 && recording.closes() >= 0);
          assertFalse(recording.continuous());
          Sample first = createSample(controller, time, 0, x, memory);
          var nodes = new ArrayList<Sample>();
          double step = seconds / STEP_COUNT;
          for (int index = 0; index < STEP_COUNT; index++) {
            double derivative = createSample(controller, time, 0, x, memory).rate()[0];
            Sample midpoint =
                createSample(controller, time + step / 2, step, x + step / 2 * derivative, memory);
            if (recording.nodesPerStep() > 0) {
              nodes.add(midpoint);
            }
            x += step * midpoint.rate()[0];
            time += step;
          }
          Sample last = createSample(controller, time, 0, x, memory);
          Outcome outcome =
              Double.isNaN(x) ? Outcome.STALLED : x > 1e6 ? Outcome.ESCAPED : Outcome.COMPLETED;
          return nodes.isEmpty()
              ? new Interval(first, last, nodes, STEP_COUNT, outcome, List.of())
              : new Interval(first, last, nodes, STEP_COUNT, outcome);
        }
      };
    }

    private Sample createSample(
        Controller controller, double time, double weight, double x, double[] memory) {
      double[] state = {x};
      double[] input = new double[1];
      controller.control(time, state, memory, input, new double[memory.length]);
      return new Sample(time, weight, state, memory, input, new double[] {b * input[0]});
    }
  }
}
