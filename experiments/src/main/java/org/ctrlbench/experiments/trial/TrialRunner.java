package org.ctrlbench.experiments.trial;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.experiments.study.Budgets;
import org.ctrlbench.experiments.study.LogSource;
import org.ctrlbench.experiments.study.MeasurementSpec;
import org.ctrlbench.experiments.study.StudyTask;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.models.method.Knowledge;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.ProgressListener;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.run.LogTrainer;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.run.PlantSpec;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Run;
import org.ctrlbench.models.run.RunRecord;
import org.ctrlbench.models.run.RunRecordBuilder;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.run.Trial;
import org.ctrlbench.models.run.WarmTimer;
import org.ctrlbench.models.score.Evaluator;
import org.ctrlbench.models.score.ScoreError;
import org.ctrlbench.models.store.Digests;
import org.ctrlbench.models.store.ModelFile;
import org.jspecify.annotations.Nullable;

/// Runs the trials of one [Job] in sequence, in this process. It stores nothing.
public final class TrialRunner {
  private final StudyContext context;
  private final ExternalTrialRunner externalRunner;
  private final int threadCount;
  private final boolean warmTiming;
  private final ProgressListener progressListener;

  /// The model of an earlier trial of the job, if it is valid for every actual plant.
  private @Nullable Model plantIndependentModel;

  /// The results of that model by training plant and scored plant. They do not depend on the
  /// budget.
  private final Map<List<PlantSpec>, TrialResult> plantIndependentResults = new HashMap<>();

  /// Creates the runner for one job.
  ///
  /// @param warmTiming whether short trainings are repeated to measure their time
  /// @param learnerTimeLimit for each run of an external learner, which is a process of its own
  public TrialRunner(
      StudyContext context,
      int threadCount,
      boolean warmTiming,
      Optional<Duration> learnerTimeLimit,
      ProgressListener progressListener) {
    this.context = context;
    this.externalRunner = new ExternalTrialRunner(context, threadCount, learnerTimeLimit);
    this.threadCount = threadCount;
    this.warmTiming = warmTiming;
    this.progressListener = progressListener;
  }

  public int getThreadCount() {
    return threadCount;
  }

  public ProgressListener getProgressListener() {
    return progressListener;
  }

  /// Runs the next trial of `job`. Any error in a method becomes a `failed` record, so that the
  /// study continues.
  ///
  /// @throws CancellationException if the thread is interrupted
  public TrialResult runNextTrial(Job job) {
    Job.KeyedTrial trial = job.getNextTrial();
    if (trial.spec().isExternal()) {
      return externalRunner.runNextTrial(job);
    }
    try {
      byte[] sharedModelBytes = job.sharedModelBytes();
      if (plantIndependentModel == null && sharedModelBytes != null) {
        plantIndependentModel = loadModel(sharedModelBytes);
      }
      return trial.spec().test() == null ? runTrainingTrial(trial) : runTestTrial(trial, job);
    } catch (CancellationException e) {
      throw e;
    } catch (IOException
        | RuntimeException
        | LinkageError
        | VirtualMachineError
        | AssertionError e) {
      // The message of a BadInputException already has the cause and the remedy.
      return createFailedResult(
          trial,
          e instanceof BadInputException
              ? String.valueOf(e.getMessage())
              : ErrorDetail.of(TrialError.CRASHED, trial.spec().method(), e.toString()).message());
    }
  }

  /// Creates the result of a trial that crashed or timed out. Its counts and time are unknown.
  public TrialResult createFailedResult(Job.KeyedTrial trial, String errorMessage) {
    RunRecord record =
        context
            .createRecordBuilder(trial.spec(), threadCount)
            .setTrial(context.resolveTrial(trial.spec(), threadCount))
            .setFailure(Status.FAILED, errorMessage)
            .build();
    return TrialResult.ofRecord(trial.key(), record, getTask(trial.spec()));
  }

  private TrialResult runTrainingTrial(Job.KeyedTrial trial) {
    return findPlantIndependentResult(trial)
        .orElseGet(() -> cacheResult(trial.spec(), trainAndScore(trial)));
  }

