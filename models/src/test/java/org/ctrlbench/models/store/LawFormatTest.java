package org.ctrlbench.models.store;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.estimation.OutputFeedback;
import org.ctrlbench.models.estimation.OutputFeedbackLaw;
import org.ctrlbench.models.method.PlantEstimate;
import org.ctrlbench.models.policy.ControlSession;
import org.ctrlbench.models.policy.GreedyLaw;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.policy.QuadraticCritic;
import org.ctrlbench.models.policy.SampledLaw;
import org.ctrlbench.models.problem.Problem;
import org.junit.jupiter.api.Test;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;

/// Stores output-feedback laws, and the law of a plug-in.
public class LawFormatTest {
  private static final String TASK_TEXT =
      """
      parameters.a = 4
      states = { theta = { range = 1, angle = true }, omega = { range = 3 } }
      inputs.u.limit = 8
      dynamics = { theta = "omega", omega = "a * sin(theta) + 2 * u" }
      integrators.z.of = "theta"
      cost = { Q = { theta = 10, omega = 1, z = 5 }, R = 0.5, horizon = 1 }
      scenario = { sample_time = 0.05, measured = ["theta"], actuator_time_constant = 0.04 }
      """;

  private static final Task TASK = Tasks.parseTask("pendulum", TASK_TEXT);

  private record ConstantLaw(double value) implements Law {
    @Override
    public void act(double[] e, double[] y, double[] v) {
      Arrays.fill(v, value);
    }
  }

  /// Registered in this module's test resources.
  public static final class ConstantLawFormat implements LawFormat {
    @Override
    public String getKind() {
      return "constant";
    }

    @Override
    public Optional<JsonNode> writeLaw(Law law, ArchiveEntries entries) {
      return law instanceof ConstantLaw(double value)
          ? Optional.of(Json.MAPPER.createObjectNode().put("value", value))
          : Optional.empty();
    }

    @Override
    public Law readLaw(JsonNode description, ArchiveEntries entries, Task task) {
      return new ConstantLaw(description.required("value").asDouble());
    }
  }

  /// Returns a greedy law and its estimator, for a plant with terms in f and g that the task lacks.
  private static Policy designForIdentifiedPlant() {
    DesignModel plant =
        Tasks.parseTask(
                "identified",
                TASK_TEXT.replace(
                    "2 * u", "(2 + cos(theta)) * u - tanh(omega / 1e-3) + omega^3 / 50"))
            .createActualModel(Map.of("a", 5.0));
    Problem problem = Problem.of(TASK);
    var law =
        new GreedyLaw(
            new QuadraticCritic(problem.withIdentifiedPlant(plant).lqr().P()),
            plant.getInputGain(),
            TASK.cost());
    var estimate =
        new PlantEstimate(plant, ScenarioSpec.parse("input_delay=0.07", "measurement_noise=0.01"));
    return OutputFeedback.design(problem, new Policy(plant.getFrame(), law), Optional.of(estimate));
  }

  private static JsonNode writePolicy(Policy policy) {
    return Json.MAPPER.readTree(PolicyFormat.writePolicy(policy, new ArchiveEntries()).toString());
  }

  private static double[] computeInputs(Policy policy) {
    ControlSession session = ((SampledLaw) policy.law()).createSession();
    return IntStream.range(0, 20)
        .mapToDouble(k -> {
          double[] y = policy.frame().toDesignState(new double[] {0.2 * Math.sin(0.3 * k), 0});
          double[] v = new double[1];
          session.computeInput(0.05 * k, y, y, v);
          return v[0];
        })
        .toArray();
  }

  @Test
  void roundTripsControllerOfIdentifiedPlantExactly() {
    Policy saved = designForIdentifiedPlant();
    Policy loaded = PolicyFormat.readPolicy(writePolicy(saved), new ArchiveEntries(), TASK);
    assertEquals(0.07, ((OutputFeedbackLaw) loaded.law()).getSpec().timing().inputDelay());
    assertArrayEquals(computeInputs(saved), computeInputs(loaded));
  }

  @Test
  void roundTripsCostRateOfCandidates() {
    Task task =
        Tasks.parseTask(
            "coarse", TASK_TEXT.replaceAll("scenario = .*", "scenario.sample_time = 0.3"));
    Problem problem = Problem.of(task);
    var law =
        new GreedyLaw(
            new QuadraticCritic(problem.lqr().P()), problem.model().getInputGain(), task.cost());
    Policy saved =
        OutputFeedback.design(problem, new Policy(task.frame(), law), problem.scenario());
    Policy loaded = PolicyFormat.readPolicy(writePolicy(saved), new ArchiveEntries(), task);
    assertEquals(
        ((OutputFeedbackLaw) saved.law()).findCostRate().orElseThrow(),
        ((OutputFeedbackLaw) loaded.law()).findCostRate().orElseThrow());
    assertArrayEquals(computeInputs(saved), computeInputs(loaded));
  }

  @Test
  void findsFormatOfPlugIn() {
    var policy = new Policy(TASK.frame(), new ConstantLaw(1.5));
    assertEquals(
        policy.law(),
        PolicyFormat.readPolicy(writePolicy(policy), new ArchiveEntries(), TASK).law());
  }

  @Test
  void rejectsOrRunsMutatedDescription() {
    String text = writePolicy(designForIdentifiedPlant()).toString();
    List<MatchResult> tokens =
        Pattern.compile("(?<=[\\[,:])(-?[0-9][0-9.E-]*|\"[^\"]*\"(?!:)|true|false)")
            .matcher(text)
            .results()
            .toList();
    List<String> replacements =
        List.of("0", "-1", "7", "1e9", "\"#99999\"", "\"sin\"", "\"other\"", "null", "[]");
    var random = new SplittableRandom(3);
    int rejectedCount = 0;
    for (int trial = 0; trial < 150; trial++) {
      MatchResult token = tokens.get(random.nextInt(tokens.size()));
      String mutated =
          text.substring(0, token.start())
              + replacements.get(random.nextInt(replacements.size()))
              + text.substring(token.end());
      Policy policy;
      try {
        policy = PolicyFormat.readPolicy(Json.MAPPER.readTree(mutated), new ArchiveEntries(), TASK);
      } catch (BadInputException
          | JacksonException
          | IllegalArgumentException
          | NullPointerException _) {
        // ModelFile reports the other exceptions as a damaged file.
        rejectedCount++;
        continue;
      }
      assertEquals(20, computeInputs(policy).length);
    }
    assertTrue(rejectedCount > 50, rejectedCount + " rejected");
  }
}
