package org.ctrlbench.models.run;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.design.ModelUsage;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.sim.PlantUsage;
import org.ctrlbench.models.logged.LogAnalysis;
import org.ctrlbench.models.logged.LogReport;
import org.ctrlbench.models.logged.LogSettings;
import org.ctrlbench.models.logged.LqrConsistencyCheck;
import org.ctrlbench.models.logged.ModelUncertaintyCheck;
import org.ctrlbench.models.method.Learned;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.PlantEstimate;
import org.ctrlbench.models.method.ProgressListener;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.score.Evaluator;
import org.ctrlbench.numerics.Internal;

/// Trains from recorded trajectories. It validates the logs and identifies a model from them. The
/// real plant is not available, so the policy is evaluated on that model.
public final class LogTrainer {
  private final Trainer trainer;
  private final LogSettings settings;

  /// Creates a trainer for logs of the task of `trainer`.
  public LogTrainer(Trainer trainer, LogSettings settings) {
    this.trainer = trainer;
    this.settings = settings;
  }

  /// Learns from CSV files. They are not read if the method cannot use logs.
  ///
  /// @throws BadInputException if a file is invalid, or `request` describes a simulated plant
  public Run train(Request request, List<Path> files, ProgressListener progress) {
    return train(request, () -> analyzeLogs(request.getPlant(), files), progress);
  }

  /// Learns from logs that are in memory.
  ///
  /// @throws BadInputException if `request` describes a simulated plant
  public Run train(Request request, Log... logs) {
    return train(
        request,
        () -> analyzeLogs(request.getPlant(), _ -> List.of(logs)),
        ProgressListener.SILENT);
  }

  /// Learns from logs that were analyzed before, in their scenario rather than that of `request`.
  /// The training time includes that of the analysis.
  @Internal
  public Run train(Request request, AnalyzedLogs logs, ProgressListener progress) {
    return train(request.withScenario(logs.knownScenario()), () -> logs, progress);
  }

  /// Reads CSV files, identifies the plant and validates both.
  ///
  /// @param plant may give the sample time and the sensors
  /// @throws BadInputException if a file is invalid, or `plant` has any other key
  @Internal
  public AnalyzedLogs analyzeLogs(PlantSpec plant, List<Path> files) {
    Equations equations = trainer.getTask().equations();
    return analyzeLogs(plant, unmeasured -> settings.readLogs(files, equations, unmeasured));
  }

  /// @param logReader gives the logs, from the indices of the states without a sensor
  private AnalyzedLogs analyzeLogs(PlantSpec plant, Function<List<Integer>, List<Log>> logReader) {
    requireKnownKeysOnly(plant);
    Problem problem = trainer.getProblem().withScenario(trainer.resolveScenario(plant));
    List<Log> logs = logReader.apply(problem.scenario().getUnmeasuredStates());
    long startNanos = System.nanoTime();
    LogAnalysis analysis = LogAnalysis.of(problem, logs, settings);
    return new AnalyzedLogs(
        plant.scenario(), problem, analysis, (System.nanoTime() - startNanos) / 1e9);
  }

  private static void requireKnownKeysOnly(PlantSpec plant) {
    ScenarioSpec scenario = plant.scenario();
    boolean hasActualOnlyKeys =
        !scenario.isIdeal()
            && !scenario.without(ScenarioSpec.SAMPLE_TIME, ScenarioSpec.MEASURED).isEmpty();
    if (!plant.actual().isEmpty() || hasActualOnlyKeys) {
      throw new BadInputException(RunError.LOG_WITH_SIMULATED_PLANT);
    }
  }

