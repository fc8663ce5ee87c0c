package org.ctrlbench.models.identification;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.DoubleStream;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.log.InputInterpolation;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.identification.IdentificationSummary.ParameterEstimate;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.problem.Problem;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// The expected values are those with which [SimulatedRig] recorded each log.
class PlantIdentifierTest {
  private static final String PENDULUM =
      """
      parameters = { a = 40, b = 12, d = 2 }
      inputs = { V = {} }
      cost = { Q = [100, 1], R = 0.1 }
      [states]
      theta = { range = 0.5, unit = "rad" }
      omega = { range = 3 }
      [dynamics]
      theta = "omega"
      omega = "a * sin(theta) + b * V - d * omega%s"
      """;

  private static final Map<String, Double> ACTUAL = Map.of("a", 48.0, "b", 9.6, "d", 2.4);
  private static final double[] ACTUAL_VALUES = {48, 9.6, 2.4};
  private static final Problem PROBLEM = Problem.of(createPendulum(""));
  private static final IdentificationOptions EPISODES =
      IdentificationOptions.forEpisodes(InputInterpolation.HELD);
  private static final IdentificationOptions LOGS =
      IdentificationOptions.forInstrumentLogs(Optional.empty());

  @Test
  void recoversParametersFromCleanClosedLoopData() {
    IdentificationSummary summary = identify(createRig(""), EPISODES).summary();
    assertParameters(summary, 1e-4);
    assertEquals(List.of(), summary.corrections());
    assertEquals(0, summary.inputDelay().value());
    assertTrue(summary.validation().unexplained().get("theta") < 1e-3);
  }

  /// The feedback passes the noise to the input, which biases a least-squares fit.
  @ParameterizedTest
  @CsvSource({"0.01, 0.1, 0", "0.004, NaN, 0.4"})
  void coversTrueParametersAtStatedRate(double angleNoise, double rateNoise, double inputNoise) {
    SimulatedRig rig = createRig("");
    rig.noise[0] = angleNoise;
    rig.noise[1] = rateNoise;
    rig.inputNoise = inputNoise;
    rig.rowCount = 500;
    int logCount = Boolean.getBoolean("long") ? 400 : 40;
    var scores = new ArrayList<Double>();
    int spuriousCount = 0;
    for (int seed = 0; seed < logCount; seed++) {
      IdentificationSummary summary =
          PlantIdentifier.identifyPlant(PROBLEM, List.of(rig.recordLog(seed)), EPISODES).summary();
      spuriousCount += summary.corrections().isEmpty() && summary.inputDelay().value() == 0 ? 0 : 1;
      for (int k = 0; k < ACTUAL_VALUES.length; k++) {
        ParameterEstimate estimate = summary.parameters().get(k);
        scores.add((estimate.value() - ACTUAL_VALUES[k]) / estimate.standardError());
      }
    }
    double coverage =
        scores.stream().filter(z -> Math.abs(z) < 1.96).count() / (double) scores.size();
    double rmsScore = Math.sqrt(scores.stream().mapToDouble(z -> z * z).average().orElseThrow());
    assertTrue(coverage >= 0.9, "coverage " + coverage);
    // Standard errors that were merely large would cover too.
    assertEquals(1, rmsScore, 0.25);
    assertEquals(0, scores.stream().mapToDouble(z -> z).average().orElseThrow(), 0.35);
    assertTrue(
        spuriousCount <= logCount / 40, "logs with a spurious term or delay: " + spuriousCount);
  }

