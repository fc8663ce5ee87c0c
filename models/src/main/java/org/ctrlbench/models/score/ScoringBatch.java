package org.ctrlbench.models.score;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.ctrlbench.envs.sim.Outcome;
import org.ctrlbench.models.problem.Scales;
import org.ctrlbench.models.score.EpisodePlan.Purpose;
import org.ctrlbench.models.score.LoopSpec.InitialState;
import org.ctrlbench.models.score.SettlingMonitor.Verdict;
import org.ctrlbench.numerics.ode.TrajectoryState;

/// Scores a batch of episodes without noise, for one use on one thread.
final class ScoringBatch {
  /// A tail below this fraction of the cost is not charged, so the cost of a loop that settles
  /// within the horizon does not depend on when its simulation stops.
  static final double NEGLIGIBLE_COST_FRACTION = 1e-5;

  private final LoopSpec spec;
  private final Scales scales;
  private final List<InitialState> initialStates;
  private final TrajectoryBatch batch;
  private final List<SettlingMonitor> monitors = new ArrayList<>();

  ScoringBatch(LoopSpec spec, List<InitialState> initialStates) {
    this.spec = spec;
    this.scales = spec.problem().scales();
    this.initialStates = initialStates;
    this.batch = new TrajectoryBatch(spec, initialStates, 0, 1);
    for (int index = 0; index < initialStates.size(); index++) {
      monitors.add(
          new SettlingMonitor(spec.problem(), spec.plan(), batch.getTrajectory(index).getState()));
    }
  }

  /// Simulates each episode over the horizon, and on until its [SettlingMonitor] has a verdict.
  List<EpisodeResult> runEpisodes() {
    for (int window = 0; batch.isActive(); window++) {
      batch.advanceTrajectories(
          TrajectoryWindows.computeWindowEnd(spec.plan().horizon(), window),
          (index, step, loopState) -> monitors.get(index).observeStep(step, loopState));
      for (int index = 0; index < monitors.size(); index++) {
        TrajectoryState trajectory = batch.getTrajectory(index);
        if (trajectory.isActive()
            && monitors
                .get(index)
                .finishWindow(
                    trajectory.getTime(), trajectory.getState(), batch.countSteps(index))) {
          trajectory.stop();
        }
      }
      if (window == 0
          && spec.plan().purpose() == Purpose.SCORE
          && scales.isHorizonStated()
          && spec.problem().constraints().isEmpty()) {
        relaxTolerances();
      }
    }
    return IntStream.range(0, monitors.size()).mapToObj(this::createResult).toList();
  }

  /// Returns the monitor of the episode `index`.
  SettlingMonitor getMonitor(int index) {
    return monitors.get(index);
  }

  /// Beyond a stated horizon only settling is at stake. A looser tolerance saves most of the steps
  /// of a single-precision network, whose round-off error limits the step size.
  private void relaxTolerances() {
    EpisodePlan relaxedPlan = spec.plan().withPurpose(Purpose.SETTLING);
    batch.setPlan(relaxedPlan);
    for (int index = 0; index < monitors.size(); index++) {
      if (batch.getTrajectory(index).isActive()) {
        monitors.get(index).setPlan(relaxedPlan);
      }
    }
  }

  /// With a stated horizon the cost is the integral over it. Otherwise the tail is added, so the
  /// cost is undefined if the trajectory diverges or the solver fails at any time.
  private EpisodeResult createResult(int index) {
    TrajectoryState trajectory = batch.getTrajectory(index);
    SettlingMonitor monitor = monitors.get(index);
    Optional<String> growingHiddenState = monitor.findGrowingHiddenState();
    Outcome outcome =
        monitor.getVerdict() == Verdict.STEP_LIMIT
            ? Outcome.STEP_LIMIT
            : Outcome.of(trajectory.getStatus());
    if (outcome.isSolverLimit() && growingHiddenState.isPresent()) {
      outcome = Outcome.ESCAPED;
    }
    boolean isCompleted = outcome == Outcome.COMPLETED;
    double tailCost = isCompleted ? monitor.computeTailCost() : Double.NaN;
    double cost = monitor.getHorizonCost();
    boolean chargesTail =
        !scales.isHorizonStated() && !(tailCost <= NEGLIGIBLE_COST_FRACTION * cost);
    cost += chargesTail ? tailCost : 0;
    return new EpisodeResult(
        List.of(
            initialStates.get(index).x().clone(),
            spec.frame().toPhysicalState(trajectory.getState())),
        List.of(0.0, trajectory.getTime()),
        Double.isFinite(cost) ? cost : Double.NaN,
        outcome,
        isCompleted && monitor.hasSettled(),
        batch.countSteps(index),
        chargesTail ? trajectory.getTime() : spec.plan().horizon(),
        batch.getViolation(index),
        new LongTermBehavior(
            isCompleted && scales.isHorizonStated() ? tailCost : 0,
            isCompleted && !scales.isHorizonStated() ? monitor.computeResidualCostRate() : 0,
            isCompleted && monitor.isAtRest(),
            growingHiddenState,
            isCompleted ? monitor.getPersistentDistance() : 0,
            Optional.empty()));
  }
}
