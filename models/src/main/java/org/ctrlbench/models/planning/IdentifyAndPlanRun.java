package org.ctrlbench.models.planning;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.log.InputInterpolation;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.sim.PlantUsage;
import org.ctrlbench.models.estimation.OutputFeedback;
import org.ctrlbench.models.excitation.EpisodeDesigner;
import org.ctrlbench.models.excitation.EpisodeDesigner.RecordedEpisode;
import org.ctrlbench.models.identification.IdentificationOptions;
import org.ctrlbench.models.identification.IdentificationSummary;
import org.ctrlbench.models.identification.IdentifiedPlant;
import org.ctrlbench.models.identification.PlantIdentifier;
import org.ctrlbench.models.logged.ModelUncertaintyCheck;
import org.ctrlbench.models.method.Learned;
import org.ctrlbench.models.method.Learner;
import org.ctrlbench.models.method.LearningContext;
import org.ctrlbench.models.method.LearningFailure;
import org.ctrlbench.models.method.LoggedDataset;
import org.ctrlbench.models.method.PlantEstimate;
import org.ctrlbench.models.method.ProgressListener;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.planning.PlanningDiagnostics.Action;
import org.ctrlbench.models.planning.PlanningDiagnostics.Round;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.jspecify.annotations.Nullable;

/// One run of an `-id` method. Each round excites the plant under the latest controller, identifies
/// it from all data so far, plans on the result, and publishes the policy.
final class IdentifyAndPlanRun {
  // The peak utilization of the envelope for which episodes are designed: while the model may be
  // far from the plant, and once the data have determined it.
  private static final double UNCERTAIN_TARGET_UTILIZATION = 0.5;
  private static final double IDENTIFIED_TARGET_UTILIZATION = 0.85;

  /// An episode that ends at the envelope's boundary multiplies the round's target by this.
  private static final double TARGET_REDUCTION = 0.7;

  private static final double MIN_TARGET_UTILIZATION = 0.1;

  /// Without a budget, the run ends once a round changes the policy's cost by at most this.
  private static final double CONVERGED_COST_CHANGE = 0.005;

  /// After a larger change in the cost, the planner does not start from the previous policy.
  private static final double MAX_WARM_START_COST_CHANGE = 0.25;

  private static final int PROGRESS_STEPS_PER_ROUND = 100;

  /// The planner's result, and the model on which it planned.
  private record Plan(Learned learned, Problem problem) {}

  /// The complete controller of the next episodes, and the model for which they are designed.
  private record Behavior(Policy controller, Problem problem, Optional<PlantEstimate> estimate) {}

  private final Problem nominalProblem;
  private final ModelPlanner planner;
  private final double replanningThreshold;
  private final LearningContext context;
  private final PlannerCheckpoints checkpoints;
  private final List<Log> logs = new ArrayList<>();
  private final List<Round> rounds = new ArrayList<>();
  private int episodeCount;
  private int roundCount = 1;
  private Behavior behavior;
  private @Nullable Plan plan;

  IdentifyAndPlanRun(
      Problem nominalProblem,
      ModelPlanner planner,
      double replanningThreshold,
      LearningContext context) {
    this.nominalProblem = nominalProblem;
    this.planner = planner;
    this.replanningThreshold = replanningThreshold;
    this.context = context;
    this.checkpoints = new PlannerCheckpoints(context.checkpoint());
    this.behavior = createLqrBehavior(nominalProblem, Optional.empty());
  }

  /// Plans once, on the model that was identified from the logs.
  Learned planFromLogs(LoggedDataset dataset) {
    PlantEstimate estimate = dataset.plantEstimate();
    Problem problem = createProblem(estimate);
    Learned planned = runPlanner(problem, Optional.empty());
    Learned result = createResult(planned, problem, estimate, null);
    context.progress().publishResult(result);
    return result;
  }

  /// Runs the rounds that the budget allows.
  ///
  /// @throws LearningFailure if the last round's identification or planner fails
  Learned runRounds() {
    Budget budget = context.meter().getRemainingBudget();
    var schedule = new EpisodeSchedule(budget, context.environmentSpec(), nominalProblem.scales());
    List<Integer> roundEnds = schedule.listRoundEnds();
    if (roundEnds.isEmpty()) {
      throw new LearningFailure(
          Status.INSUFFICIENT_DATA,
          PlanningError.BUDGET_BELOW_ONE_STEP,
          budget.toString(),
          schedule.getPeriodSeconds());
    }
    roundCount = roundEnds.size();
    for (int roundIndex = 0; ; roundIndex++) {
      double peakUtilization = runEpisodes(schedule, roundEnds.get(roundIndex));
      boolean isLastRound = roundIndex == roundCount - 1;
      Learned result;
      try {
        result = identifyAndPlan(peakUtilization);
      } catch (LearningFailure failure) {
        if (isLastRound) {
          throw failure;
        }
        addRound(peakUtilization, null, Action.FAILED, failure.getDetail().message());
        continue;
      }
      context.progress().publishResult(result);
      Double costChange = rounds.getLast().costChange();
      if (isLastRound
          || (budget.isUnlimited() && costChange != null && costChange <= CONVERGED_COST_CHANGE)) {
        return result;
      }
    }
  }

