package org.ctrlbench.fvi.training;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.fvi.backend.FviSession;
import org.ctrlbench.fvi.backend.OptimizerSpec;
import org.ctrlbench.fvi.backend.RolloutSpec;
import org.ctrlbench.fvi.backend.TargetBatch;
import org.ctrlbench.fvi.backend.UnitNoisePerturbation;
import org.ctrlbench.fvi.backend.cpu.CpuBackend;
import org.ctrlbench.fvi.backend.cpu.TrainingSet;
import org.ctrlbench.fvi.critic.NetworkCritic;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.problem.FeatureMap;
import org.ctrlbench.fvi.settings.FviSettings;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Trainer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

/// Loads the authors' weights and compares with the outputs of the authors' programs.
class FviReferenceValuesTest {
  /// The authors' order of the HSV's states. Their network does not take the altitude h.
  private static final List<String> HSV_STATE_ORDER =
      List.of("s1", "s2", "s3", "s4", "h", "z1", "z2");

  private JsonNode reference;
  private Trainer trainer;
  private NetworkCritic critic;
  private double[][] states;
  private int[] stateIndices;

  private record IterationOutput(float[] targets, EnsembleWeights weights) {}

  @ParameterizedTest
  @ValueSource(
      strings = {
        "pendulum_cfvi",
        "pendulum_rfvi",
        "sos_random",
        "hsv_cfvi",
        "hsv_rfvi",
        "hsv_warm_start",
        "swingup_cfvi",
        "swingup_rfvi",
        "cartpole_cfvi"
      })
  void matchesValuePolicyTargetsAndFiveOptimizerSteps(String name) throws IOException {
    loadReference(name);
    Problem problem = trainer.getProblem();
    Law law = critic.createGreedyPolicy(problem).law();
    IterationOutput cfvi = runIteration("cfvi");
    IterationOutput rfvi = runIteration("rfvi");
    var fittedCritic = new NetworkCritic(critic.getFeatureMap(), cfvi.weights());
    // The authors' value is a reward, so it has the opposite sign.
    for (int k = 0; k < states.length; k++) {
      double[] gradient = new double[stateIndices.length];
      double[] u = new double[problem.coordinates().getInputCount()];
      critic.gradient(states[k], gradient);
      law.act(states[k], states[k], u);
      assertReference("/V/" + k, -critic.value(states[k]));
      for (int i = 0; i < stateIndices.length; i++) {
        assertReference("/dVdx/" + k + "/" + i, -gradient[stateIndices[i]]);
      }
      for (int j = 0; j < u.length; j++) {
        assertReference("/u/" + k + "/" + j, u[j]);
      }
      assertReference("/cost_rate/" + k, problem.cost().rate(states[k], u));
      assertReference("/target_cfvi/" + k, -cfvi.targets()[k]);
      assertReference("/target_rfvi_unit_noise/" + k, -rfvi.targets()[k]);
      assertReference("/V_after_5_steps/" + k, -fittedCritic.value(states[k]));
    }
  }

  /// The expected costs come from an independent high-accuracy integration.
  @ParameterizedTest
  @CsvSource({"pendulum_cfvi, 9.02", "hsv_cfvi, 40.98", "swingup_cfvi, 13.38"})
  void reproducesCostOfPublishedNetwork(String name, double expectedCost) throws IOException {
    loadReference(name);
    Policy policy = critic.createGreedyPolicy(trainer.getProblem());
    assertEquals(
        expectedCost, trainer.evaluator(Map.of(), 2).score(policy).meanCost(), 1e-3 * expectedCost);
  }

  /// The authors score with Euler steps of 4 ms, hold each input for two steps, and clamp the
  /// state.
  @Test
  void reproducesCartPoleCostUnderPublishedProtocol() throws IOException {
    loadReference("cartpole_cfvi");
    Problem problem = trainer.getProblem();
    Law law = critic.createGreedyPolicy(problem).law();
    double[][] bounds = resolveSettings("cfvi").rollout().clipBounds();
    double[] u = new double[1];
    double[] derivative = new double[4];
    double totalCost = 0;
    for (double[] initialState : trainer.getTask().initialStates()) {
      double[] x = initialState.clone();
      for (int step = 0; step < 1250; step++) {
        if (step % 2 == 0) {
          law.act(x, x, u);
        }
        totalCost += 0.004 * problem.cost().rate(x, u);
        problem.model().computeDerivative(x, u, derivative);
        for (int i = 0; i < x.length; i++) {
          x[i] =
              Math.clamp(
                  problem.coordinates().wrapAngle(i, x[i] + 0.004 * derivative[i]),
                  bounds[i][0],
                  bounds[i][1]);
        }
      }
    }
    assertEquals(14.24, totalCost / trainer.getTask().initialStates().size(), 0.01);
  }

  private void loadReference(String name) throws IOException {
    reference =
        Json.MAPPER.readTree(PublishedNetworks.resolveFile("probes.json").toFile()).get(name);
    trainer = new Trainer(Tasks.load(name.substring(0, name.indexOf('_'))));
    List<String> stateNames = trainer.getTask().getCoordinates().stateNames();
    stateIndices =
        (name.startsWith("hsv") ? HSV_STATE_ORDER : stateNames)
            .stream()
                .mapToInt(
                    state -> state.equals("h") ? stateNames.size() - 1 : stateNames.indexOf(state))
                .toArray();
    FeatureMap featureMap = FeatureMap.createPublished(trainer.getTask().getCoordinates());
    critic =
        new NetworkCritic(
            featureMap,
            PublishedNetworks.readWeights(
                name, featureMap, resolveSettings("cfvi").network().beta()));
    states = new double[reference.get("x").size()][stateIndices.length];
    for (int k = 0; k < states.length; k++) {
      for (int i = 0; i < stateIndices.length; i++) {
        states[k][stateIndices[i]] = reference.get("x").get(k).get(i).asDouble();
      }
    }
  }

  private FviSettings resolveSettings(String method) {
    JsonNode settings = trainer.trial(Request.of(method).withPreset(Preset.PAPER)).settings();
    return Json.MAPPER.convertValue(settings, FviSettings.class);
  }

  /// Computes the paper preset's targets and applies five full-batch optimizer steps.
  private IterationOutput runIteration(String method) {
    var components =
        new FviComponents(trainer.getProblem(), resolveSettings(method), Optional.of(critic));
    RolloutSpec paper = components.createTrainingRollout(components.selectClipBox(List.of()));
    var rollout =
        new RolloutSpec(
            new UnitNoisePerturbation(paper.perturbation()),
            paper.scheme(),
            paper.dt(),
            paper.halfRanges(),
            paper.clipBounds());
    try (FviSession session =
        new CpuBackend().openSession(components.loop, critic.getWeights(), 1)) {
      TargetBatch targets =
          session.computeTargets(
              List.of(states), rollout, components.createTargetSpec(Double.POSITIVE_INFINITY), 0);
      float[] computedTargets = targets.getTargets();
      // The gradient of the absolute error is discontinuous, so the fit must use the authors' exact
      // targets.
      for (int k = 0; k < states.length; k++) {
        ((TrainingSet) targets).targets()[k] =
            -reference.requiredAt("/target_cfvi/" + k).floatValue();
      }
      session.fitNetwork(targets, new OptimizerSpec(5, states.length, 1e-4), 0);
      return new IterationOutput(computedTargets, session.getWeights());
    }
  }

  private void assertReference(String pointer, double actual) {
    double expected = reference.requiredAt(pointer).asDouble();
    assertEquals(expected, actual, 1e-4 * (1 + Math.abs(expected)), pointer);
  }
}
