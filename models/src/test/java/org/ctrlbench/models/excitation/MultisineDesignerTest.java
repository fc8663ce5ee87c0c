package org.ctrlbench.models.excitation;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.excitation.Multisine.Tone;
import org.ctrlbench.models.problem.Problem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// The plant is dx/dt = u with Q = R = 1. LQR gives K = 1, so |H(iω)| = 1 / √(1 + ω²).
class MultisineDesignerTest {
  private static Problem createIntegrator(String inputTable) {
    return Problem.of(
        Tasks.parseTask(
            "integrator",
            """
            states.x.range = 1
            inputs.u = { %s }
            dynamics.x = "u"
            cost = { Q = 1, R = 1 }
            """
                .formatted(inputTable)));
  }

  @Test
  void sizesTonesByClosedLoopResponse() {
    List<Tone> tones = MultisineDesigner.designForLogging(createIntegrator(""), 100, 2).tones();
    assertEquals(5, tones.size());
    for (int k = 0; k < tones.size(); k++) {
      // One decade that ends at 1.5 times the closed-loop pole.
      double frequency = 0.15 * Math.pow(10, k / 4.0);
      assertEquals(frequency, tones.get(k).frequency(), 1e-9);
      assertEquals(
          2 * 0.25 * Math.hypot(1, frequency) / Math.sqrt(5), tones.get(k).amplitude(), 1e-9);
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"[-0.1, 0.1]", "[-0.1, 5]", "[-5, 0.1]", "[-0.1, inf]"})
  void boundsAmplitudesByNearerInputLimit(String limit) {
    Problem problem = createIntegrator("limit = " + limit);
    List<Tone> learningTones = MultisineDesigner.designForLearning(problem, 60).tones();
    double sumOfSquares =
        learningTones.stream().mapToDouble(tone -> tone.amplitude() * tone.amplitude()).sum();
    assertEquals(0.6 * 0.1, Math.sqrt(sumOfSquares), 1e-12);

    List<Tone> loggingTones = MultisineDesigner.designForLogging(problem, 100, 1).tones();
    assertEquals(0.6 * 0.1, loggingTones.stream().mapToDouble(Tone::amplitude).sum(), 1e-12);
  }

  @Test
  void limitsFrequencyBySampleRate() {
    Multisine multisine = MultisineDesigner.designForLogging(createIntegrator(""), 1, 1);
    assertEquals(2 * Math.PI / 16, multisine.tones().getLast().frequency(), 1e-12);
  }

  @Test
  void assignsDistinctFrequenciesToInputs() {
    Multisine multisine = MultisineDesigner.designForLearning(Problem.of(Tasks.load("hsv")), 100);
    List<Tone> tones = multisine.tones();
    for (int k = 1; k < tones.size(); k++) {
      assertTrue(tones.get(k).frequency() > tones.get(k - 1).frequency());
    }
    assertEquals(tones.size() / 2, multisine.getInputTones(0).size());
    assertEquals(tones.size() / 2, multisine.getInputTones(1).size());
  }

  @Test
  void sumsTonesWithSchroederPhases() {
    var multisine = new Multisine(2, List.of(new Tone(0, 1, 2), new Tone(1, 3, 5)));
    // The phases are 0 and π / 2.
    assertArrayEquals(
        new double[] {2 * Math.sin(0.4), 5 * Math.cos(1.2)}, multisine.computeInput(0.4), 1e-12);
  }
}
