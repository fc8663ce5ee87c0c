package org.ctrlbench.models.estimation;

import java.util.Arrays;
import java.util.stream.IntStream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.cost.Cost;
import org.ctrlbench.envs.cost.CostWeightValidator;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.models.estimation.ControllerSpec.CommandMap;
import org.ctrlbench.models.lqr.Lqr;
import org.ctrlbench.models.lqr.SampledPlant;
import org.ctrlbench.models.lqr.SampledPlant.DiscreteProblem;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.LinearLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.numerics.linalg.LyapunovSolver;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ctrlbench.numerics.linalg.RiccatiException;
import org.ejml.data.SingularMatrixException;
import org.ejml.simple.SimpleMatrix;

/// Adapts a continuous-time law to a zero-order hold and to the actuator's lag and gain.
///
/// The aim is that the applied input a follows the law: the measure is ∫ ‖a + K ξ‖²_R dt for the
/// law's gain K. For the optimal K that integral is exactly the excess over the optimal cost, and
/// for any K its minimizer tends to K as the sample time tends to 0. So a method keeps its own
/// gain.
///
/// - A linear law is replaced by the sampled-data regulator that minimizes the integral. For LQR
///   that is LQR of the exactly discretized plant and cost.
/// - Any other law π is evaluated at the state predicted τ into the hold. The command is one Newton
///   step, from the previous command, on the equation a(τ) = π(ξ(τ)). It keeps the law's
///   equilibria. τ minimizes the integral on the linearization, and is 0 where the hold costs
///   little. A [CandidateProgram] may replace that command.
final class LawRedesigner {
  /// The largest τ, in samples.
  static final double MAX_LOOK_AHEAD = 2;

  private static final int LOOK_AHEAD_CANDIDATE_COUNT = 20;

  /// A look-ahead must save this fraction of the law's continuous-time cost.
  private static final double MIN_RELATIVE_SAVING = 0.01;

  /// The relative difference up to which two gains are the same.
  private static final double GAIN_TOLERANCE = 1e-6;

  /// The limit of the diagonal of B K, which has no unit. The closed loop's entries are differences
  /// of such terms, so beyond it rounding error decides the stability.
  private static final double MAX_LOOP_GAIN = 1e7;

  private final Policy policy;
  private final Cost cost;
  private final LoopTiming timing;
  private final Linearization plant;
  private final SampledPlant sampledPlant;
  private final double[] halfRanges;
  private final SimpleMatrix K;
  private final SimpleMatrix identity;
  private final int n;

  /// The state feedback, and the map from its output to the command.
  record Redesign(Law law, CommandMap command) {}

  /// Prepares the redesign of `policy` on the design linearization `plant` at its trim.
  LawRedesigner(Problem problem, Policy policy, Linearization plant, LoopTiming timing) {
    this.policy = policy;
    this.cost = problem.cost();
    this.timing = timing;
    this.plant = plant;
    this.sampledPlant =
        new SampledPlant(
            plant,
            problem.coordinates().integrators(),
            timing.actuatorTimeConstant(),
            timing.inputGain());
    this.halfRanges = problem.scales().region().getHalfRanges();
    this.K = Matrices.fromRows(problem.computeGainAtTrim(policy));
    this.identity = SimpleMatrix.identity(K.getNumRows());
    this.n = K.getNumCols();
  }

  /// Returns the adapted law.
  ///
  /// @throws BadInputException if the sampled plant is not stabilizable
  Redesign redesignLaw() {
    // The regulator would stabilize a law that fails on the model, and so replace it.
    if (!(Matrices.computeSpectralAbscissa(Lqr.computeClosedLoopMatrix(plant, K.toArray2())) < 0)) {
      return createLookAhead(timing.hasLag() ? timing.sampleTime() : 0);
    }
    return policy.law() instanceof LinearLaw
        ? solveSampledRegulator()
        : createLookAhead(selectLookAhead());
  }

  private Redesign solveSampledRegulator() {
    // For the optimal K the weights give one gain, but only the task's is exact for held
    // integrators.
    SimpleMatrix gain =
        solveSampledGain(
            sampledPlant,
            isOptimalGain() ? createTaskWeight(cost) : createTrackingWeight(),
            timing.sampleTime());
    SimpleMatrix zero = identity.scale(0);
    if (!timing.hasLag()) {
      return new Redesign(
          new LinearLaw(gain.toArray2()), createCommandMap(0, identity, zero, zero));
    }
    // v = −Kξ ξ − Ka a is factored so that the law gives the steady applied input.
    SimpleMatrix appliedGain = gain.cols(n, gain.getNumCols());
    SimpleMatrix lawGain = identity.divide(timing.inputGain()).plus(appliedGain);
    return new Redesign(
        new LinearLaw(lawGain.solve(gain.cols(0, n)).toArray2()),
        createCommandMap(0, lawGain, appliedGain.negative(), zero));
  }

  /// Returns the optimal gain for `weight` under a hold of `sampleTime` seconds.
  ///
  /// @throws BadInputException if the sampled plant is not stabilizable
  static SimpleMatrix solveSampledGain(SampledPlant plant, SimpleMatrix weight, double sampleTime) {
    DiscreteProblem problem = plant.discretize(weight, sampleTime);
    try {
      SimpleMatrix gain = problem.solveOptimalGain();
      SimpleMatrix B =
          problem.transition().cols(plant.getStateCount(), problem.transition().getNumCols());
      if (B.mult(gain).diag().elementMaxAbs() < MAX_LOOP_GAIN) {
        return gain;
      }
    } catch (RiccatiException | SingularMatrixException e) {
      throw new BadInputException(EstimationError.NO_SAMPLED_GAIN, sampleTime).withCause(e);
    }

    throw new BadInputException(EstimationError.NO_SAMPLED_GAIN, sampleTime);
  }

