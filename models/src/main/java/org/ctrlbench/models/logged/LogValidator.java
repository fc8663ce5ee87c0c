package org.ctrlbench.models.logged;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.log.InputInterpolation;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.log.SegmentedLog;
import org.ctrlbench.envs.log.WindowPlanner;
import org.ctrlbench.envs.log.WindowPlanner.SegmentSource;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.models.identification.IdentificationOptions;
import org.ctrlbench.models.identification.IdentificationSummary;
import org.ctrlbench.models.identification.IdentifiedPlant;
import org.ctrlbench.models.identification.PlantIdentifier;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.LoggedDataset;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.problem.Scales;
import org.jspecify.annotations.Nullable;

/// Identifies a plant from logs, and runs the checks that must pass before learning. It stops at
/// the first failure.
final class LogValidator {
  /// A score margin below this leaves the interpolation of the input undecided.
  private static final double MIN_INTERPOLATION_MARGIN = 4;

  /// Rows within this fraction of the declared sample time are the controller's own samples.
  private static final double SAMPLE_TIME_TOLERANCE = 0.05;

  private final Problem problem;
  private final LogSettings settings;
  private final boolean isInstrumentLog;
  private final List<SegmentedLog> logs;

  // The results so far, for the report.
  private @Nullable IdentifiedPlant plant;
  private int windowCount;
  private double coverage;
  private List<LogReport.SignalSummary> signals = List.of();
  private LogReport.@Nullable IdentifiedModel identifiedModel;

  /// Creates a validator for the user's logs, or else for a learner's episodes, whose units and
  /// excitation are right by construction.
  LogValidator(Problem problem, List<Log> logs, LogSettings settings, boolean isInstrumentLog) {
    this.problem = problem;
    this.settings = settings;
    this.isInstrumentLog = isInstrumentLog;
    Equations equations = problem.model().getEquations();
    this.logs =
        logs.stream()
            .filter(log -> log.getRowCount() > 0)
            .map(log -> new SegmentedLog(log, equations))
            .toList();
  }

  LogAnalysis analyzeLogs() {
    try {
      return runChecks();
    } catch (LearningFailure failure) {
      return new LogAnalysis.Rejected(
          createReport(failure.getDetail().message()), failure, Optional.ofNullable(plant));
    }
  }

  private LogAnalysis runChecks() {
    WindowPlanner planner = WindowSet.createPlanner(problem, settings.pointCount());
    checkRawLogs(planner);
    IdentifiedPlant identified = identifyPlant();
    plant = identified;
    DesignModel model = identified.model();
    List<SegmentSource> sources =
        identified.explainsRawLogs()
            ? logs.stream().map(this::createSource).toList()
            : List.of(reconstructSource(identified));
    WindowSet windowSet =
        checkWindows(WindowSet.of(problem, planner.planCoveringWindows(sources)), sources);
    Linearization linearization = model.linearize();
    double relativeChange = UnitChecks.checkModelChange(problem, linearization, isInstrumentLog);
    if (isInstrumentLog) {
      UnitChecks.checkSamplingInterval(problem, linearization, computeMeanStepSeconds());
    }
    var uncertainty = new ModelUncertaintyCheck(problem, identified);
    double relativeResidual = windowSet.computeRelativeResidual(problem, model);
    double maxExcessCost = uncertainty.getMaxExcessCost();
    identifiedModel =
        new LogReport.IdentifiedModel(
            model.getParameterValues(),
            null,
            model.getFrame().getTrim(),
            relativeChange,
            relativeResidual,
            uncertainty.computeGainStandardError(),
            Double.isFinite(maxExcessCost) ? maxExcessCost : null,
            identified.summary());
    Optional<LearningFailure> failure = uncertainty.findLinearFailure();
    if (failure.isPresent()) {
      throw failure.get();
    }
    var dataset =
        new LoggedDataset(
            identified.toPlantEstimate(),
            windowSet.shiftToFrame(problem.frame(), model.getFrame()),
            relativeResidual,
            listNoiseLevels(identified.summary()));
    return new LogAnalysis.Accepted(createReport(""), dataset, identified, uncertainty);
  }

  private void checkRawLogs(WindowPlanner planner) {
    windowCount =
        planner.planCoveringWindows(logs.stream().map(this::createSource).toList()).size();
    checkWindowCount(windowCount);
    if (isInstrumentLog) {
      UnitChecks.checkSamplingInterval(
          problem, problem.model().linearize(), computeMeanStepSeconds());
      logs.forEach(log -> UnitChecks.checkStateRange(problem, log.getLog()));
    }
  }

  private IdentifiedPlant identifyPlant() {
    IdentificationOptions options =
        isInstrumentLog
            ? IdentificationOptions.forInstrumentLogs(findKnownInterpolation())
            : IdentificationOptions.forEpisodes(InputInterpolation.HELD);
    return PlantIdentifier.identifyFromSegmentedLogs(problem, logs, options);
  }

  private Optional<InputInterpolation> findKnownInterpolation() {
    if (settings.inputInterpolation() != LogSettings.InterpolationMode.AUTO) {
      return Optional.of(InputInterpolation.valueOf(settings.inputInterpolation().name()));
    }
    return hasRowPerSample() ? Optional.of(InputInterpolation.HELD) : Optional.empty();
  }

  private boolean hasRowPerSample() {
    return Math.abs(problem.scenario().getSampleTime() / computeMeanStepSeconds() - 1)
        < SAMPLE_TIME_TOLERANCE;
  }

