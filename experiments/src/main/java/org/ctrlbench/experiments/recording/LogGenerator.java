package org.ctrlbench.experiments.recording;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.DoubleFunction;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.envs.log.InputInterpolation;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.plant.Plant;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.sim.Accuracy;
import org.ctrlbench.envs.sim.ContinuousEpisode;
import org.ctrlbench.envs.sim.Controller;
import org.ctrlbench.envs.sim.Environment;
import org.ctrlbench.envs.sim.Episode;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.Measurement;
import org.ctrlbench.envs.sim.Recording;
import org.ctrlbench.envs.sim.SimulatedEnvironment;
import org.ctrlbench.models.excitation.Multisine;
import org.ctrlbench.models.excitation.MultisineDesigner;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.ProgressListener;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.MeasurementLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.problem.Scenarios;
import org.ctrlbench.models.run.LearningOutcome;
import org.ctrlbench.models.run.Trial;
import org.ctrlbench.models.score.PolicyController;
import org.ctrlbench.numerics.linalg.Matrices;

/// Generates logs of a simulated plant. A row holds what the sensors measure, and the command.
///
/// @param plant the actual plant, which may differ from the model of `problem`
/// @param trim that of `plant`
/// @param sampleRateHz the rate of the rows. If `scenario` is sampled, it must divide its rate
/// @param noiseStandardDeviation of further Gaussian noise on the logged states, in design units,
///   which the controller does not receive
/// @param seed the seed of that noise and of the scenario's
public record LogGenerator(
    Problem problem,
    Plant plant,
    Trim trim,
    Scenario scenario,
    double sampleRateHz,
    double noiseStandardDeviation,
    long seed) {
  static final Recording RECORDING =
      Recording.endpoints(Accuracy.of(1e-10, 1e-12).withMaxSteps(20_000));

  /// The rows, or samples, of one call of the simulation, which bounds its memory.
  private static final int ROWS_PER_CALL = 1024;

  private static final Accuracy CALL_ACCURACY = RECORDING.accuracy().withMaxSteps(2_000_000);
  private static final double MAX_SAMPLE_COUNT = 1e8;

  /// The default duration in slow time constants: three periods of the probe's lowest tone.
  private static final double DEFAULT_TIME_CONSTANT_COUNT = 40;

  private static final double MAX_DEFAULT_ROW_COUNT = 200_000;

  private static final double MAX_NOISE = 1e9;
  private static final double MAX_PROBE_FACTOR = 1e6;

  /// A generated log.
  ///
  /// @param terminationMessage why the log ends early; empty if it is complete
  public record GeneratedLog(Log log, String terminationMessage) {}

  /// One episode under one policy.
  ///
  /// @param initialState in physical units
  /// @param probeFactor scales the multisine that is added to the input; 0 for none
  /// @param interpolation `HELD` runs the controller once for each row, under a zero-order hold,
  ///   unless the scenario has a sample time of its own
  public record LogEpisodeSpec(
      Policy policy,
      double[] initialState,
      double durationSeconds,
      double probeFactor,
      InputInterpolation interpolation) {
    public LogEpisodeSpec {
      if (!(durationSeconds > 0 && Double.isFinite(durationSeconds))) {
        throw new BadInputException(RecordingError.INVALID_LOG_DURATION, durationSeconds);
      }
      if (!(probeFactor >= 0 && probeFactor <= MAX_PROBE_FACTOR)) {
        throw new BadInputException(
            RecordingError.INVALID_PROBE_FACTOR, MAX_PROBE_FACTOR, probeFactor);
      }
    }
  }

  public LogGenerator {
    if (!(sampleRateHz > 0 && Double.isFinite(sampleRateHz))) {
      throw new BadInputException(RecordingError.INVALID_SAMPLE_RATE, sampleRateHz);
    }
    if (!(noiseStandardDeviation >= 0 && noiseStandardDeviation <= MAX_NOISE)) {
      throw new BadInputException(RecordingError.INVALID_NOISE, MAX_NOISE, noiseStandardDeviation);
    }
    double samplesPerRow = 1 / (sampleRateHz * scenario.getSampleTime());
    if (scenario.isSampled() && !(Math.abs(Math.rint(samplesPerRow) / samplesPerRow - 1) <= 1e-9)) {
      throw new BadInputException(
          RecordingError.RATE_NOT_DIVISOR, sampleRateHz, 1 / scenario.getSampleTime());
    }
  }

  /// Creates a generator for a plant with ideal sensors and actuators.
  public LogGenerator(
      Problem problem, Plant plant, double sampleRateHz, double noiseStandardDeviation, long seed) {
    this(
        problem,
        plant,
        problem.frame().getTrim(),
        Scenario.NOMINAL,
        sampleRateHz,
        noiseStandardDeviation,
        seed);
  }

  /// Returns the rate of the default sample time, in Hz.
  public static double getDefaultSampleRate(Problem problem) {
    return NumberFormats.roundToDigits(1 / Scenarios.getDefaultSampleTime(problem.scales()), 1);
  }

  /// Returns the default duration of a probed episode in seconds, to one significant digit.
  public static double getDefaultDuration(Problem problem) {
    double seconds =
        Math.min(
            DEFAULT_TIME_CONSTANT_COUNT / problem.scales().minDecayRate(),
            MAX_DEFAULT_ROW_COUNT / getDefaultSampleRate(problem));
    return NumberFormats.roundToDigits(seconds, 1);
  }

  /// Returns nominal LQR, the policy of a probed episode when no model is given.
  public static Policy createDefaultPolicy(Problem problem) {
    return new Policy(problem.frame(), new LinearLaw(problem.selectStabilizingLqr().K()));
  }

  /// Records one episode, with rows at t = 0, 1/rate, … up to its duration.
  public GeneratedLog recordEpisode(LogEpisodeSpec spec) {
    double lastRowIndex = Math.rint(spec.durationSeconds() * sampleRateHz);
    if (!(lastRowIndex >= 1 && lastRowIndex < LogRecorder.MAX_ROW_COUNT)) {
      throw new BadInputException(
          RecordingError.INVALID_ROW_COUNT, LogRecorder.MAX_ROW_COUNT - 1, lastRowIndex);
    }
    Scenario loopScenario =
        spec.interpolation() == InputInterpolation.HELD && !scenario.isSampled()
            ? scenario.withSampleTime(1 / sampleRateHz)
            : scenario;
    Episode episode = createEnvironment(loopScenario).start(spec.initialState());
    var recorder = new LogRecorder(problem, noiseStandardDeviation, seed);
    recorder.startEpisode();
    Interval last =
        episode instanceof ContinuousEpisode continuous
            ? recordContinuousRows(continuous, spec, (long) lastRowIndex, recorder)
            : recordSampledRows(
                episode,
                createSampledController(spec, loopScenario),
                loopScenario.getSampleTime(),
                (long) lastRowIndex,
                recorder);
    String message =
        last.completed()
            ? ""
            : "%s at t = %s s"
                .formatted(
                    last.outcome().getDescription(), NumberFormats.formatNumber(last.end().time()));
    return new GeneratedLog(recorder.buildLog(), message);
  }

  /// Records the rows up to `lastRowIndex`, and returns the last interval.
  private Interval recordContinuousRows(
      ContinuousEpisode episode, LogEpisodeSpec spec, long lastRowIndex, LogRecorder recorder) {
    var policyController = new PolicyController(spec.policy(), scenario);
    Controller controller = addProbe(policyController, spec.probeFactor());
    double[] controllerState = policyController.createInitialState(spec.initialState());
    for (long firstRow = 0; ; firstRow += ROWS_PER_CALL) {
      long lastRow = Math.min(lastRowIndex, firstRow + ROWS_PER_CALL);
      Interval interval =
          episode.advanceToRow(lastRow, sampleRateHz, controller, controllerState, CALL_ACCURACY);
      if (firstRow == 0) {
        recorder.addRow(0, interval.start().state(), interval.start().input());
      }
      interval.nodes().forEach(row -> recorder.addRow(row.time(), row.state(), row.input()));
      if (lastRow == lastRowIndex || !interval.completed()) {
        return interval;
      }
      controllerState = interval.end().controllerState();
    }
  }

  /// Records the rows up to `lastRowIndex`, and returns the last interval.
  private Interval recordSampledRows(
      Episode episode,
      Controller controller,
      double sampleTime,
      long lastRowIndex,
      LogRecorder recorder) {
    long samplesPerRow = Math.round(1 / (sampleRateHz * sampleTime));
    if ((double) samplesPerRow * lastRowIndex > MAX_SAMPLE_COUNT) {
      throw new BadInputException(
          RecordingError.TOO_MANY_SAMPLES, (double) samplesPerRow * lastRowIndex, MAX_SAMPLE_COUNT);
    }
    // The command of the last row is known only after one more sample period has started.
    long sampleCount = samplesPerRow * lastRowIndex + 1;
    for (long firstSample = 0; ; firstSample += ROWS_PER_CALL) {
      long count = Math.min(ROWS_PER_CALL, sampleCount - firstSample);
      Interval interval = episode.advance(controller, count * sampleTime, RECORDING);
      List<Measurement> measurements = interval.measurements();
      for (int k = 0; k < Math.min(count, measurements.size()); k++) {
        if ((firstSample + k) % samplesPerRow == 0) {
          long rowIndex = (firstSample + k) / samplesPerRow;
          Measurement row = measurements.get(k);
          recorder.addRow(rowIndex / sampleRateHz, row.state(), row.command());
        }
      }
      if (firstSample + count == sampleCount || !interval.completed()) {
        return interval;
      }
    }
  }

  /// Records the episodes that a method runs while it learns, which it must do on one thread.
  public GeneratedLog recordTrainingEpisodes(Trial trial) {
    var recorder = new LogRecorder(problem, noiseStandardDeviation, seed);
    var recordingEnvironment =
        new RecordingEnvironment(createEnvironment(scenario), sampleRateHz, recorder);
    String message =
        switch (trial.learn(recordingEnvironment, ProgressListener.SILENT).outcome()) {
          case LearningOutcome.Completed _, LearningOutcome.BudgetExhausted _ -> "";
          case LearningOutcome.Failed(LearningFailure failure) ->
              String.valueOf(failure.getMessage());
        };
    recordingEnvironment.flushRow();
    return new GeneratedLog(recorder.buildLog(), message);
  }

  private Environment createEnvironment(Scenario loopScenario) {
    return new SimulatedEnvironment(
        plant, problem.frame().getTrim().x(), trim, loopScenario.withSeed(seed));
  }

  private Controller createSampledController(LogEpisodeSpec spec, Scenario loopScenario) {
    // This also checks the law's sample period.
    var policyController = new PolicyController(spec.policy(), loopScenario);
    List<Integer> unmeasuredStates = loopScenario.getUnmeasuredStates();
    boolean hasSensors =
        spec.policy().law() instanceof MeasurementLaw law
            ? Collections.disjoint(law.getMeasuredIndices(), unmeasuredStates)
            : unmeasuredStates.stream().noneMatch(this::isFedBack);
    if (!hasSensors) {
      List<String> names = plant.getEquations().getStateNames();
      throw new BadInputException(
          RecordingError.CONTROLLER_LACKS_SENSOR,
          unmeasuredStates.stream().map(names::get).toList());
    }
    if (spec.policy().law() instanceof MeasurementLaw law) {
      return new MeasurementLawController(
          law, problem, plant.getEquations().getInputs(), createProbe(spec.probeFactor()));
    }
    return new SelfStartingController(
        addProbe(policyController, spec.probeFactor()),
        policyController::createInitialState,
        loopScenario.getSampleTime());
  }

  private boolean isFedBack(int stateIndex) {
    return Arrays.stream(problem.coordinates().Sx())
        .limit(problem.coordinates().feedbackStateCount())
        .anyMatch(row -> row[stateIndex] != 0);
  }

  /// Returns `controller` with the probe added to its input.
  private Controller addProbe(Controller controller, double probeFactor) {
    if (probeFactor == 0) {
      return controller;
    }
    DoubleFunction<double[]> probe = createProbe(probeFactor);
    return (time, x, controllerState, u, derivative) -> {
      controller.control(time, x, controllerState, u, derivative);
      double[] addition = probe.apply(time);
      for (int j = 0; j < u.length; j++) {
        u[j] += addition[j];
      }
    };
  }

  /// Returns Su⁻¹ probe(t), in an array that the next call overwrites.
  private DoubleFunction<double[]> createProbe(double probeFactor) {
    Multisine probe = MultisineDesigner.designForLogging(problem, sampleRateHz, probeFactor);
    double[][] SuInverse = problem.coordinates().SuInverse();
    double[] addition = new double[SuInverse.length];
    return time -> {
      double[] v = probe.computeInput(time);
      for (int j = 0; j < addition.length; j++) {
        addition[j] = Matrices.dot(SuInverse[j], v);
      }
      return addition;
    };
  }
}
