package org.ctrlbench.models.estimation;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.models.estimation.ControllerSpec.Filter;
import org.ctrlbench.models.estimation.LoopFixture.History;
import org.ctrlbench.models.lqr.SampledPlant;
import org.ctrlbench.models.method.PlantEstimate;
import org.ctrlbench.models.policy.ControlSession;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OutputFeedbackTest {
  private static final String PENDULUM =
      """
      parameters = { a = 48, b = 9.6 }
      states = { theta = { range = 0.5, angle = true }, omega = { range = 3 } }
      inputs.V.limit = 10
      dynamics = { theta = "omega", omega = "a * sin(theta) + b * V - 2.4 * omega" }
      cost = { Q = [100, 1], R = 0.01, horizon = 2 }
      """;

  private static final String ENCODER =
      "sample_time = 0.005, input_delay = 0.01, measured = [\"theta\"]";

  /// Asserts that each estimate from `firstSample` is the state when its command takes effect.
  private static void assertPredictsState(
      LoopFixture loop, History history, int firstSample, double tolerance) {
    Scenario scenario = loop.problem().scenario();
    int delay =
        (int)
            Math.round(
                scenario.getInputDelay() / scenario.getSampleTime() * LoopFixture.STEP_COUNT);
    for (int k = firstSample;
        k * LoopFixture.STEP_COUNT + delay < history.statesByStep().size();
        k++) {
      double[] estimate = history.estimates().get(k);
      assertArrayEquals(
          Arrays.copyOf(
              history.statesByStep().get(k * LoopFixture.STEP_COUNT + delay), estimate.length),
          estimate,
          tolerance,
          scenario + " at sample " + k);
    }
  }

  @Test
  void predictsLinearPlantExactlyAcrossRandomDelaysAndLags() {
    var random = new SplittableRandom(1);
    for (int trial = 0; trial < 12; trial++) {
      // With x2 = 0 at the start, the filter's first guess is right too.
      int inputSteps = random.nextInt(1, trial < 10 ? 70 : 900);
      boolean delaysMeasurement = trial % 3 == 0;
      var loop =
          LoopFixture.of(
              LoopFixture.LINEAR_TASK,
              "sample_time = 0.05, input_delay = %s, measurement_delay = %s, actuator_time_constant = %s, input_gain = %s, measured = %s"
                  .formatted(
                      delaysMeasurement
                          ? 0.0025 * (inputSteps - inputSteps % LoopFixture.STEP_COUNT)
                          : 0.0025 * inputSteps,
                      delaysMeasurement ? 0.05 * random.nextInt(1, 4) : 0,
                      0.08 * random.nextInt(3),
                      random.nextDouble(0.5, 2),
                      trial % 2 == 0 ? "[\"x1\"]" : "[\"x1\", \"x2\"]"));
      assertPredictsState(
          loop, loop.simulate(loop.designLqr(), Map.of(), new double[] {0.01, 0}, 70), 0, 1e-6);
    }
  }

  @Test
  void predictsAcrossFractionalMeasurementDelayAfterStart() {
    var loop =
        LoopFixture.of(
            LoopFixture.LINEAR_TASK,
            "sample_time = 0.05, input_delay = 0.02, measurement_delay = 0.065");
    History history = loop.simulate(loop.designLqr(), Map.of(), new double[] {1, -1}, 30);
    assertPredictsState(loop, history, 2, 1e-8);
    // The step that contains the start is scaled, which is right to first order.
    assertPredictsState(loop, history, 0, 5e-3);
  }

  @Test
  void filterEqualsTextbookKalmanFilter() {
    var loop =
        LoopFixture.of(
            LoopFixture.LINEAR_TASK,
            "sample_time = 0.1, measurement_noise = { x1 = 0.02, x2 = 0.3 }");
    OutputFeedbackLaw law = loop.designLqr();
    Filter filter = Objects.requireNonNull(law.getSpec().filter());
    assertArrayEquals(new double[] {4e-4, 0.09}, filter.measurementVariances(), 1e-15);
    SimpleMatrix response =
        new SampledPlant(loop.problem().model().linearize(), List.of(), 0, 1)
            .computeResponse(0.1)
            .rows(0, 2);
    SimpleMatrix F = response.cols(0, 2);
    SimpleMatrix P = SimpleMatrix.diag(filter.initialVariances());
    var x = new SimpleMatrix(2, 1);
    OutputFeedbackBatch controller = law.createBatch(1);
    controller.start(0, new double[2]);
    var random = new SplittableRandom(2);
    for (int k = 0; k < 40; k++) {
      double[] y = random.doubles(2, -1, 1).toArray();
      SimpleMatrix L = P.mult(P.plus(SimpleMatrix.diag(filter.measurementVariances())).invert());
      x = x.plus(L.mult(new SimpleMatrix(y).minus(x)));
      controller.computeInput(0, y, new double[0], new double[1]);
      // The variance guard changes the gains by up to 1e-4.
      assertArrayEquals(x.transpose().toArray2()[0], controller.getStateEstimate(0), 5e-4);
      double[] sentInput = {random.nextDouble(-1, 1)};
      controller.advance(0, sentInput);
      x = response.mult(x.concatRows(new SimpleMatrix(sentInput)));
      P =
          F.mult(P.minus(L.mult(P)))
              .mult(F.transpose())
              .plus(Matrices.fromRows(filter.processCovariance()));
    }
  }

  @Test
  void findsUnknownVelocityWithinThreeSamples() {
    var loop = LoopFixture.of(PENDULUM, ENCODER);
    assertPredictsState(
        loop, loop.simulate(loop.designLqr(), Map.of(), new double[] {0.3, -3}, 100), 3, 0.015);
  }

  @Test
  void followsWrappedAngleThroughWholeTurns() {
    var loop =
        LoopFixture.of(
            PENDULUM.replace("V.limit = 10", "V.limit = 0.1").replace("2.4 * omega", "0.1 * omega"),
            ENCODER);
    History history = loop.simulate(loop.designLqr(), Map.of(), new double[] {0.3, 12}, 200);
    assertTrue(history.getFinalState()[0] > 3 * Math.PI);
    assertPredictsState(loop, history, 20, 0.15);
  }

  @ParameterizedTest
  @CsvSource({"36, 7.2", "36, 12", "60, 7.2", "60, 12"})
  void stabilizesPlantWithWrongParameters(double a, double b) {
    var loop = LoopFixture.of(PENDULUM, ENCODER);
    assertEquals(
        0,
        loop.simulate(loop.designLqr(), Map.of("a", a, "b", b), new double[] {0.4, 2}, 400)
            .getFinalState()[0],
        1e-6);
  }

  @ParameterizedTest
  @CsvSource({"'[\"x1\"]'", "'[\"x1\", \"x2\"]'"})
  void integratorRemovesOffsetDespiteModelError(String sensors) {
    var loop =
        LoopFixture.of(
            LoopFixture.LINEAR_PLANT
                + "integrators.z.of = \"x1\"\ncost = { Q = { x1 = 10, x2 = 1, z = 50 }, R = 0.5 }\n",
            "sample_time = 0.02, input_delay = 0.05, actuator_time_constant = 0.03, measured = "
                + sensors);
    History history =
        loop.simulate(
            loop.designLqr(), Map.of("a", 4.6, "b", 1.7, "bias", 1.0), new double[] {0.5, 0}, 900);
    assertEquals(0, history.getFinalState()[0], 1e-8);
  }

  @Test
  void integratorRemovesOffsetOfUnmeasuredOutput() {
    var loop =
        LoopFixture.of(
            """
            parameters.load = 0
            states = { x1 = { range = 1 }, x2 = { range = 1 } }
            inputs.u.unit = "N"
            dynamics = { x1 = "x2 - x1", x2 = "u - x2 + load" }
            integrators.z.of = "x2"
            cost = { Q = { x1 = 1, x2 = 1, z = 4 }, R = 1 }
            """,
            "sample_time = 0.05, input_delay = 0.1, measured = [\"x1\"]");
    assertEquals(
        0,
        loop.simulate(loop.designLqr(), Map.of("load", 0.5), new double[2], 900).getFinalState()[1],
        1e-6);
  }

  @Test
  void steepFrictionCausesNoChatter() {
    // An unsmoothed step of 0.005 s would have the slope c h / ε = 5, and so be unstable.
    var loop =
        LoopFixture.of(
            PENDULUM.replace("2.4 * omega", "2.4 * omega - 2 * tanh(omega / 0.002)"), ENCODER);
    List<double[]> commands =
        loop.simulate(loop.designLqr(), Map.of(), new double[] {0.1, 0}, 400).commands();
    for (int k = 390; k < commands.size(); k++) {
      assertEquals(commands.get(k - 1)[0], commands.get(k)[0], 1e-3);
    }
  }

  @Test
  void estimateRecoversFromOutsideDomain() {
    var loop =
        LoopFixture.of(
            """
            states = { h1 = { range = [0.1, 1.9] }, h2 = { range = [0.1, 1.9] } }
            inputs.q.limit = [0, 3]
            dynamics = { h1 = "sqrt(h2) - sqrt(h1)", h2 = "q - sqrt(h2)" }
            equilibrium = { h1 = 1, h2 = { guess = 1 }, q = { guess = 1 } }
            cost = { Q = [1, 1], R = 1 }
            """,
            "sample_time = 0.1, measured = [\"h1\"]");
    OutputFeedbackBatch controller = loop.designLqr().createBatch(1);
    double[] u = new double[1];
    controller.start(0, new double[] {1, Double.NaN});
    double minLevel = 1;
    for (int k = 0; k < 300; k++) {
      controller.computeInput(0, new double[] {k == 1 ? -1 : 1, Double.NaN}, new double[0], u);
      controller.advance(0, new double[] {1});
      minLevel = Math.min(minLevel, controller.getStateEstimate(0)[1]);
    }
    assertTrue(minLevel < 0);
    assertEquals(1, controller.getStateEstimate(0)[1], 1e-2);
  }

  @Test
  void stiffModeNeedsNoSubsteps() {
    var loop =
        LoopFixture.of(
            """
            states = { x = { range = 1 }, i = { range = 1 } }
            inputs.u.unit = "V"
            dynamics = { x = "sin(x) + i", i = "1e6 * (u - i)" }
            cost = { Q = [1, 0], R = 1 }
            """,
            "sample_time = 0.02, input_delay = 0.02, measured = [\"x\"]");
    OutputFeedbackLaw law = loop.designLqr();
    assertEquals(1, law.getSpec().integration().substepCount());
    assertTrue(
        Matrices.computeSpectralRadius(law.linearize(loop.task().frame().getTrim(), false).A())
            < 1);
  }

  @Test
  void rejectsUndetectableSensorsAndNamesMode() {
    var loop =
        LoopFixture.of(
            LoopFixture.LINEAR_TASK.replace("a = 4", "a = 0"),
            "sample_time = 0.1, measured = [\"x2\"]");
    var error =
        assertThrows(
            BadInputException.class, () -> new Trainer(loop.task()).train(Request.of("lqr")));
    assertEquals(EstimationError.NOT_DETECTABLE, error.getCode());
    assertEquals("0", error.getField("pole"));
    assertEquals(List.of("x1"), error.getField("states"));
    assertTrue(error.findFileLocation().isPresent());
  }

  @Test
  void hiddenStateNeedsNoSensor() {
    var loop =
        LoopFixture.of(
            """
            states = { distance = { range = 1 }, v = { range = 1 } }
            inputs.u.unit = "N"
            dynamics = { distance = "v", v = "u - v" }
            design.states.speed = "v"
            cost = { Q = 1, R = 1 }
            """,
            "sample_time = 0.1, measured = [\"v\"]");
    OutputFeedbackLaw law = loop.designLqr();
    assertNull(law.getSpec().filter());
    assertEquals(
        0, loop.simulate(law, Map.of(), new double[] {0, 1}, 150).getFinalState()[1], 1e-8);
  }

  @Test
  void rejectsDelayBeyondPredictorLimit() {
    var error = assertThrows(BadInputException.class, () -> new LoopTiming(1e-3, 0.6, 0.402, 0, 1));
    assertEquals(EstimationError.DELAY_TOO_LONG, error.getCode());
  }

  @Test
  void identifiedNoiseAloneAddsNoFilter() {
    var loop = LoopFixture.of(LoopFixture.LINEAR_TASK, "sample_time = 0.01");
    Problem problem = loop.problem();
    var estimate = new PlantEstimate(problem.model(), ScenarioSpec.parse("measurement_noise=0.01"));
    assertInstanceOf(
        LinearLaw.class,
        OutputFeedback.design(problem, problem.createLqrPolicy(), Optional.of(estimate)).law());
  }

  @Test
  void batchRowsEqualSingleTrajectories() {
    OutputFeedbackLaw law = LoopFixture.of(PENDULUM, ENCODER).designLqr();
    OutputFeedbackBatch batch = law.createBatch(3);
    ControlSession session = law.createSession();
    batch.start(0, new double[] {0.2, Double.NaN});
    batch.start(2, new double[] {0.01, Double.NaN});
    for (int k = 0; k < 10; k++) {
      double[][] y = {{0.01 + 1e-3 * k, Double.NaN}, {0.2, Double.NaN}};
      double[][] u = new double[2][1];
      double[] expected = new double[1];
      batch.computeInputs(new int[] {2, 0}, 2, y, new double[0], u);
      batch.advance(2, u[0]);
      batch.advance(0, u[1]);
      session.computeInput(0.005 * k, y[0], y[0], expected);
      assertArrayEquals(expected, u[0]);
    }
  }
}
