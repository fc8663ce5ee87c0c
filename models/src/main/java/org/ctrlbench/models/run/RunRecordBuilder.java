package org.ctrlbench.models.run;

import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.logged.LogReport;
import org.ctrlbench.models.method.Knowledge;
import org.ctrlbench.models.method.Learned;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.score.Score;
import org.ctrlbench.models.score.StabilityCheck;
import org.ctrlbench.models.score.StabilityMargins;
import org.ctrlbench.numerics.Internal;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.NullNode;

/// Assembles a [RunRecord]. Until a setter says otherwise, the record describes a run of which only
/// the request is known: it has no settings, unknown counts and no policy.
///
/// The status must be set by [#setCheckResult] or by `setFailure`.
@Internal
public final class RunRecordBuilder {
  private static final String LOG_DEPARTURE =
      "It learned from windows of a log, about the trim of the model identified from it."
          + " Candidates were compared on that model.";

  private static final String LOG_EVALUATION_NOTE =
      "It was checked on the model identified from the log, and was not scored on the real plant.";

  private final String task;
  private final Preset preset;
  private final long seed;
  private final double @Nullable [] initialState;
  private final int threadCount;
  private String method;
  private PlantSpec plant;
  private @Nullable Double sampleTimeSeconds;
  private @Nullable PlantSpec trainedOn;
  private Budget budget;
  private @Nullable Status status;
  private String message = "";
  private @Nullable String warning;
  private JsonNode settings = Json.MAPPER.createObjectNode();
  private Knowledge knowledge = Knowledge.UNKNOWN;
  private List<String> departures = List.of();
  private Counts counts = Counts.createEmpty(Counts.DataSource.UNKNOWN);
  private double trainSeconds;
  private int timedRepeatCount;
  private double @Nullable [][] gain;
  private @Nullable Double meanCost;
  private @Nullable Double meanCostStandardError;
  private @Nullable Integer drawCount;
  private @Nullable Double medianCost;
  private @Nullable Double successRate;
  private @Nullable Double constraintViolationRate;
  private @Nullable List<Boolean> successes;
  private @Nullable Double tailFraction;
  private @Nullable StabilityMargins margins;
  private @Nullable LqrComparison lqr;
  private JsonNode diagnostics = NullNode.getInstance();
  private @Nullable LogReport log;
  private PlatformInfo platform;

  /// Starts the record of `request` on the task named `taskName`.
  public RunRecordBuilder(String taskName, Request request) {
    task = taskName;
    method = request.method();
    preset = request.preset();
    seed = request.seed();
    plant = request.getPlant();
    budget = request.budget();
    initialState = request.initialState().orElse(null);
    threadCount = request.threadCount();
    platform = PlatformInfo.detectCurrent();
  }

  /// Starts from a copy of `record`.
  public RunRecordBuilder(RunRecord record) {
    task = record.task();
    method = record.method();
    preset = record.preset();
    seed = record.seed();
    plant = record.getPlant();
    sampleTimeSeconds = record.sampleTimeSeconds();
    trainedOn = record.trainedOn();
    budget = record.budget();
    initialState = record.initialState();
    status = record.status();
    message = record.message();
    warning = record.warning();
    settings = record.settings();
    knowledge = record.knowledge();
    departures = record.departures();
    counts = record.counts();
    trainSeconds = record.trainSeconds();
    timedRepeatCount = record.timedRepeatCount();
    threadCount = record.threadCount();
    gain = record.gain();
    meanCost = record.meanCost();
    meanCostStandardError = record.meanCostStandardError();
    drawCount = record.drawCount();
    medianCost = record.medianCost();
    successRate = record.successRate();
    constraintViolationRate = record.constraintViolationRate();
    successes = record.successes();
    tailFraction = record.tailFraction();
    margins = record.margins();
    lqr = record.lqr();
    diagnostics = record.diagnostics();
    log = record.log();
    platform = record.platform();
  }

  /// Sets the method's name, resolved settings, knowledge, departures and back end, and the sample
  /// time.
  public RunRecordBuilder setTrial(Trial trial) {
    method = trial.getMethodName();
    settings = trial.isApplicable() ? trial.settings() : Json.MAPPER.createObjectNode();
    knowledge = trial.getKnowledge();
    departures = trial.getDepartures();
    platform =
        platform.withBackend(trial.isPrepared() ? trial.findBackendName().orElse(null) : null);
    return setSampleTime(trial.getScenario().getSampleTime());
  }

  /// Sets the scenario's sample time, which is 0 for continuous-time control.
  public RunRecordBuilder setSampleTime(double seconds) {
    sampleTimeSeconds = seconds > 0 ? seconds : null;
    return this;
  }

  /// Sets what the environment observed of an external learner.
  public RunRecordBuilder setExternalTraining(
      Counts runCounts, double seconds, Knowledge modelKnowledge) {
    knowledge = modelKnowledge;
    return setUsage(runCounts, new WarmTimer.Timing(seconds, 0));
  }