  /// Runs episodes until there are `roundEnd`, and returns their peak utilization of the envelope.
  private double runEpisodes(EpisodeSchedule schedule, int roundEnd) {
    var designer =
        new EpisodeDesigner(
            behavior.problem(),
            behavior
                .estimate()
                .map(estimate -> nominalProblem.resolveKnownScenario(estimate.scenario()))
                .orElse(nominalProblem.scenario()),
            behavior.controller(),
            schedule.getPeriodSeconds());
    double target = plan == null ? UNCERTAIN_TARGET_UTILIZATION : IDENTIFIED_TARGET_UTILIZATION;
    double peakUtilization = 0;
    for (; episodeCount < roundEnd; episodeCount++) {
      int stepCount = schedule.computeStepCount(episodeCount, context.meter().getRemainingBudget());
      if (stepCount == 0) {
        continue;
      }
      RecordedEpisode episode =
          designer.runEpisode(
              context.environment().getPhysicalEnvironment(),
              stepCount,
              target,
              context
                  .initialState()
                  .filter(_ -> logs.isEmpty())
                  .map(nominalProblem.frame()::toPhysicalState),
              context.random("excitation " + episodeCount));
      logs.add(episode.log());
      peakUtilization = Math.max(peakUtilization, episode.peakUtilization());
      if (!episode.isComplete()) {
        target = Math.max(MIN_TARGET_UTILIZATION, TARGET_REDUCTION * target);
      }
    }
    return peakUtilization;
  }

  /// @throws LearningFailure if the data do not determine the controller, or the planner fails
  private Learned identifyAndPlan(double peakUtilization) {
    IdentifiedPlant plant =
        PlantIdentifier.identifyPlant(
            nominalProblem, logs, IdentificationOptions.forEpisodes(InputInterpolation.HELD));
    PlantEstimate estimate = plant.toPlantEstimate();
    Problem problem = createProblem(estimate);
    if (plan == null) {
      // Even an uncertain model gives a better controller for the next episodes than a nominal one
      // that is unstable.
      behavior = createLqrBehavior(problem, Optional.of(estimate));
    }
    var check = new ModelUncertaintyCheck(nominalProblem, plant);
    requireNoFailure(check.findLinearFailure());
    Plan current = plan;
    Double costChange = null;
    Action action = Action.PLANNED;
    Optional<Law> initialLaw = Optional.empty();
    if (current != null) {
      Law law = current.learned().policy().law();
      costChange =
          ModelChange.computeCostChange(law, current.problem(), problem, context.threadCount());
      if (replanningThreshold > 0 && costChange <= MAX_WARM_START_COST_CHANGE) {
        action = costChange <= replanningThreshold ? Action.KEPT : Action.WARM_STARTED;
        initialLaw = Optional.of(law);
      }
    }
    if (current == null || action != Action.KEPT) {
      current = new Plan(runPlanner(problem, initialLaw), problem);
      plan = current;
    }
    behavior = createBehavior(problem, current.learned().policy().law(), Optional.of(estimate));
    requireNoFailure(check.findFailure(behavior.controller()));
    addRound(peakUtilization, costChange, action, "");
    return createResult(current.learned(), problem, estimate, plant.summary());
  }

  private static void requireNoFailure(Optional<LearningFailure> failure) {
    if (failure.isPresent()) {
      throw failure.get();
    }
  }

  private Behavior createLqrBehavior(Problem problem, Optional<PlantEstimate> estimate) {
    return createBehavior(problem, new LinearLaw(problem.selectStabilizingLqr().K()), estimate);
  }

  private Behavior createBehavior(Problem problem, Law law, Optional<PlantEstimate> estimate) {
    try {
      var policy = new Policy(problem.frame(), law);
      return new Behavior(
          OutputFeedback.design(nominalProblem, policy, estimate), problem, estimate);
    } catch (BadInputException e) {
      throw new LearningFailure(
          Status.INSUFFICIENT_DATA, PlanningError.IDENTIFIED_MODEL_UNUSABLE, e);
    }
  }

  private Problem createProblem(PlantEstimate estimate) {
    try {
      return nominalProblem.withIdentifiedPlant(estimate.model());
    } catch (BadInputException e) {
      throw new LearningFailure(
          Status.INSUFFICIENT_DATA, PlanningError.IDENTIFIED_MODEL_UNUSABLE, e);
    }
  }

  /// The planner's own iterates are not published, because a learning curve has one for each round.
  private Learned runPlanner(Problem problem, Optional<Law> initialLaw) {
    int roundIndex = rounds.size();
    ProgressListener progress =
        (completedCount, totalCount) ->
            context
                .progress()
                .reportProgress(
                    roundIndex * PROGRESS_STEPS_PER_ROUND
                        + PROGRESS_STEPS_PER_ROUND * completedCount / Math.max(1, totalCount),
                    roundCount * PROGRESS_STEPS_PER_ROUND);
    Learner learner;
    try {
      learner = planner.preparePlanner(problem, initialLaw);
    } catch (BadInputException e) {
      // The settings fit the nominal model, so the identified one is the cause.
      throw new LearningFailure(Status.FAILED, PlanningError.IDENTIFIED_MODEL_UNUSABLE, e);
    }
    return learner.learn(
        context
            .withoutLoggedDataset()
            .withProgress(progress)
            .withCheckpoint(checkpoints.getRoundCheckpoint(roundIndex)));
  }

  private void addRound(
      double peakUtilization, @Nullable Double costChange, Action action, String message) {
    PlantUsage usage = context.meter().getUsage();
    rounds.add(
        new Round(usage.episodes(), usage.seconds(), peakUtilization, costChange, action, message));
  }

  /// Returns the planned law about the trim of `problem`.
  private Learned createResult(
      Learned planned,
      Problem problem,
      PlantEstimate estimate,
      @Nullable IdentificationSummary summary) {
    var diagnostics =
        new PlanningDiagnostics(rounds, summary, problem.frame().getTrim(), planned.diagnostics());
    return new Learned(
            new Policy(problem.frame(), planned.policy().law()),
            Math.max(1, rounds.size()),
            diagnostics,
            planned.warning())
        .withPlantEstimate(estimate);
  }
}
