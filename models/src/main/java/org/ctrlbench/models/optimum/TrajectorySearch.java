package org.ctrlbench.models.optimum;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.DoubleStream;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.models.lqr.Lqr;
import org.ctrlbench.models.optimum.DiscretizedProblem.Integration;
import org.ctrlbench.models.optimum.IlqrSolver.NominalTrajectory;
import org.ctrlbench.models.optimum.IlqrSolver.Solution;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.problem.Scales;
import org.ctrlbench.models.score.EpisodeResult;
import org.ctrlbench.models.score.Evaluator;
import org.ctrlbench.numerics.linalg.Matrices;

/// Minimizes the cost from one initial state over inputs as functions of time.
///
/// The optimizer's own figure is never reported. Its solution is replayed with the evaluator's
/// solver, and a feedback law must then settle the loop from the final state. Threads may share an
/// instance.
final class TrajectorySearch {
  /// Initial guesses with similar costs tend to reach the same optimum, so a further guess is
  /// optimized only if its cost exceeds that of the previous one by this factor.
  private static final double MIN_GUESS_COST_RATIO = 1.1;

  private static final int MAX_GUESS_COUNT = 3;

  /// A replay confirms the optimizer's discretization if the costs agree to this fraction.
  private static final double REPLAY_TOLERANCE = 2e-3;

  /// Without a stated horizon the search covers this many of the slowest time constants of the
  /// plant's own LQR loop, but at least one and at most `MAX_HORIZON_COUNT` nominal horizons.
  private static final double TIME_CONSTANT_COUNT = 7;

  private static final double MAX_HORIZON_COUNT = 20;

  private final Problem problem;
  private final DesignModel plant;
  private final Lqr lqr;
  private final Evaluator evaluator;
  private final double duration;
  private final double rate;

  /// The typical magnitude of each state, followed by that of each input.
  private final double[] variableScales;

  /// The outcome of a search.
  ///
  /// @param cost infinite if no trajectory reaches the goal within the constraints
  /// @param confirmed whether the replay reached the goal at the cost that the optimizer expected
  record Result(double cost, boolean confirmed) {}

  /// `lqr` is that of `plant`.
  TrajectorySearch(Problem problem, DesignModel plant, Lqr lqr) {
    this.problem = problem;
    this.plant = plant;
    this.lqr = lqr;
    this.evaluator = new Evaluator(problem, plant, 1);
    Scales scales = problem.scales();
    double decayRate =
        -Matrices.computeSpectralAbscissa(Lqr.computeClosedLoopMatrix(plant.linearize(), lqr.K()));
    this.duration =
        scales.isHorizonStated()
            ? scales.horizon()
            : Math.clamp(
                TIME_CONSTANT_COUNT / decayRate,
                scales.horizon(),
                MAX_HORIZON_COUNT * scales.horizon());
    this.rate = TimeGrid.computeResolvedRate(problem);
    this.variableScales =
        DoubleStream.concat(
                Arrays.stream(scales.region().getHalfRanges()), Arrays.stream(scales.inputScales()))
            .toArray();
  }

  /// Returns the cost of `policy` on the optimizer's time grid, which is where the search begins.
  double computeGuessCost(double[] x, Policy policy) {
    return createSolver(x, Integration.FIXED_STEP).rollOutPolicy(policy).cost();
  }

  /// Searches from the physical state `x`.
  ///
  /// @param guesses give the initial trajectories, and are tried in order from the final state
  /// @param maxEvaluationCount no iteration starts after this many evaluations of the loop
  Result optimizeTrajectory(
      double[] x, List<Policy> guesses, Integration integration, long maxEvaluationCount) {
    IlqrSolver solver = createSolver(x, integration);
    List<NominalTrajectory> initialTrajectories =
        guesses.stream()
            .map(solver::rollOutPolicy)
            .filter(trajectory -> Double.isFinite(trajectory.objective()))
            .sorted(Comparator.comparingDouble(NominalTrajectory::objective))
            .toList();
    Solution best = null;
    double previousObjective = 0;
    int optimizedCount = 0;
    for (NominalTrajectory initial : initialTrajectories) {
      boolean distinct = initial.objective() > MIN_GUESS_COST_RATIO * previousObjective;
      if (best == null || (distinct && optimizedCount < MAX_GUESS_COUNT)) {
        Solution optimized = solver.optimizeTrajectory(initial, maxEvaluationCount);
        if (best == null || optimized.trajectory().objective() < best.trajectory().objective()) {
          best = optimized;
        }
        previousObjective = initial.objective();
        optimizedCount++;
      }
    }
    return best == null
        ? new Result(Double.POSITIVE_INFINITY, false)
        : verifySolution(x, best, guesses);
  }

  private Result verifySolution(double[] x, Solution solution, List<Policy> finalPolicies) {
    IlqrSolver solver = createSolver(x, Integration.REPLAY);
    NominalTrajectory replay = solver.replaySolution(solution);
    if (Double.isFinite(replay.cost()) && solver.satisfiesConstraints(replay)) {
      List<double[]> finalState = List.of(replay.states()[replay.states().length - 1]);
      for (Policy policy : finalPolicies) {
        EpisodeResult tail =
            evaluator.scoreFromDesignStates(policy, finalState).episodes().getFirst();
        if (tail.isSuccessful()) {
          double difference = Math.abs(replay.cost() - solution.trajectory().cost());
          return new Result(
              replay.cost() + (problem.scales().isHorizonStated() ? 0 : tail.cost()),
              difference <= REPLAY_TOLERANCE * replay.cost());
        }
      }
    }
    return new Result(Double.POSITIVE_INFINITY, false);
  }

  private IlqrSolver createSolver(double[] x, Integration integration) {
    var discretized =
        new DiscretizedProblem(
            problem,
            plant,
            lqr.K(),
            plant.getFrame().toDesignState(x),
            duration,
            rate,
            integration);
    return new IlqrSolver(discretized, plant.getFrame(), problem.cost(), lqr.P(), variableScales);
  }
}
