package org.ctrlbench.models.optimum;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.ctrlbench.envs.cost.Cost;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.data.SingularMatrixException;
import org.ejml.simple.SimpleMatrix;

/// Iterative LQR (Li and Todorov 2004), with inputs clamped to their limits. Not thread-safe.
final class IlqrSolver {
  private static final int MAX_ITERATION_COUNT = 200;

  /// The iteration stops when the expected reduction is below this fraction of the objective.
  private static final double CONVERGENCE_TOLERANCE = 1e-6;

  /// The same for a stiff plant, where a smaller reduction is the error of the implicit steps.
  private static final double STIFF_CONVERGENCE_TOLERANCE = 2e-5;

  /// The Armijo condition: a step must achieve this fraction of its expected reduction.
  private static final double SUFFICIENT_DECREASE = 0.1;

  private static final double MIN_STEP_LENGTH = 1e-4;

  /// A trajectory on the time grid.
  ///
  /// @param feedforwards w for each interval
  /// @param cost the integral over the horizon
  /// @param objective `cost` plus the terminal cost ξᵀPξ, without which the optimizer would let the
  ///   state drift near the end
  record NominalTrajectory(
      double[][] states, double[][] feedforwards, double cost, double objective) {}

  /// A trajectory, and for each interval the gain of δw = gain δy that tracks it.
  record Solution(NominalTrajectory trajectory, SimpleMatrix[] gains) {}

  /// δw = step + gain δy for each interval, and the reduction in cost expected from a full step.
  private record BackwardPassResult(
      SimpleMatrix[] steps, SimpleMatrix[] gains, double expectedReduction) {}

  @FunctionalInterface
  private interface FeedforwardRule {
    /// Returns w for the interval that starts in the state `y`.
    double[] computeFeedforward(int intervalIndex, double[] y);
  }

  private final DiscretizedProblem problem;
  private final Frame frame;
  private final Cost cost;
  private final double[][] P;
  private final double[] variableScales;
  private final int n;
  private final int m;

  /// Creates a solver whose terminal cost is ξᵀ`P`ξ.
  ///
  /// @param variableScales the typical magnitude of each state, followed by that of each input
  IlqrSolver(
      DiscretizedProblem problem, Frame frame, Cost cost, double[][] P, double[] variableScales) {
    this.problem = problem;
    this.frame = frame;
    this.cost = cost;
    this.P = P;
    this.variableScales = variableScales;
    this.n = problem.stateCount;
    this.m = problem.inputCount;
  }

  /// Returns the trajectory on which each interval starts with the input of `policy`.
  NominalTrajectory rollOutPolicy(Policy policy) {
    return runForwardPass((_, y) -> problem.computeMatchingFeedforward(policy.law(), y));
  }

  /// Returns a local optimum, starting from a trajectory of finite cost.
  ///
  /// @param maxEvaluationCount no iteration starts after this many evaluations of the loop
  Solution optimizeTrajectory(NominalTrajectory initial, long maxEvaluationCount) {
    double tolerance = problem.stiff ? STIFF_CONVERGENCE_TOLERANCE : CONVERGENCE_TOLERANCE;
    NominalTrajectory current = initial;
    var gains = new SimpleMatrix[problem.getIntervalCount()];
    Arrays.fill(gains, new SimpleMatrix(m, n));
    for (int iteration = 0;
        iteration < MAX_ITERATION_COUNT && problem.getEvaluationCount() < maxEvaluationCount;
        iteration++) {
      BackwardPassResult direction;
      try {
        direction = runBackwardPass(current);
      } catch (SingularMatrixException _) {
        break;
      }
      if (Double.isFinite(direction.expectedReduction())) {
        gains = direction.gains();
      }
      double objective = current.objective();
      if (direction.expectedReduction() > tolerance * objective) {
        current = runLineSearch(current, direction);
      }
      if (!(current.objective() < (1 - 0.1 * tolerance) * objective)) {
        break;
      }
    }
    return new Solution(current, gains);
  }

  /// Returns the trajectory that tracks `solution`, which may come from another integration of the
  /// same time grid.
  NominalTrajectory replaySolution(Solution solution) {
    var steps = new SimpleMatrix[problem.getIntervalCount()];
    Arrays.fill(steps, new SimpleMatrix(m, 1));
    return applyStep(solution.trajectory(), new BackwardPassResult(steps, solution.gains(), 0), 0);
  }

  /// Returns whether a trajectory of finite cost satisfies the task's constraints.
  boolean satisfiesConstraints(NominalTrajectory trajectory) {
    return IntStream.range(0, problem.getIntervalCount())
        .allMatch(k ->
            problem.satisfiesConstraints(k, trajectory.states()[k], trajectory.feedforwards()[k]));
  }

