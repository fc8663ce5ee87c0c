package org.ctrlbench.adp.algorithm;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import java.util.SplittableRandom;
import org.ctrlbench.adp.AdpTestTasks;
import org.ctrlbench.adp.CtviMethod;
import org.ctrlbench.adp.basis.BasisSet;
import org.ctrlbench.adp.data.DataRequest;
import org.ctrlbench.adp.data.Dataset;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.adp.data.SamplingRegion;
import org.ctrlbench.adp.rollout.RolloutDataSource;
import org.ctrlbench.adp.rollout.RolloutRunner;
import org.ctrlbench.adp.settings.CtviSettings;
import org.ctrlbench.models.basis.Basis;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.problem.Problem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// The plant is dx/dt = u with Q = R = 1, the critic V = p x², and the policy u = −K x. The damped
/// Bellman equation is 2 K p + λ (p − p_current) = 1 + K², and the improved gain is p.
class AdpAlgorithmTest {
  private static final Problem PROBLEM = AdpTestTasks.createProblem(AdpTestTasks.INTEGRATOR);
  private static final PlantContext PLANT = AdpTestTasks.createPlant(AdpTestTasks.INTEGRATOR);
  private static final Basis CRITIC = Basis.parse(List.of("x^2"), List.of("x"));
  private static final BasisSet CRITIC_BASES = new BasisSet(0, CRITIC, List.of(), CRITIC);
  private static final BasisSet ACTOR_BASES =
      new BasisSet(0, CRITIC, List.of(Basis.parse(List.of("x"), List.of("x"))), CRITIC);

  private static AdpAlgorithm createAlgorithm(String method) {
    return switch (method) {
      case "irl" -> new IrlAlgorithm(PLANT, PROBLEM.model().getInputGain());
      case "spi" -> new BatchSpiAlgorithm(PLANT, PROBLEM.model());
      case "radp" -> new RadpAlgorithm(PLANT);
      default ->
          new CtviAlgorithm(
              PLANT, new CtviMethod().defaults(PROBLEM, Preset.DEFAULT), new double[0][]);
    };
  }

  /// The behavior policy has K = 0.5, so each step is off-policy.
  private static Dataset collectData(AdpAlgorithm algorithm) {
    return new RolloutDataSource(
            new RolloutRunner(PLANT, new SplittableRandom(0), 0.25, 1e-11),
            new SplittableRandom(1),
            1)
        .collectData(
            new DataRequest(
                AdpTestTasks.createScalarLaw(0.5),
                algorithm.getRequiredContent(),
                SamplingRegion.STATE_RANGES,
                20,
                0));
  }

  private static PolicyIterate createIterate(double gain, BasisSet bases) {
    return new PolicyIterate(
        AdpTestTasks.createScalarLaw(gain), bases, new double[] {gain}, new double[0][]);
  }

  @ParameterizedTest
  @CsvSource({
    "irl, 2, 0", "spi, 2, 0", "radp, 2, 0", "ctvi, 2, 0",
    "irl, -1, 5", "spi, -1, 5", "radp, -1, 5", "ctvi, -1, 5"
  })
  void solvesDampedBellmanEquation(String method, double gain, double damping) {
    AdpAlgorithm algorithm = createAlgorithm(method);
    BasisSet bases = algorithm instanceof GreedyAlgorithm ? CRITIC_BASES : ACTOR_BASES;
    PolicyIterate next =
        algorithm
            .createStep(bases, collectData(algorithm))
            .computeNextIterate(createIterate(gain, bases), damping);
    double expected = (1 + gain * gain + damping * gain) / (2 * gain + damping);
    assertEquals(expected, next.criticWeights()[0], 1e-5);
    assertEquals(-expected, PLANT.computeInput(next.law(), new double[] {1})[0], 1e-5);
  }

  @Test
  void integratesRiccatiFlowInExplicitCtvi() {
    CtviSettings paper = new CtviMethod().defaults(PROBLEM, Preset.PAPER);
    var settings =
        new CtviSettings(
            2,
            List.of(),
            List.of(),
            List.of(),
            false,
            1,
            "0",
            paper.initial(),
            paper.data(),
            paper.search());
    var algorithm = new CtviAlgorithm(PLANT, settings, new double[0][]);
    AdpAlgorithm.IterationStep step = algorithm.createStep(ACTOR_BASES, collectData(algorithm));
    // dp/ds = 1 − p² from p = 0 gives p = tanh s.
    PolicyIterate first = step.computeNextIterate(createIterate(0, ACTOR_BASES), 0);
    assertEquals(Math.tanh(0.5), first.criticWeights()[0], 1e-8);
    assertEquals(Math.tanh(1), step.computeNextIterate(first, 0).criticWeights()[0], 1e-8);
  }

  @Test
  void interpolatesToLargerStageWithZeroPadding() {
    Basis quartic = Basis.parse(List.of("x^2", "x^4"), List.of("x"));
    var target =
        new PolicyIterate(
            AdpTestTasks.createScalarLaw(0),
            new BasisSet(4, quartic, List.of(), quartic),
            new double[] {5, 8},
            new double[0][]);
    PolicyIterate result =
        createIterate(1, CRITIC_BASES).interpolateWeights(target, 0.25, createAlgorithm("irl"));
    assertArrayEquals(new double[] {2, 2}, result.criticWeights());
    // u = −½ V′(1) = −½ (4 + 8)
    assertEquals(-6, PLANT.computeInput(result.law(), new double[] {1})[0], 1e-12);
  }

  @Test
  void constrainsOnlyOddTermsNearAngleDiscontinuity() {
    PlantContext plant =
        AdpTestTasks.createPlant(
            AdpTestTasks.INTEGRATOR.replace("x.range = 1", "x = { range = 3.14, angle = true }"));
    var constraints =
        new PeriodicityConstraints(plant, Basis.parse(List.of("x^2", "x^3"), List.of("x")));
    assertEquals(List.of(), constraints.computeRows(new double[] {2}));
    double cubicJump = 2 * Math.pow(Math.PI, 3);
    assertArrayEquals(
        new double[] {0, 5 * cubicJump / plant.valueMetric().getTimeConstantSeconds()},
        constraints.computeRows(new double[] {-3}).getFirst(),
        1e-9);
  }
}