  private boolean isOptimalGain() {
    try {
      SimpleMatrix scaling = SimpleMatrix.diag(Arrays.copyOf(halfRanges, n));
      SimpleMatrix optimalGain = Matrices.fromRows(Lqr.solveCentralized(plant, cost).K());
      return K.minus(optimalGain).mult(scaling).normF() <= GAIN_TOLERANCE * K.mult(scaling).normF();
    } catch (BadInputException _) {
      return false;
    }
  }

  /// Returns τ in seconds.
  private double selectLookAhead() {
    double h = timing.sampleTime();
    DiscreteProblem problem = sampledPlant.discretize(createTrackingWeight(), h);
    double bestSeconds = timing.hasLag() ? h : 0;
    double bestExcess = computeExcessCost(problem, bestSeconds);
    if (!timing.hasLag()) {
      SimpleMatrix feedbackMap = SimpleMatrix.identity(n).concatRows(K.negative());
      SimpleMatrix P =
          LyapunovSolver.solve(
              Lqr.computeClosedLoopMatrix(plant, K.toArray2()),
              feedbackMap.transpose().mult(createTaskWeight(cost)).mult(feedbackMap));
      bestExcess -= MIN_RELATIVE_SAVING * averageOverRegion(P);
    }
    for (int k = 1; k <= LOOK_AHEAD_CANDIDATE_COUNT && bestExcess > 0; k++) {
      double seconds = MAX_LOOK_AHEAD * h * ((double) k / LOOK_AHEAD_CANDIDATE_COUNT);
      double excess = computeExcessCost(problem, seconds);
      if (excess < bestExcess) {
        bestExcess = excess;
        bestSeconds = seconds;
      }
    }
    return bestSeconds;
  }

  /// Returns the mean of the integral under a look-ahead of `seconds`, or infinity if unstable.
  private double computeExcessCost(DiscreteProblem problem, double seconds) {
    SimpleMatrix residual = computeResidualMap(seconds);
    int size = sampledPlant.getStateCount();
    try {
      return problem
          .computeCostMatrix(
              residual.cols(size, residual.getNumCols()).solve(residual.cols(0, size)))
          .map(this::averageOverRegion)
          .orElse(Double.POSITIVE_INFINITY);
    } catch (SingularMatrixException _) {
      return Double.POSITIVE_INFINITY;
    }
  }

  /// Returns the map from (w, v) to a(τ) + K ξ(τ). A relay has no finite K, and gets K = 0.
  private SimpleMatrix computeResidualMap(double seconds) {
    return (K.hasUncountable() ? new SimpleMatrix(K.getNumRows(), n) : K)
        .concatColumns(identity)
        .mult(sampledPlant.computeResponse(seconds));
  }

  private Redesign createLookAhead(double seconds) {
    SimpleMatrix residual = computeResidualMap(seconds);
    SimpleMatrix slope = residual.cols(sampledPlant.getStateCount(), residual.getNumCols());
    // v = v⁻ + M (π − a(τ)), where M⁻¹ = ∂(a(τ) + K ξ(τ))/∂v, and a = g v⁻ without a lag
    SimpleMatrix M = slope.invert();
    SimpleMatrix zero = identity.scale(0);
    return new Redesign(
        policy.law(),
        timing.hasLag()
            ? createCommandMap(seconds, M, M.negative(), identity)
            : createCommandMap(
                seconds,
                M,
                zero,
                seconds == 0 ? zero : identity.minus(M.scale(timing.inputGain()))));
  }

  /// Converts gains between design inputs to the physical ones of a [CommandMap].
  private CommandMap createCommandMap(
      double seconds, SimpleMatrix lawGain, SimpleMatrix appliedGain, SimpleMatrix previousGain) {
    SimpleMatrix Su = Matrices.fromRows(cost.coordinates().Su());
    SimpleMatrix SuInverse = Matrices.fromRows(cost.coordinates().SuInverse());
    return new CommandMap(
        seconds,
        SuInverse.mult(lawGain).toArray2(),
        SuInverse.mult(appliedGain).mult(Su).toArray2(),
        SuInverse.mult(previousGain).mult(Su).toArray2());
  }

  /// Returns (Q, N; Nᵀ, R).
  static SimpleMatrix createTaskWeight(Cost cost) {
    return Matrices.fromRows(CostWeightValidator.createJointWeight(cost.Q(), cost.R(), cost.N()));
  }

  /// Returns (K, I)ᵀ R (K, I).
  private SimpleMatrix createTrackingWeight() {
    SimpleMatrix residual = K.concatColumns(identity);
    return residual.transpose().mult(Matrices.fromRows(cost.R())).mult(residual);
  }

  /// Returns a multiple of the mean of ξᵀPξ over the region.
  private double averageOverRegion(SimpleMatrix P) {
    return IntStream.range(0, n)
        .mapToDouble(i -> P.get(i, i) * halfRanges[i] * halfRanges[i])
        .sum();
  }
}