  private NominalTrajectory runForwardPass(FeedforwardRule rule) {
    int count = problem.getIntervalCount();
    double[][] states = new double[count + 1][];
    double[][] feedforwards = new double[count][];
    states[0] = problem.getInitialState();
    double totalCost = 0;
    for (int k = 0; k < count; k++) {
      feedforwards[k] = rule.computeFeedforward(k, states[k]);
      // K is 0 if there are limits, so w is the input itself.
      frame.saturateInput(feedforwards[k]);
      double[] end = problem.integrateInterval(k, states[k], feedforwards[k]);
      states[k + 1] = Arrays.copyOf(end, n);
      totalCost += end[n];
      if (!Double.isFinite(totalCost)) {
        return new NominalTrajectory(
            states, feedforwards, Double.POSITIVE_INFINITY, Double.POSITIVE_INFINITY);
      }
    }
    double terminalCost =
        Matrices.computeQuadraticForm(P, frame.getCoordinates().wrapAngles(states[count]));
    return new NominalTrajectory(states, feedforwards, totalCost, totalCost + terminalCost);
  }

  /// Backtracks from a full step. Returns `current` if no step length reduces the objective enough.
  private NominalTrajectory runLineSearch(NominalTrajectory current, BackwardPassResult direction) {
    for (double stepLength = 1; stepLength > MIN_STEP_LENGTH; stepLength /= 3) {
      NominalTrajectory candidate = applyStep(current, direction, stepLength);
      double minReduction = SUFFICIENT_DECREASE * stepLength * direction.expectedReduction();
      if (candidate.objective() < current.objective() - minReduction) {
        return candidate;
      }
    }
    return current;
  }

  private NominalTrajectory applyStep(
      NominalTrajectory current, BackwardPassResult direction, double stepLength) {
    return runForwardPass((k, y) -> {
      SimpleMatrix deviation = new SimpleMatrix(y).minus(new SimpleMatrix(current.states()[k]));
      SimpleMatrix w =
          new SimpleMatrix(current.feedforwards()[k]).plus(stepLength, direction.steps()[k]);
      return w.plus(direction.gains()[k].mult(deviation)).getDDRM().getData();
    });
  }

  private BackwardPassResult runBackwardPass(NominalTrajectory trajectory) {
    int count = problem.getIntervalCount();
    var steps = new SimpleMatrix[count];
    var gains = new SimpleMatrix[count];
    var valueHessian = new SimpleMatrix(n, n);
    valueHessian.insertIntoThis(0, 0, new SimpleMatrix(P).scale(2));
    SimpleMatrix valueGradient =
        valueHessian.mult(
            new SimpleMatrix(frame.getCoordinates().wrapAngles(trajectory.states()[count])));
    double expectedReduction = 0;
    for (int k = count - 1; k >= 0; k--) {
      double[] w = trajectory.feedforwards()[k];
      var local =
          LocalApproximation.of(problem, cost, k, trajectory.states()[k], w, variableScales);
      // The cost-to-go in (δy, δw) has the gradient q = l + Fᵀ∇V and the Hessian H = L + Fᵀ ∇²V F.
      SimpleMatrix Ft = local.jacobian().transpose();
      SimpleMatrix q = local.gradient().plus(Ft.mult(valueGradient));
      SimpleMatrix H = local.hessian().plus(Ft.mult(valueHessian).mult(local.jacobian()));
      SimpleMatrix solution = solveClampedMinimum(H.rows(n, n + m), q.rows(n, n + m), w);
      gains[k] = solution.cols(0, n);
      steps[k] = solution.getColumn(n);
      // With (δy, δw) = T δy + t, the new ∇V = Tᵀ(q + H t) and ∇²V = Tᵀ H T.
      SimpleMatrix T = SimpleMatrix.identity(n).concatRows(gains[k]);
      SimpleMatrix t = new SimpleMatrix(n, 1).concatRows(steps[k]);
      SimpleMatrix Ht = H.mult(t);
      expectedReduction -= t.dot(q.plus(0.5, Ht));
      valueGradient = T.transpose().mult(q.plus(Ht));
      valueHessian = Matrices.symmetrize(T.transpose().mult(H).mult(T));
    }
    return new BackwardPassResult(steps, gains, expectedReduction);
  }

  /// Returns (gain, step) for one interval, given the input rows of H and q. An input that would
  /// exceed its limit is fixed at the limit and has zero gain.
  private SimpleMatrix solveClampedMinimum(SimpleMatrix Hw, SimpleMatrix qw, double[] w) {
    SimpleMatrix coefficients = Hw.cols(n, n + m);
    SimpleMatrix rightHandSides = Hw.cols(0, n).concatColumns(qw).negative();
    SimpleMatrix solution = coefficients.solve(rightHandSides);
    for (int pass = 0; pass < m && frame.hasInputLimits(); pass++) {
      SimpleMatrix current = solution;
      int[] violatedIndices =
          IntStream.range(0, m)
              .filter(j -> !frame.getDesignInputLimit(j).contains(w[j] + current.get(j, n)))
              .toArray();
      for (int j : violatedIndices) {
        Range limit = frame.getDesignInputLimit(j);
        coefficients.setRow(j, 0, new double[m]);
        coefficients.set(j, j, 1);
        rightHandSides.setRow(j, 0, new double[n]);
        rightHandSides.set(j, n, limit.clamp(w[j] + current.get(j, n)) - w[j]);
      }
      solution = violatedIndices.length == 0 ? solution : coefficients.solve(rightHandSides);
    }
    return solution;
  }
}
