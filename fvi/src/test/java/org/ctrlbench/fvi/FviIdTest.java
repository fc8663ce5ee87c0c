package org.ctrlbench.fvi;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.fvi.critic.NetworkCritic;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.method.Checkpoint;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.policy.GreedyLaw;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Run;
import org.ctrlbench.models.run.RunRecord;
import org.ctrlbench.models.run.Trainer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class FviIdTest {
  private static final String TASK =
      """
      parameters.a = { value = %s, range = [0.9, 1.1] }
      states.x.range = 2
      inputs.u = {}
      dynamics.x = "a * (x + 1) - x^3 + u"
      equilibrium.x = 0
      cost = { Q = 1, R = 1 }
      """;
  private static final Trainer TRAINER = new Trainer(Tasks.parseTask("cubic", TASK.formatted(1)));

  /// With exact data, the result is that of the planner on a task that states the actual value,
  /// although that value is outside the declared range.
  @ParameterizedTest
  @ValueSource(strings = {"cfvi", "rfvi"})
  void matchesPlannerThatIsGivenActualPlant(String planner) {
    String settings = planner.equals("rfvi") ? "adversaries.model=0" : "";
    var informed = new Trainer(Tasks.parseTask("cubic", TASK.formatted(2).replace("1.1", "2")));
    RunRecord expected = informed.train(SmallRequests.createRequest(planner, settings)).record();
    Run run =
        TRAINER.train(SmallRequests.createRequest(planner + "-id", settings).withActual("a", 2));
    RunRecord record = run.record();
    assertEquals(Status.OK, record.status());
    assertEquals(1, record.meanCost() / expected.meanCost(), 0.01);
    assertInstanceOf(
        NetworkCritic.class, ((GreedyLaw) run.model().orElseThrow().policy().law()).critic());
    assertEquals(5, record.counts().plant().episodes());
    assertTrue(record.counts().model().episodes() >= expected.counts().model().episodes());
  }

  @Test
  void resumesWarmStartedNetworkFromCheckpoint() {
    var method =
        new FviIdMethod(new CfviMethod()) {
          @Override
          public String summary() {
            return "cfvi-id that plans again after any change in the model";
          }

          @Override
          protected double getReplanningThreshold() {
            return 1e-12;
          }
        };
    Request request =
        SmallRequests.createRequest("cfvi-id", "")
            .withActual("a", 2)
            .withScenario(ScenarioSpec.parse("measurement_noise=0.005"))
            .withBudget(Budget.UNLIMITED.with("episodes", 2));
    var states = new ArrayList<byte[]>();
    Run complete = TRAINER.train(method, request, createCheckpoint(Optional.empty(), states));
    JsonNode rounds = Json.toTree(complete.record()).at("/diagnostics/rounds");
    assertTrue(rounds.findValuesAsString("action").contains("warm_started"), rounds.toString());
    var laterStates = new ArrayList<byte[]>();
    Checkpoint interrupted =
        createCheckpoint(Optional.of(states.get(states.size() - 2)), laterStates);
    Run resumed = TRAINER.train(method, request, interrupted);
    assertEquals(1, laterStates.size());
    assertArrayEquals(complete.record().gain(), resumed.record().gain());
    assertEquals(complete.record().counts(), resumed.record().counts());
  }

  private static Checkpoint createCheckpoint(
      Optional<byte[]> initialState, List<byte[]> savedStates) {
    return new Checkpoint() {
      @Override
      public <T> Optional<T> loadState(Function<byte[], T> reader) {
        return initialState.map(reader);
      }

      @Override
      public void saveState(Supplier<byte[]> state) {
        savedStates.add(state.get());
      }
    };
  }

  @Test
  @EnabledIfSystemProperty(named = "long", matches = "true")
  void learnsSwingUpFromWrongModelInTenSeconds() {
    Request request =
        Request.of("cfvi-id")
            .withActual("nu", 0.75)
            .withBudget(Budget.UNLIMITED.with("seconds", 10));
    RunRecord record = new Trainer(Tasks.load("swingup")).train(request).record();
    assertEquals(Status.OK, record.status(), record.message());
  }
}