  /// Scores the controller of the training trial on the test plant. If there is none, the test has
  /// the training's status. It stores the same model file.
  private TrialResult runTestTrial(Job.KeyedTrial trial, Job job) throws IOException {
    TrialSpec spec = trial.spec();
    TrialResult training =
        Optional.ofNullable(trial.trainingKey())
            .map(job.trainingResults()::get)
            .orElseGet(
                () -> runTrainingTrial(new Job.KeyedTrial(spec.withTest(null), trial.key(), null)));
    byte[] modelBytes = training.modelBytes();
    RunRecord trainingRecord = training.record().run();
    RunRecordBuilder builder =
        new RunRecordBuilder(trainingRecord).setTestPlant(spec.getScoredPlant());
    if (modelBytes == null) {
      return TrialResult.ofRecord(trial.key(), builder.build(), getTask(spec));
    }
    Optional<TrialResult> cachedResult = findPlantIndependentResult(trial);
    if (cachedResult.isPresent()) {
      return cachedResult.get();
    }
    Model stored = loadModel(modelBytes);
    var model = new Model(stored.task(), stored.policy(), trainingRecord);
    try {
      Run run =
          context.getTrainer(spec.task()).testModel(model, spec.getScoredPlant(), threadCount);
      return cacheResult(spec, createResult(trial, run, modelBytes, List.of()));
    } catch (BadInputException e) {
      return TrialResult.ofRecord(
          trial.key(), builder.setFailure(convertMismatchError(e)).build(), getTask(spec));
    }
  }

  /// A controller cannot run at another sample time, or without one of its sensors. That is a
  /// result, not a crash.
  ///
  /// @throws BadInputException `error`, if it has another cause
  static LearningFailure convertMismatchError(BadInputException error) {
    if (error.getCode() != ScoreError.SAMPLE_TIME_MISMATCH
        && error.getCode() != ScoreError.SENSOR_MISSING) {
      throw error;
    }
    return new LearningFailure(Status.NOT_APPLICABLE, TrialError.CONTROLLER_NOT_RUNNABLE, error);
  }

  private Optional<TrialResult> findPlantIndependentResult(Job.KeyedTrial trial) {
    return Optional.ofNullable(plantIndependentResults.get(getPlants(trial.spec())))
        .map(result -> result.withBudget(trial.key(), trial.spec().budget()));
  }

  private TrialResult cacheResult(TrialSpec spec, TrialResult result) {
    if (result.getPlantIndependentModelBytes() != null) {
      plantIndependentResults.put(getPlants(spec), result);
    }
    return result;
  }

  private static List<PlantSpec> getPlants(TrialSpec spec) {
    return List.of(spec.getTrainingPlant(), spec.getScoredPlant());
  }

  private TrialResult trainAndScore(Job.KeyedTrial trial) {
    TrialSpec spec = trial.spec();
    StudyTask task = getTask(spec);
    var policiesByIteration = new TreeMap<Integer, Policy>();
    Run run = trainOrReuseModel(spec, policiesByIteration);
    byte[] modelBytes;
    try {
      modelBytes = run.model().map(ModelFile::toBytes).orElse(null);
    } catch (LearningFailure | BadInputException saveError) {
      // The counts and the time of the training remain valid.
      RunRecord record =
          new RunRecordBuilder(run.record())
              .setFailure(Status.FAILED, String.valueOf(saveError.getMessage()))
              .build();
      return TrialResult.ofRecord(trial.key(), record, task);
    }
    TrialResult result =
        createResult(trial, run, modelBytes, computeLearningCurve(spec, policiesByIteration));
    if (plantIndependentModel == null && result.getPlantIndependentModelBytes() != null) {
      plantIndependentModel = run.model().orElseThrow();
    }
    return result;
  }

  private TrialResult createResult(
      Job.KeyedTrial trial,
      Run run,
      byte @Nullable [] modelBytes,
      List<TrialRecord.CurvePoint> curve) {
    TrialSpec spec = trial.spec();
    Optional<StudyScore> score =
        run.model()
            .map(model ->
                StudyScore.of(
                    context, spec, model.policy(), run.score().orElseThrow(), threadCount));
    var record =
        new TrialRecord(
            TrialRecord.FORMAT_VERSION,
            trial.key(),
            run.record(),
            score.map(StudyScore::costs).orElse(List.of()),
            score.map(StudyScore::summary).orElse(null),
            curve,
            null,
            modelBytes == null ? null : Digests.digestBytes(modelBytes),
            getTask(spec).text());
    return new TrialResult(record, modelBytes);
  }

