package org.ctrlbench.experiments.logged;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.OptionalDouble;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.identification.IdentificationError;
import org.ctrlbench.models.identification.IdentificationSummary;
import org.ctrlbench.models.identification.IdentificationSummary.ExcludedStretch;
import org.ctrlbench.models.logged.LogSettings;
import org.ctrlbench.models.method.ProgressListener;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.run.LogTrainer;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Run;
import org.ctrlbench.models.run.RunError;
import org.ctrlbench.models.run.RunRecord;
import org.ctrlbench.models.run.Trainer;
import org.ejml.simple.SimpleMatrix;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/// Trains on logs with the faults of real rigs. The synthetic logs were made outside the project,
/// and the expected gains come from SciPy.
class RigLogTest {
  @Test
  void realignsInputThatIsLoggedLate() {
    RunRecord clean = train("pendulum.toml", "clean.csv", "ipa").record();
    RunRecord late = train("pendulum.toml", "late-input.csv", "ipa").record();
    assertGain(new double[][] {{10.304, 2.696}}, clean, 0.01);
    assertGain(new double[][] {{10.304, 2.696}}, late, 0.01);
    assertEquals(-0.04, getSummary(late).inputDelay().value(), 1e-9);
    assertTrue(late.scenario().isEmpty());
  }

  @Test
  void rejectsFlippedSensor() {
    Run run = train("pendulum.toml", "flipped-sensor.csv", "ipa");
    assertEquals(
        IdentificationError.EXACT_EQUATION_CONTRADICTED, run.failure().orElseThrow().getCode());
    assertEquals("theta", run.failure().orElseThrow().getField("state"));
  }

  @Test
  void designsAndScoresForIdentifiedDelay() {
    RunRecord record = train("motor.toml", "motor-delay-40ms.csv", "ipa").record();
    assertEquals(Status.OK, record.status(), record.message());
    assertArrayEquals(new double[] {5, 30}, getSummary(record).getParameterValues(), 0.05);
    assertEquals(OptionalDouble.of(0.04), record.scenario().findNumber(ScenarioSpec.INPUT_DELAY));
    assertEquals(0.005, record.sampleTimeSeconds());
  }

  @Test
  void excludesPushes() {
    RunRecord record = train("dfki-pendulum.toml", "pushes-synthetic.csv", "ipa").record();
    assertGain(new double[][] {{9.10, 2.11}}, record, 0.05);
    assertArrayEquals(
        new double[] {5, 11, 16},
        getSummary(record).excludedStretches().stream()
            .mapToDouble(ExcludedStretch::startSeconds)
            .toArray(),
        0.1);
  }

  @ParameterizedTest
  @ValueSource(strings = {"ipa", "lqr-id"})
  void predictsCostOfRigFromEncoderLog(String method) {
    RunRecord record = train("rig.toml", "encoder-log.csv", method).record();
    assertEquals(Status.OK, record.status(), record.message());
    IdentificationSummary summary = getSummary(record);
    assertArrayEquals(new double[] {48, 9.6, 2.4}, summary.getParameterValues(), 0.2);
    assertEquals(0.01, summary.inputDelay().value(), 1e-9);
    assertEquals(-2, summary.corrections().getFirst().coefficient().value(), 0.1);
    // On the rig itself, a design that is given the true parameters costs 1.887.
    assertEquals(1.887, record.meanCost(), 0.04);
  }

  @Test
  void rejectsScenarioKeyThatLogDetermines() {
    Request request = Request.of("ipa").withScenario(ScenarioSpec.parse("input_delay=0.01"));
    var error =
        assertThrows(
            BadInputException.class,
            () -> train("motor.toml", findResource("motor-delay-40ms.csv"), request));
    assertEquals(RunError.LOG_WITH_SIMULATED_PLANT, error.getCode());
  }

  @ParameterizedTest
  @CsvSource({"lqr-id, 0.05", "ipa, 0.1"})
  void staysNearLeastSquaresGainOfMeasuredPendulum(String method, double tolerance) {
    RunRecord record =
        train("dfki-pendulum.toml", findMeasuredLog("dfki-pendulum-ddp.csv"), Request.of(method))
            .record();
    assertGain(new double[][] {{8.97, 2.17}}, record, tolerance);
  }

  @Test
  void staysNearLeastSquaresGainOfMeasuredHeaters() {
    RunRecord record =
        train("tclab.toml", findMeasuredLog("tclab.txt"), Request.of("ipa")).record();
    // The reference ignores the lag of the sensors. With the input delayed by the 10 s that are
    // identified, least squares gives [3.10, 0.19; −0.13, 1.55].
    assertGain(new double[][] {{3.48, 0}, {-0.25, 1.60}}, record, 0.2);
    assertGain(new double[][] {{3.10, 0.19}, {-0.13, 1.55}}, record, 0.1);
  }

  private static Run train(String taskName, String logName, String method) {
    return train(taskName, findResource(logName), Request.of(method));
  }

  private static Run train(String taskName, Path log, Request request) {
    var trainer = new Trainer(Tasks.load(findResource(taskName).toString()));
    return new LogTrainer(trainer, LogSettings.DEFAULT)
        .train(request, List.of(log), ProgressListener.SILENT);
  }

  private static Path findResource(String name) {
    try {
      return Path.of(RigLogTest.class.getResource(name).toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }

  private static Path findMeasuredLog(String name) {
    Path file =
        Path.of(System.getProperty("ctrlbench.reference", "reference"))
            .resolveSibling("cases")
            .resolve("logs")
            .resolve(name);
    assumeTrue(Files.isRegularFile(file), "needs ../shared/cases/logs/" + name);
    return file;
  }

  private static IdentificationSummary getSummary(RunRecord record) {
    return record.log().identifiedModel().identification();
  }

  private static void assertGain(double[][] expected, RunRecord record, double relativeTolerance) {
    assertEquals(Status.OK, record.status(), record.message());
    var K = new SimpleMatrix(expected);
    assertEquals(
        0,
        new SimpleMatrix(record.gain()).minus(K).normF() / K.normF(),
        relativeTolerance,
        () -> Arrays.deepToString(record.gain()));
  }
}
