package org.ctrlbench.experiments.trial;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.UnaryOperator;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.experiments.remote.LearnerResult;
import org.ctrlbench.experiments.simulation.PolicyMeasurements;
import org.ctrlbench.experiments.simulation.PolicySimulator;
import org.ctrlbench.experiments.study.StudyTask;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.run.LqrComparison;
import org.ctrlbench.models.run.RunRecordBuilder;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.score.Evaluator;
import org.ctrlbench.models.score.StabilityCheck;

/// Runs the trials whose policy lives in another process, and only while that process runs. All
/// that the report needs of such a policy is therefore simulated here, and stored in the record.
final class ExternalTrialRunner {
  private final StudyContext context;
  private final int threadCount;
  private final Optional<Duration> timeLimit;

  /// The results of the last run of a learner that have not been returned yet, by trial key.
  private final Map<String, TrialResult> pendingResults = new HashMap<>();

  /// A policy's results on one plant.
  private sealed interface Evaluation {}

  /// @param builder has the result of the check
  private record Scored(RunRecordBuilder builder, StudyScore score, PolicyMeasurements measurements)
      implements Evaluation {}

  private record Rejected(LearningFailure failure) implements Evaluation {}

  /// @param timeLimit for each run of a learner; a controller has its own timeout
  ExternalTrialRunner(StudyContext context, int threadCount, Optional<Duration> timeLimit) {
    this.context = context;
    this.threadCount = threadCount;
    this.timeLimit = timeLimit;
  }

  TrialResult runNextTrial(Job job) {
    Job.KeyedTrial trial = job.getNextTrial();
    if (trial.spec().learner() == null) {
      return scoreController(trial);
    }
    if (!pendingResults.containsKey(trial.key())) {
      runLearner(
          job.trials().stream()
              .filter(other -> other.getRunKey().equals(trial.getRunKey()))
              .toList());
    }
    return Objects.requireNonNull(pendingResults.remove(trial.key()));
  }

  private TrialResult scoreController(Job.KeyedTrial trial) {
    Evaluation evaluation;
    try {
      evaluation =
          context
              .getExternalController(trial.spec())
              .applyToPolicy(policy -> evaluatePolicy(trial.spec(), policy));
    } catch (LearningFailure failure) {
      evaluation = new Rejected(failure);
    }
    return createResult(trial, evaluation, UnaryOperator.identity(), List.of());
  }

  /// Runs the learner once for `trials`, a training and its tests. Any submission may be the last,
  /// so each is evaluated on all of their plants.
  private void runLearner(List<Job.KeyedTrial> trials) {
    TrialSpec spec = trials.getFirst().spec();
    LearnerResult<List<Evaluation>> result =
        context
            .getLearner(spec)
            .runLearner(
                context.getTrainer(spec.task()),
                spec.createRequest(threadCount),
                timeLimit,
                policy ->
                    trials.stream().map(trial -> evaluatePolicy(trial.spec(), policy)).toList());
    for (int index = 0; index < trials.size(); index++) {
      Job.KeyedTrial trial = trials.get(index);
      Evaluation evaluation =
          result.failure().isPresent()
              ? new Rejected(result.failure().get())
              : result.submissions().getLast().value().get(index);
      pendingResults.put(
          trial.key(),
          createResult(
              trial,
              evaluation,
              builder ->
                  builder
                      .setExternalTraining(
                          result.counts(), result.trainSeconds(), result.knowledge())
                      .setSampleTime(result.sampleTime()),
              createCurve(result, index)));
    }
  }

  /// Returns the cost of each submission on the plant `plantIndex`; none for a single submission.
  private static List<TrialRecord.CurvePoint> createCurve(
      LearnerResult<List<Evaluation>> result, int plantIndex) {
    var points = new ArrayList<TrialRecord.CurvePoint>();
    for (LearnerResult.Submission<List<Evaluation>> submission : result.submissions()) {
      Double cost =
          submission.value().get(plantIndex) instanceof Scored scored
              ? scored.score().computeMeanCost()
              : null;
      points.add(new TrialRecord.CurvePoint(points.size() + 1, cost, submission.usage()));
    }
    return points.size() > 1 ? points : List.of();
  }

  private Evaluation evaluatePolicy(TrialSpec spec, Policy policy) {
    Trainer trainer = context.getTrainer(spec.task());
    Evaluator evaluator = trainer.createEvaluator(spec.getScoredPlant(), threadCount);
    StabilityCheck check;
    try {
      check = evaluator.check(policy);
    } catch (BadInputException e) {
      return new Rejected(TrialRunner.convertMismatchError(e));
    }
    return new Scored(
        context
            .createRecordBuilder(spec, threadCount)
            .setCheckResult(check)
            .setLqrComparison(LqrComparison.of(check.score(), evaluator.scoreNominalLqr())),
        StudyScore.of(context, spec, policy, check.score(), threadCount),
        new PolicySimulator(
                trainer, spec.getScoredPlant(), evaluator, context.getInitialStates(spec.task()))
            .measurePolicy(policy, spec.getLabel(), getTask(spec).measurements()));
  }

  /// @param trainingSetter adds what is known of the training to the run record
  private TrialResult createResult(
      Job.KeyedTrial trial,
      Evaluation evaluation,
      UnaryOperator<RunRecordBuilder> trainingSetter,
      List<TrialRecord.CurvePoint> curve) {
    StudyTask task = getTask(trial.spec());
    return switch (evaluation) {
      case Rejected(LearningFailure failure) ->
          TrialResult.ofRecord(
              trial.key(),
              trainingSetter
                  .apply(context.createRecordBuilder(trial.spec(), threadCount))
                  .setFailure(failure)
                  .build(),
              task);
      case Scored(RunRecordBuilder builder, StudyScore score, PolicyMeasurements measurements) ->
          new TrialResult(
              new TrialRecord(
                  TrialRecord.FORMAT_VERSION,
                  trial.key(),
                  trainingSetter.apply(builder).build(),
                  score.costs(),
                  score.summary(),
                  curve,
                  measurements,
                  null,
                  task.text()),
              null);
    };
  }

  private StudyTask getTask(TrialSpec spec) {
    return context.getStudy().getTask(spec.task());
  }
}