  private Run train(Request request, Supplier<AnalyzedLogs> analyzer, ProgressListener progress) {
    requireKnownKeysOnly(request.getPlant());
    if (request.initialState().isPresent()) {
      throw new BadInputException(RunError.LOG_WITH_SIMULATED_PLANT);
    }
    Trial trial = trainer.trial(request);
    Optional<String> unsupportedReason = trial.getLogUnsupportedReason();
    if (unsupportedReason.isPresent()) {
      return Run.createFailed(
          trainer
              .createBuilder(request, trial)
              .setUsage(Counts.createEmpty(Counts.DataSource.LOG), new WarmTimer.Timing(0, 0)),
          new LearningFailure(
              Status.NOT_APPLICABLE,
              RunError.LOG_NOT_SUPPORTED,
              trial.getMethodName(),
              unsupportedReason.get()));
    }
    AnalyzedLogs logs = analyzer.get();
    Problem problem = logs.problem();
    double analysisSeconds = logs.elapsedSeconds();
    return switch (logs.analysis()) {
      case LogAnalysis.Rejected rejected ->
          Run.createFailed(
              createBuilder(
                  request,
                  trial,
                  rejected.report(),
                  Counts.createEmpty(Counts.DataSource.LOG),
                  analysisSeconds),
              rejected.failure());
      case LogAnalysis.Accepted accepted -> {
        PlantEstimate estimate = accepted.dataset().plantEstimate();
        Request identifiedRequest = request.withScenario(logs.createScoringScenario());
        Scenario scenario = trainer.resolveScenario(identifiedRequest.getPlant());
        var evaluator = new Evaluator(problem, estimate.model(), scenario, request.threadCount());
        MeteredOutcome result = trial.learn(accepted.dataset(), progress);
        RunRecordBuilder builder =
            createBuilder(
                    identifiedRequest,
                    trial,
                    accepted.report(),
                    result.counts(),
                    analysisSeconds + result.elapsedSeconds())
                .setSampleTime(scenario.getSampleTime());
        var noiseFreeEvaluator =
            new Evaluator(
                problem, estimate.model(), scenario.withoutNoise(), request.threadCount());
        var lqrCheck =
            new LqrConsistencyCheck(problem, accepted.report(), estimate, noiseFreeEvaluator);
        yield trainer.completeRun(
            builder, checkOutcome(result.outcome(), lqrCheck, accepted.uncertainty()), evaluator);
      }
    };
  }

  private static LearningOutcome checkOutcome(
      LearningOutcome outcome, LqrConsistencyCheck lqrCheck, ModelUncertaintyCheck uncertainty) {
    if (!(outcome instanceof LearningOutcome.Completed(Learned learned))) {
      return outcome;
    }
    return lqrCheck
        .findFailure(learned)
        .or(() -> uncertainty.findFailure(learned.policy()))
        .<LearningOutcome>map(LearningOutcome.Failed::new)
        .orElseGet(() -> new LearningOutcome.Completed(lqrCheck.addWarnings(learned)));
  }

  private RunRecordBuilder createBuilder(
      Request request, Trial trial, LogReport report, Counts learnerCounts, double elapsedSeconds) {
    return trainer
        .createBuilder(request, trial)
        .setLogReport(report)
        .setUsage(countUsage(report, learnerCounts), new WarmTimer.Timing(elapsedSeconds, 0));
  }

  /// Counts the logs as plant data. The learner's own episodes ran on the identified model, so they
  /// count as model usage.
  private static Counts countUsage(LogReport report, Counts learnerCounts) {
    List<LogReport.FileSummary> files = report.files();
    var logged =
        new PlantUsage(
            files.stream().mapToLong(LogReport.FileSummary::segmentCount).sum(),
            report.windowCount(),
            files.stream().mapToDouble(LogReport.FileSummary::durationSeconds).sum(),
            files.stream().mapToLong(LogReport.FileSummary::rowCount).sum());
    var simulated =
        new ModelUsage(
            learnerCounts.model().episodes() + learnerCounts.plant().episodes(),
            learnerCounts.model().samples() + learnerCounts.plant().samples(),
            learnerCounts.model().evaluations(),
            learnerCounts.model().derivativeEvaluations());
    return new Counts(
        logged.samples(),
        logged.episodes(),
        learnerCounts.iterationCount(),
        Counts.DataSource.LOG,
        logged,
        simulated);
  }
}