  public RunRecordBuilder setBudget(Budget newBudget) {
    budget = newBudget;
    return this;
  }

  /// Marks the run as a test on `testPlant` of a controller that was trained on the present plant.
  public RunRecordBuilder setTestPlant(PlantSpec testPlant) {
    PlantSpec trainingPlant = Objects.requireNonNullElse(trainedOn, plant);
    setPlant(testPlant);
    trainedOn = trainingPlant;
    return this;
  }

  /// Sets the status, the message, the scores and the margins from `check`. The message ends with
  /// any warning that was set before.
  public RunRecordBuilder setCheckResult(StabilityCheck check) {
    status = check.getStatus();
    String scoreWarnings =
        check.getWarnings().stream().map(ErrorDetail::message).collect(Collectors.joining(" "));
    message =
        Stream.of(
                check.getMessage(),
                scoreWarnings,
                warning,
                log == null ? null : LOG_EVALUATION_NOTE)
            .filter(sentence -> sentence != null && !sentence.isEmpty())
            .collect(Collectors.joining(" "));
    Score score = check.score();
    meanCost = score.meanCost();
    meanCostStandardError = score.getStandardError();
    drawCount = score.drawCosts().isEmpty() ? null : score.getDrawCount();
    medianCost = score.getMedianCost();
    successRate = score.getSuccessRate();
    constraintViolationRate = score.getConstraintViolationRate();
    successes = score.getSuccesses();
    tailFraction = score.getTailFraction();
    margins = check.computeMargins().orElse(null);
    lqr = null;
    return this;
  }

  /// Sets the comparison with nominal LQR. Call it after [#setCheckResult].
  public RunRecordBuilder setLqrComparison(LqrComparison comparison) {
    lqr = comparison;
    return this;
  }

  /// Sets the status and the message of a run that has no usable policy, and so no cost.
  public RunRecordBuilder setFailure(Status failureStatus, String errorMessage) {
    status = failureStatus;
    message = errorMessage;
    warning = null;
    meanCost = null;
    meanCostStandardError = null;
    drawCount = null;
    medianCost = null;
    successRate = null;
    constraintViolationRate = null;
    successes = null;
    tailFraction = null;
    margins = null;
    lqr = null;
    return this;
  }

  /// Sets the status, the message and any diagnostics from `failure`.
  public RunRecordBuilder setFailure(LearningFailure failure) {
    setDiagnostics(failure.getDiagnostics());
    return setFailure(failure.getStatus(), failure.getDetail().message());
  }

  /// Returns the record.
  ///
  /// @throws IllegalStateException if no status was set
  public RunRecord build() {
    if (status == null) {
      throw new IllegalStateException("Call setCheckResult or setFailure before build.");
    }
    return new RunRecord(
        task,
        method,
        preset,
        seed,
        plant.actual(),
        plant.scenario(),
        sampleTimeSeconds,
        trainedOn,
        budget,
        initialState,
        status,
        message,
        warning,
        settings,
        knowledge,
        departures,
        counts,
        trainSeconds,
        timedRepeatCount,
        threadCount,
        gain,
        meanCost,
        meanCostStandardError,
        drawCount,
        medianCost,
        successRate,
        constraintViolationRate,
        successes,
        tailFraction,
        margins,
        lqr,
        diagnostics,
        log,
        platform);
  }

  RunRecordBuilder setUsage(Counts runCounts, WarmTimer.Timing timing) {
    counts = runCounts;
    trainSeconds = timing.seconds();
    timedRepeatCount = timing.repeatCount();
    return this;
  }

  /// Sets the warning and the diagnostics of `learned`, and the gain of its policy at the trim.
  RunRecordBuilder setLearned(Learned learned, double[][] policyGain) {
    warning = learned.warning().isBlank() ? null : learned.warning().strip();
    gain = policyGain;
    setDiagnostics(learned.diagnostics());
    return this;
  }

  /// Marks the run as learned from logs. This replaces the method's own knowledge and departures:
  /// the model supplies the trim and ranks the candidates, and the method does not run the plant.
  RunRecordBuilder setLogReport(LogReport report) {
    log = report;
    knowledge = Knowledge.MODEL;
    departures = List.of(LOG_DEPARTURE);
    return this;
  }

  /// Changes the plant of a finished run. Its logs describe the previous plant, and are removed.
  RunRecordBuilder setPlant(PlantSpec newPlant) {
    if (successRate == null
        && warning == null
        && status == Status.OK
        && log == null
        && !message.isEmpty()) {
      // Release 0.1.0 stored no warning key. A passed check adds nothing to the message.
      warning = message;
    }
    plant = newPlant;
    sampleTimeSeconds = null;
    trainedOn = null;
    log = null;
    return this;
  }

  RunRecordBuilder clearDetails() {
    settings = NullNode.getInstance();
    gain = null;
    diagnostics = NullNode.getInstance();
    return this;
  }

  private void setDiagnostics(@Nullable Record value) {
    if (value != null) {
      diagnostics = Json.toTree(value);
    }
  }
}
