package org.ctrlbench.models.estimation;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.models.lqr.SampledPlant;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/// The expected gains are from SciPy's `solve_discrete_are`, on the plant with a state for the
/// actuator and for each pending command, and with the cost discretized by Van Loan's method.
class LawRedesignerTest {
  private static double[] parseNumbers(String text) {
    return Arrays.stream(text.split(" ", -1)).mapToDouble(Double::parseDouble).toArray();
  }

  private static double[] getLinearGain(LoopFixture loop, Law law) {
    return assertInstanceOf(LinearLaw.class, loop.design(law).law()).K()[0];
  }

  @ParameterizedTest
  @CsvSource({"1, 5.58991399389 2.26076970409", "0.8, 6.98739249237 2.82596213012"})
  void holdGivesPlainSampledLqr(double inputGain, String expected) {
    var loop =
        LoopFixture.of(LoopFixture.LINEAR_TASK, "sample_time = 0.1, input_gain = " + inputGain);
    assertArrayEquals(
        parseNumbers(expected), getLinearGain(loop, loop.problem().createLqrPolicy().law()), 1e-9);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          input_delay = 0.2 | 7.79570946391 3.30965224457 0.603753661438 0.499144073571
          input_delay = 0.037 | 5.93695273224 2.43055942123 0.173519369174
          input_delay = 0.137 | 7.00877855837 2.94216332068 0.210288208668 0.499144073571
          input_delay = 0.06, measurement_delay = 0.077 | 7.00877855837 2.94216332068 0.210288208668 0.499144073571
          actuator_time_constant = 0.15 | 15.0664020462 6.14516706543 1.88791070702
          input_delay = 0.137, actuator_time_constant = 0.15, input_gain = 0.8 | 23.6479986944 9.97519685673 2.55620267694 0.494637159424 1.27430986069
          """)
  void controllerIsLqrOfAugmentedPlant(String keys, String expected) {
    var loop = LoopFixture.of(LoopFixture.LINEAR_TASK, "sample_time = 0.1, " + keys);
    LinearController controller = loop.designLqr().linearize(loop.task().frame().getTrim(), false);
    assertArrayEquals(
        parseNumbers(expected),
        controller.D().concatColumns(controller.C()).negative().toArray2()[0],
        1e-8);
  }

  @Test
  void sampledLqrHoldsIntegratorError() {
    var loop =
        LoopFixture.of(
            LoopFixture.LINEAR_PLANT
                + "integrators.z.of = \"x1\"\ncost = { Q = { x1 = 10, x2 = 1, z = 5 }, R = 0.5 }\n",
            "sample_time = 0.1");
    double[] K = getLinearGain(loop, loop.problem().createLqrPolicy().law());
    List<String> names = loop.task().getCoordinates().stateNames();
    assertArrayEquals(
        new double[] {7.215493679323, 2.5479994249602, 2.3506071052202},
        Stream.of("x1", "x2", "z").mapToDouble(name -> K[names.indexOf(name)]).toArray(),
        1e-9);
  }

  @Test
  void suboptimalGainIsKeptUnderFineHold() {
    var loop = LoopFixture.of(LoopFixture.LINEAR_TASK, "sample_time = 1e-4");
    assertArrayEquals(
        new double[] {20, 1}, getLinearGain(loop, new LinearLaw(new double[][] {{20, 1}})), 5e-3);
  }

  @Test
  void destabilizingGainIsNotRepaired() {
    var loop = LoopFixture.of(LoopFixture.LINEAR_TASK, "sample_time = 0.1");
    assertArrayEquals(
        new double[] {1, 1}, getLinearGain(loop, new LinearLaw(new double[][] {{1, 1}})));
  }

  @Test
  void continuousScenarioCompensatesOnlyInputGain() {
    var loop = LoopFixture.of(LoopFixture.LINEAR_TASK, "input_gain = 0.5");
    Policy lqr = loop.problem().createLqrPolicy();
    assertSame(lqr, OutputFeedback.design(loop.problem(), lqr, Scenario.NOMINAL));
    assertArrayEquals(
        new double[] {10, 2}, getLinearGain(loop, new LinearLaw(new double[][] {{5, 1}})));
  }

  @Test
  void nonlinearLawIsUnchangedUnderFineHold() {
    var loop = LoopFixture.of(LoopFixture.LINEAR_TASK, "sample_time = 0.01");
    Law law = loop.createGreedyLaw();
    assertSame(law, loop.design(law).law());
  }

  @ParameterizedTest
  @CsvSource({
    "sample_time = 0.4",
    "'sample_time = 0.1, actuator_time_constant = 0.6, input_gain = 0.7'"
  })
  void lookAheadStabilizesNonlinearLawWherePlainHoldFails(String keys) {
    var loop = LoopFixture.of(LoopFixture.LINEAR_TASK, keys);
    Scenario scenario = loop.problem().scenario();
    var plant =
        new SampledPlant(
            loop.problem().model().linearize(),
            List.of(),
            scenario.getActuatorTimeConstant(),
            scenario.getInputGain());
    var plainGain = new SimpleMatrix(1, plant.getStateCount());
    plainGain.insertIntoThis(0, 0, Matrices.fromRows(loop.problem().lqr().K()));
    assertTrue(
        plant
            .discretize(SimpleMatrix.identity(3), scenario.getSampleTime())
            .computeCostMatrix(plainGain)
            .map(P -> P.get(0, 0) > 20)
            .orElse(true));
    var law = (OutputFeedbackLaw) loop.design(loop.createGreedyLaw()).law();
    int sampleCount = (int) (8 / scenario.getSampleTime());
    assertEquals(
        0, loop.simulate(law, Map.of(), new double[] {1, 0}, sampleCount).getFinalState()[0], 1e-6);
  }

  @Test
  void rejectsSampleTimeThatHidesOscillation() {
    // The mode at ±2πj returns to its start in each sample, whatever the held input.
    var loop =
        LoopFixture.of(
            """
            states = { x1 = { range = 1 }, x2 = { range = 6 } }
            inputs.u.unit = "N"
            dynamics = { x1 = "0.1 * x1 + 2 * pi * x2", x2 = "-2 * pi * x1 + 0.1 * x2 + u" }
            cost = { Q = [1, 1], R = 1 }
            """,
            "sample_time = 1");
    var error =
        assertThrows(
            BadInputException.class,
            () -> OutputFeedback.requireDetectable(loop.problem(), loop.problem().scenario()));
    assertEquals(EstimationError.NO_SAMPLED_GAIN, error.getCode());
  }
}