  @Test
  void identifiesDelayAndFrictionFromEncoderAlone() {
    SimulatedRig rig = createRig(" - 2 * tanh(omega / 0.005)");
    rig.substepCount = 16;
    rig.delaySubstepCount = 32;
    rig.rowCount = 3000;
    rig.noise[1] = Double.NaN;
    rig.resolutions[0] = Math.TAU / 2048;
    IdentifiedPlant plant = identify(rig, LOGS);
    IdentificationSummary summary = plant.summary();
    assertParameters(summary, 0.04);
    assertEquals(0.02, summary.inputDelay().value(), 1e-12);
    assertEquals(1, summary.corrections().size());
    assertTrue(summary.corrections().getFirst().isFriction());
    assertEquals(-2, summary.corrections().getFirst().coefficient().value(), 0.15);
    // Rounding to a resolution Δ has the standard deviation Δ / √12.
    assertEquals(1, summary.sensors().getFirst().noise() * Math.sqrt(12) / rig.resolutions[0], 0.1);
    assertEquals(
        OptionalDouble.of(0.02),
        plant.toPlantEstimate().scenario().findNumber(ScenarioSpec.INPUT_DELAY));
    assertTrue(plant.model().getEquations().hasSteepTerms());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 6, 13})
  void findsDelayThatIsNoWholeNumberOfRows(int substepCount) {
    SimulatedRig rig = createNoisyRig("");
    rig.delaySubstepCount = substepCount;
    IdentificationSummary summary = identify(rig, EPISODES).summary();
    assertEquals(substepCount * 0.0025, summary.inputDelay().value(), 4e-4);
    assertParameters(summary, 0.03);
  }

  @Test
  void findsDelayLongerThanProbeCorrelation() {
    Task task =
        Tasks.parseTask(
            "motor",
            """
            parameters = { a = 4, b = 20 }
            states = { w = { range = 30 } }
            inputs = { volts = {} }
            dynamics = { w = "-a * w + b * volts" }
            cost = { Q = 1, R = 100 }
            """);
    var rig = new SimulatedRig(task.createActualModel(Map.of("a", 5.0, "b", 30.0)), 0);
    rig.delaySubstepCount = 4 * 27;
    rig.noise[0] = 0.1;
    IdentificationSummary summary =
        PlantIdentifier.identifyPlant(Problem.of(task), List.of(rig.recordLog(0)), LOGS).summary();
    assertEquals(0.27, summary.inputDelay().value(), 1e-3);
    assertEquals(30, summary.getParameterValues()[1], 0.3);
  }

  @Test
  void appliesDeclaredDelayLagAndGain() {
    SimulatedRig rig = createNoisyRig("");
    rig.delaySubstepCount = 4;
    rig.actuatorTimeConstant = 0.02;
    rig.inputGain = 1.3;
    Task task =
        Tasks.parseTask(
            "declared",
            PENDULUM.formatted("")
                + """
                [scenario]
                sample_time = 0.01
                input_delay = 0.01
                actuator_time_constant = 0.02
                input_gain = 1.3
                """);
    IdentifiedPlant plant =
        PlantIdentifier.identifyPlant(Problem.of(task), List.of(rig.recordLog(0)), EPISODES);
    assertParameters(plant.summary(), 0.03);
    assertEquals(new IdentificationSummary.Estimate(0.01, 0), plant.summary().inputDelay());
    assertTrue(plant.toPlantEstimate().scenario().findNumber(ScenarioSpec.INPUT_DELAY).isEmpty());
  }

  @Test
  void movesTrimBySensorOffsets() {
    SimulatedRig rig = createNoisyRig("");
    rig.offsets[0] = 0.03;
    rig.offsets[1] = -0.1;
    IdentifiedPlant plant = identify(rig, LOGS);
    assertEquals(List.of(), plant.summary().corrections());
    assertArrayEquals(rig.offsets, plant.model().getFrame().getTrim().x(), 2e-3);
    assertEquals(0, plant.model().getFrame().getTrim().getInput(0), 1e-9);
  }

  @Test
  void excludesAndReportsPushes() {
    SimulatedRig rig = createNoisyRig("");
    rig.rowCount = 2000;
    rig.disturbance = t -> t >= 4 && t < 4.5 ? 1.5 : t >= 13 && t < 14 ? -1 : 0;
    IdentificationSummary summary = identify(rig, LOGS).summary();
    assertParameters(summary, 0.02);
    assertArrayEquals(
        new double[] {4, 4.5, 13, 14},
        summary.excludedStretches().stream()
            .flatMapToDouble(
                stretch -> DoubleStream.of(stretch.startSeconds(), stretch.endSeconds()))
            .toArray(),
        0.2);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        " - 1.5 * omega * abs(omega)",
        " + 10 * theta^2",
        " + 1.5 * theta * V",
        " - 6 * theta * omega"
      })
  void addsMissingTermAndKeepsKinematicsExact(String term) {
    SimulatedRig rig = createNoisyRig(term);
    rig.probeAmplitude = 1.5;
    rig.rowCount = 2000;
    IdentifiedPlant plant = identify(rig, EPISODES);
    assertEquals(1, plant.summary().corrections().size(), plant.summary().corrections().toString());
    assertEquals(List.of(), plant.summary().excludedStretches());
    assertEquals(
        new Expr.Variable("omega"), plant.model().getEquations().getDerivatives().getFirst());
    double[] expected = new double[2];
    double[] actual = new double[2];
    double[] x = {0.2, -1.5};
    double[] u = {2};
    createPendulum(term).createPlant(ACTUAL).computeDerivative(x, u, expected);
    plant.model().getPlant().computeDerivative(x, u, actual);
    assertArrayEquals(expected, actual, 0.3);
  }

  @Test
  void fitsOnlyParametersWithoutCorrection() {
    IdentifiedPlant plant =
        identify(createNoisyRig(" - 1.5 * omega * abs(omega)"), EPISODES.withoutCorrection());
    assertSame(PROBLEM.model().getEquations(), plant.model().getEquations());
  }

  @Test
  void restoresModelFromSummaryJson() {
    SimulatedRig rig = createNoisyRig(" - 1.5 * omega * abs(omega)");
    rig.offsets[1] = 0.1;
    IdentifiedPlant plant = identify(rig, LOGS);
    IdentificationSummary restored =
        Json.MAPPER.convertValue(Json.toTree(plant.summary()), IdentificationSummary.class);
    assertEquals(plant.summary(), restored);
    double[] expected = new double[2];
    double[] actual = new double[2];
    plant.model().getPlant().computeDerivative(new double[] {0.2, 1}, new double[] {1}, expected);
    restored
        .applyToModel(PROBLEM.model())
        .getPlant()
        .computeDerivative(new double[] {0.2, 1}, new double[] {1}, actual);
    assertArrayEquals(expected, actual);
  }

  @Test
  void leavesUnidentifiableCombinationAtNominalValue() {
    // Only k / m and c / m act, and the sizes span 21 orders of magnitude.
    Task task =
        Tasks.parseTask(
            "ratio",
            """
            parameters = { m = 1e-9, k = 4e-8, c = 2e-9, b = 3e12, unused = 7 }
            states = { x = { range = 1 }, v = { range = 6 } }
            inputs = { u = {} }
            dynamics = { x = "v", v = "(-k * x - c * v) / m + 1e-11 * b * u" }
            cost = { Q = [1, 0.1], R = 1 }
            """);
    var rig = new SimulatedRig(task.createActualModel(Map.of("k", 4.8e-8, "b", 2e12)), 0, 0);
    Arrays.fill(rig.noise, 1e-3);
    IdentificationSummary summary =
        PlantIdentifier.identifyPlant(Problem.of(task), List.of(rig.recordLog(0)), EPISODES)
            .summary();
    double[] p = summary.getParameterValues();
    assertArrayEquals(
        new double[] {1, 1, 1},
        new double[] {p[1] / p[0] / 48, p[2] / p[0] / 2, p[3] / 2e12},
        2e-3);
    // The geometric mean of m, k and c has no effect.
    assertEquals(1, Math.cbrt(p[0] * p[1] * p[2] / 8e-26), 0.02);
    assertEquals(7, p[4]);
    assertEquals(
        List.of(false, false, false, true, false),
        summary.parameters().stream().map(ParameterEstimate::isDetermined).toList());
  }

  @ParameterizedTest
  @CsvSource({"400, 0.01", "20000, 0.01", "20000, NaN"})
  void identifiesStiffPlant(double rate, double currentNoise) {
    Task task =
        Tasks.parseTask(
            "stiff",
            """
            parameters = { a = 4, b = 10, r = 2 }
            states = { w = { range = 3 }, i = { range = 1 } }
            inputs = { u = {} }
            dynamics = { w = "-a * w - w^3 + b * i", i = "%s * (u - r * i - 0.5 * w)" }
            cost = { Q = [1, 0], R = 1 }
            """
                .formatted(rate / 2));
    var rig =
        new SimulatedRig(task.createActualModel(Map.of("a", 3.0, "b", 13.0, "r", 2.5)), 0.3, 0);
    rig.substepCount = 8 + (int) (rate / 100);
    rig.noise[0] = 0.01;
    rig.noise[1] = currentNoise;
    IdentifiedPlant plant =
        PlantIdentifier.identifyPlant(Problem.of(task), List.of(rig.recordLog(0)), LOGS);
    double[] p = plant.summary().getParameterValues();
    // Without a current sensor, only b / r is determined.
    assertEquals(3, p[0], 0.06);
    assertEquals(5.2, p[1] / p[2], 0.06);
    assertEquals(List.of(), plant.summary().corrections());
  }

  @Test
  @EnabledIfSystemProperty(named = "long", matches = "true")
  void averagesRowsOfLongLogWithoutBias() {
    SimulatedRig rig = createNoisyRig("");
    rig.sampleTime = 2e-4;
    rig.substepCount = 1;
    rig.rowCount = 120_000;
    rig.delaySubstepCount = 50;
    rig.probeAmplitude = 4;
    IdentificationSummary summary = identify(rig, LOGS).summary();
    assertParameters(summary, 0.02);
    assertEquals(0.01, summary.inputDelay().value(), 1e-4);
    assertEquals(rig.noise[0], summary.sensors().getFirst().noise(), 0.05 * rig.noise[0]);
  }

  @Test
  void reconstructsUnmeasuredStateAndAppliedInput() {
    SimulatedRig rig = createRig("");
    rig.delaySubstepCount = 8;
    Log complete = rig.recordLog(0);
    Log reconstructed =
        PlantIdentifier.identifyPlant(PROBLEM, List.of(scaleRate(complete, Double.NaN)), EPISODES)
            .reconstructLog();
    assertTrue(reconstructed.getRowCount() > 0.99 * complete.getRowCount());
    for (int row = 0; row < reconstructed.getRowCount(); row++) {
      int originalRow = (int) Math.round(reconstructed.getTime(row) / rig.sampleTime);
      assertEquals(complete.getValue(1, originalRow), reconstructed.getValue(1, row), 5e-3);
      assertEquals(complete.getValue(2, originalRow - 2), reconstructed.getValue(2, row), 0.02);
    }
  }

  @ParameterizedTest
  @ValueSource(doubles = {-1, 2, 0.0175})
  void rejectsSensorThatContradictsExactEquation(double factor) {
    Log log = scaleRate(createNoisyRig("").recordLog(0), factor);
    LearningFailure failure =
        assertThrows(
            LearningFailure.class,
            () -> PlantIdentifier.identifyPlant(PROBLEM, List.of(log), LOGS));
    assertEquals(IdentificationError.EXACT_EQUATION_CONTRADICTED, failure.getCode());
    assertEquals(1, factor * (Double) failure.getField("ratio"), 0.1);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 12})
  void rejectsTooFewRows(int rowCount) {
    SimulatedRig rig = createRig("");
    rig.rowCount = rowCount;
    assertEquals(
        IdentificationError.TOO_FEW_ROWS,
        assertThrows(LearningFailure.class, () -> identify(rig, EPISODES)).getCode());
  }

  @Test
  void rejectsLogWithoutSensors() {
    SimulatedRig rig = createRig("");
    Arrays.fill(rig.noise, Double.NaN);
    assertEquals(
        IdentificationError.NO_MEASURED_STATE,
        assertThrows(LearningFailure.class, () -> identify(rig, LOGS)).getCode());
  }

  private static Log scaleRate(Log log, double factor) {
    var builder = new Log.Builder("scaled", 3);
    for (int row = 0; row < log.getRowCount(); row++) {
      builder.addRow(
          log.getTime(row),
          new double[] {log.getValue(0, row), factor * log.getValue(1, row), log.getValue(2, row)});
    }
    return builder.build(List.of());
  }

  private static Task createPendulum(String addedTerm) {
    return Tasks.parseTask("pendulum", PENDULUM.formatted(addedTerm));
  }

  private static SimulatedRig createRig(String addedTerm) {
    return new SimulatedRig(createPendulum(addedTerm).createActualModel(ACTUAL), 10, 1);
  }

  private static SimulatedRig createNoisyRig(String addedTerm) {
    SimulatedRig rig = createRig(addedTerm);
    rig.noise[0] = 0.0025;
    rig.noise[1] = 0.015;
    return rig;
  }

  private static IdentifiedPlant identify(SimulatedRig rig, IdentificationOptions options) {
    return PlantIdentifier.identifyPlant(PROBLEM, List.of(rig.recordLog(0)), options);
  }

  private static void assertParameters(IdentificationSummary summary, double relativeTolerance) {
    for (int k = 0; k < ACTUAL_VALUES.length; k++) {
      assertEquals(
          1,
          summary.getParameterValues()[k] / ACTUAL_VALUES[k],
          relativeTolerance,
          summary::toString);
    }
  }
}