  /// Checks an existing model on the trial's plant, or trains one. A trial with a learning curve
  /// reuses no earlier training, and adds each iteration's policy to `policiesByIteration`.
  private Run trainOrReuseModel(TrialSpec spec, Map<Integer, Policy> policiesByIteration) {
    Trainer trainer = context.getTrainer(spec.task());
    boolean hasLearningCurve = context.hasLearningCurve(spec);
    Model model =
        context.loadNamedModel(spec).orElse(hasLearningCurve ? null : plantIndependentModel);
    if (model != null) {
      RunRecordBuilder builder = new RunRecordBuilder(model.record()).setBudget(spec.budget());
      if (!Budgets.isWithinBudget(model.record().counts().plant(), spec.budget())) {
        var failure =
            new LearningFailure(
                Status.NOT_APPLICABLE, TrialError.MODEL_OVER_BUDGET, spec.model(), spec.budget());
        RunRecord record = builder.setFailure(failure).build();
        return new Run(record, Optional.empty(), Optional.empty(), Optional.of(failure));
      }
      return trainer.evaluateModel(
          new Model(model.task(), model.policy(), builder.build()),
          spec.getTrainingPlant(),
          threadCount);
    }
    ProgressListener listener =
        hasLearningCurve ? createPolicyCollector(policiesByIteration) : progressListener;
    Request request = spec.createRequest(threadCount);
    LogSource logs = getTask(spec).logs();
    if (logs == null || isModelOnly(trainer.trial(request))) {
      Run run =
          (warmTiming ? trainer.withWarmTiming(WarmTimer.PRECISE) : trainer)
              .withProgress(listener)
              .train(request);
      // Episodes on the identified plant are not data of the real one.
      if (logs == null || run.record().counts().plant().episodes() == 0) {
        return run;
      }
    }
    return new LogTrainer(trainer, logs.settings())
        .train(request, context.getAnalyzedLogs(spec.task(), logs), listener);
  }

  /// Beside methods that learn from logs, one that plans on the nominal model is a baseline.
  private static boolean isModelOnly(Trial trial) {
    return trial.getKnowledge() == Knowledge.MODEL && trial.getLogUnsupportedReason().isPresent();
  }

  private ProgressListener createPolicyCollector(Map<Integer, Policy> policiesByIteration) {
    return new ProgressListener() {
      @Override
      public void reportProgress(int completedCount, int totalCount) {
        progressListener.reportProgress(completedCount, totalCount);
      }

      @Override
      public void publishPolicy(int iteration, Supplier<Policy> policy) {
        policiesByIteration.put(iteration, policy.get());
      }
    };
  }

  private List<TrialRecord.CurvePoint> computeLearningCurve(
      TrialSpec spec, Map<Integer, Policy> policiesByIteration) {
    if (policiesByIteration.isEmpty()) {
      return List.of();
    }
    MeasurementSpec.MonteCarloSpec monteCarlo = getTask(spec).measurements().monteCarlo();
    List<double[]> initialStates =
        monteCarlo == null
            ? context.getInitialStates(spec.task())
            : monteCarlo.sampleInitialStates(context.getTrainer(spec.task()).getTask());
    Evaluator evaluator = createEvaluator(spec);
    var points = new ArrayList<TrialRecord.CurvePoint>();
    policiesByIteration.forEach((iteration, policy) ->
        points.add(
            new TrialRecord.CurvePoint(
                iteration, evaluator.estimateScore(policy, initialStates).meanCost())));
    return List.copyOf(points);
  }

  private StudyTask getTask(TrialSpec spec) {
    return context.getStudy().getTask(spec.task());
  }

  private Evaluator createEvaluator(TrialSpec spec) {
    return context.getTrainer(spec.task()).createEvaluator(spec.getScoredPlant(), threadCount);
  }

  /// Uses a temporary file, because reading a zip archive's directory needs random access.
  private static Model loadModel(byte[] modelBytes) throws IOException {
    Path file = Files.createTempFile("ctrlbench", ModelFile.EXTENSION);
    try {
      return ModelFile.load(Files.write(file, modelBytes));
    } finally {
      Files.delete(file);
    }
  }
}