  private double computeMeanStepSeconds() {
    double seconds = 0;
    long stepCount = 0;
    for (SegmentedLog log : logs) {
      for (SegmentedLog.Segment segment : log.findSegments(InputInterpolation.HELD)) {
        seconds += log.getDurationSeconds(segment);
        stepCount += segment.getStepCount();
      }
    }
    return seconds / stepCount;
  }

  private SegmentSource createSource(SegmentedLog log) {
    InputInterpolation interpolation;
    if (settings.inputInterpolation() != LogSettings.InterpolationMode.AUTO) {
      interpolation = InputInterpolation.valueOf(settings.inputInterpolation().name());
    } else {
      interpolation =
          plant == null || log.isInputPiecewiseConstant()
              ? InputInterpolation.HELD
              : plant.summary().interpolation();
    }
    return new SegmentSource(log, interpolation, log.findSegments(interpolation));
  }

  private SegmentSource reconstructSource(IdentifiedPlant identified) {
    var log = new SegmentedLog(identified.reconstructLog(), problem.model().getEquations());
    return new SegmentSource(
        log, InputInterpolation.HELD, log.findSegments(InputInterpolation.HELD));
  }

  /// Returns the windows to learn from: all of them if they pass, and otherwise the largest subset
  /// without the shortest ones that does. Noise masks slow dynamics in short windows.
  private WindowSet checkWindows(WindowSet allWindows, List<SegmentSource> sources) {
    windowCount = allWindows.windows().size();
    checkWindowCount(windowCount);
    var firstAnalysis = new ExcitationAnalysis(problem, allWindows);
    ExcitationAnalysis analysis = firstAnalysis;
    WindowSet windowSet = allWindows;
    while (analysis.findError().isPresent()) {
      windowSet = windowSet.withoutShortestWindows();
      if (windowSet.windows().size() < getRequiredWindowCount()) {
        windowSet = allWindows;
        analysis = firstAnalysis;
        break;
      }
      analysis = new ExcitationAnalysis(problem, windowSet);
    }
    signals = analysis.getSignals();
    windowCount = windowSet.windows().size();
    double rowCount = logs.stream().mapToLong(log -> log.getLog().getRowCount()).sum();
    coverage =
        Math.min(1, windowSet.countCoveredRows(sources) * computeRowRatio(sources) / rowCount);
    Optional<ErrorDetail> error = analysis.findError();
    if (isInstrumentLog && error.isPresent()) {
      throw new LearningFailure(Status.INSUFFICIENT_DATA, error.get());
    }
    return windowSet;
  }

  /// Returns the number of logged rows that one row of `sources` stands for.
  private double computeRowRatio(List<SegmentSource> sources) {
    IdentifiedPlant identified = Objects.requireNonNull(plant);
    return identified.explainsRawLogs()
        ? 1
        : (double) identified.summary().fittedRowCount()
            / sources.getFirst().segmentedLog().getLog().getRowCount();
  }

  private int getRequiredWindowCount() {
    Coordinates coordinates = problem.coordinates();
    return 2
        * (coordinates.size() - coordinates.integrators().size() + coordinates.getInputCount() + 2);
  }

  private void checkWindowCount(int count) {
    int requiredCount = getRequiredWindowCount();
    Scales scales = problem.scales();
    UnitChecks.requireCondition(
        count >= requiredCount,
        LogValidationError.TOO_FEW_WINDOWS,
        count,
        requiredCount,
        Math.max(10 / scales.minDecayRate(), requiredCount / scales.maxEigenvalueModulus()),
        10 * scales.maxEigenvalueModulus());
  }

  private List<Double> listNoiseLevels(IdentificationSummary summary) {
    return problem.model().getEquations().getStateNames().stream()
        .map(name ->
            summary.sensors().stream()
                .filter(sensor -> sensor.state().equals(name))
                .mapToDouble(IdentificationSummary.SensorEstimate::noise)
                .sum())
        .toList();
  }

  private LogReport createReport(String errorMessage) {
    return new LogReport(
        settings,
        logs.stream().map(this::summarizeFile).toList(),
        windowCount,
        coverage,
        signals,
        identifiedModel,
        errorMessage);
  }

  private String describeInterpolation(SegmentedLog log) {
    if (settings.inputInterpolation() != LogSettings.InterpolationMode.AUTO) {
      return "as set";
    }
    if (log.isInputPiecewiseConstant()) {
      return "inferred: it is piecewise constant";
    }
    if (hasRowPerSample()) {
      return "inferred: the rows are the task's samples";
    }
    if (plant == null) {
      return "assumed";
    }
    return plant.getInterpolationScoreMargin() > MIN_INTERPOLATION_MARGIN
        ? "inferred: the prediction error is lower"
        : "assumed: the prediction errors are about equal; set log.input to choose";
  }

  private LogReport.FileSummary summarizeFile(SegmentedLog log) {
    SegmentSource source = createSource(log);
    var notes = new ArrayList<>(log.getLog().getNotes());
    if (log.getGapCount() > 0) {
      notes.add(
          "split at %s in time".formatted(MessageFormats.formatCount(log.getGapCount(), "gap")));
    }
    if (log.getStateJumpCount() > 0) {
      notes.add(
          "split at %s of a state, such as a reset or an outlier"
              .formatted(MessageFormats.formatCount(log.getStateJumpCount(), "jump")));
    }
    if (source.interpolation() == InputInterpolation.SMOOTH && log.hasInputJumps()) {
      notes.add("split where the input jumps between rows");
    }
    return new LogReport.FileSummary(
        log.getLog().getName(),
        log.getLog().getRowCount(),
        source.segments().stream().mapToDouble(log::getDurationSeconds).sum(),
        source.segments().size(),
        source.interpolation(),
        describeInterpolation(log),
        notes,
        LogDigest.computeSha256(log.getLog()));
  }
}
