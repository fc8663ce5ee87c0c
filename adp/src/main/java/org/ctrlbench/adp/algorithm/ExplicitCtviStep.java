package org.ctrlbench.adp.algorithm;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ctrlbench.adp.basis.BasisSet;
import org.ctrlbench.adp.data.AdpLearningError;
import org.ctrlbench.adp.data.DivergenceException;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.adp.data.SolverLimitException;
import org.ctrlbench.adp.data.WeightedInterval;
import org.ctrlbench.adp.settings.CtviSettings;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.envs.sim.Sample;
import org.ctrlbench.numerics.linalg.LeastSquares;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ctrlbench.numerics.ode.HipparchusSolver;
import org.ctrlbench.numerics.ode.OdeSystem;
import org.ctrlbench.numerics.ode.SolverStatus;
import org.ctrlbench.numerics.ode.TrajectoryState;

/// CT-VI's flow as published. With unlimited inputs and the cost vᵀRv it is quadratic in the
/// weights, so the dataset is projected once, and each iteration only integrates
///
/// ```
/// dc/ds = projection on Φ of (Θ · θ + q − ¼ hᵀR⁻¹h),     hⱼ = Ψⱼ · wⱼ,     (w, θ) = X c
/// ```
///
/// With a cross term in the cost, w also has the weights of 2 Nᵀξ.
final class ExplicitCtviStep implements AdpAlgorithm.IterationStep {
  /// The flow has diverged when ‖c‖ reaches this multiple of max(1, its initial value).
  private static final double DIVERGENCE_FACTOR = 1e6;

  private static final int MAX_STEP_COUNT = 100_000;

  /// The product of two actor weights, with its coefficient in −¼ hᵀR⁻¹h.
  private record QuadraticTerm(int firstIndex, int secondIndex, double coefficient) {}

  private final HamiltonianRegression hamiltonian;
  private final QuadraticTerm[] quadraticTerms;
  private final int actorWeightCount;
  private final double flowTimePerIteration;
  private final double tolerance;
  private final GramConditionNumbers conditionNumbers;

  /// The projection on Φ of each function of Θ, of each quadratic term, and of q.
  private final double[][] projection;

  private double flowTime;
  private double stepSize;

  /// Set by the first iteration.
  private double maxWeightNorm;

  ExplicitCtviStep(
      PlantContext plant,
      BasisSet bases,
      List<WeightedInterval> intervals,
      CtviSettings settings,
      double[][] crossWeights) {
    List<Sample> nodes =
        intervals.stream().flatMap(weighted -> weighted.interval().nodes().stream()).toList();
    this.actorWeightCount = bases.countActorWeights();
    this.quadraticTerms = createQuadraticTerms(bases, plant.cost().R());
    this.flowTimePerIteration = settings.flowTime() / settings.iterationCount();
    this.tolerance = 10 * settings.data().tolerance();

    LeastSquares solution = projectFeatures(plant, bases, nodes);
    this.projection = solution.getSolution().toArray2();
    for (double[] row : projection) {
      for (int k = 0; k < quadraticTerms.length; k++) {
        row[bases.drift().size() + k] *= quadraticTerms[k].coefficient();
      }
    }
    this.hamiltonian = HamiltonianRegression.fitDerivatives(plant, bases, nodes, crossWeights);
    this.conditionNumbers =
        new GramConditionNumbers(
            Math.pow(solution.computeConditionNumber(), 2),
            Math.pow(hamiltonian.getStatistics().conditionNumber(), 2));
  }

  private static QuadraticTerm[] createQuadraticTerms(BasisSet bases, double[][] R) {
    double[][] inverseR = Matrices.fromRows(R).invert().toArray2();
    int[] inputIndices =
        IntStream.range(0, R.length)
            .flatMap(j -> IntStream.range(0, bases.actor().get(j).size()).map(_ -> j))
            .toArray();
    var terms = new ArrayList<QuadraticTerm>();
    for (int a = 0; a < inputIndices.length; a++) {
      for (int b = a; b < inputIndices.length; b++) {
        double coefficient = -(a == b ? 0.25 : 0.5) * inverseR[inputIndices[a]][inputIndices[b]];
        if (coefficient != 0) {
          terms.add(new QuadraticTerm(a, b, coefficient));
        }
      }
    }
    return terms.toArray(QuadraticTerm[]::new);
  }

  private LeastSquares projectFeatures(PlantContext plant, BasisSet bases, List<Sample> nodes) {
    int featureCount = bases.drift().size() + quadraticTerms.length + 1;
    var regression = new WeightedRegression(nodes.size(), bases.critic().size() + featureCount);
    double[] unitInput = new double[plant.getCoordinates().getInputCount()];
    Arrays.fill(unitInput, 1);
    for (Sample node : nodes) {
      double[] e = plant.wrapAngles(node.state());
      double[] sigma = new double[HamiltonianRegression.getSigmaLength(bases)];
      HamiltonianRegression.addSigma(bases, e, unitInput, 1, sigma);
      regression.addRow(
          Math.sqrt(node.weight()),
          bases.critic().computeValues(e),
          expandFeatures(sigma, plant.cost().computeStateRate(e)));
    }
    return regression.solveWeights(false, bases.critic()::getTerms);
  }

  /// Maps `sigma`, which is (w, θ) or (Ψ, Θ), to its second part, the products of its first part
  /// for each quadratic term, and `lastFeature`.
  private double[] expandFeatures(double[] sigma, double lastFeature) {
    int driftSize = sigma.length - actorWeightCount;
    double[] features = new double[driftSize + quadraticTerms.length + 1];
    System.arraycopy(sigma, actorWeightCount, features, 0, driftSize);
    for (int k = 0; k < quadraticTerms.length; k++) {
      QuadraticTerm term = quadraticTerms[k];
      features[driftSize + k] = sigma[term.firstIndex()] * sigma[term.secondIndex()];
    }
    features[features.length - 1] = lastFeature;
    return features;
  }

  GramConditionNumbers getConditionNumbers() {
    return conditionNumbers;
  }

  @Override
  public PolicyIterate computeNextIterate(PolicyIterate current, double damping) {
    double[] criticWeights = Arrays.copyOf(current.criticWeights(), projection.length);
    if (maxWeightNorm == 0) {
      maxWeightNorm = DIVERGENCE_FACTOR * Math.max(1, computeNorm(criticWeights));
    }
    double[] absoluteTolerances = new double[criticWeights.length];
    Arrays.fill(absoluteTolerances, tolerance * (maxWeightNorm / DIVERGENCE_FACTOR));
    TrajectoryState trajectory =
        new TrajectoryState(flowTime, criticWeights, absoluteTolerances).setStepSize(stepSize);
    OdeSystem flow =
        OdeSystem.of(
            criticWeights.length,
            (_, c, derivative) ->
                Matrices.multiply(
                    projection, expandFeatures(hamiltonian.computeSigmaWeights(c), 1), derivative));
    new HipparchusSolver(tolerance, MAX_STEP_COUNT)
        .integrateTrajectory(
            flow,
            trajectory,
            flowTime + flowTimePerIteration,
            (state, _) -> computeNorm(state.getState()) < maxWeightNorm);
    flowTime = trajectory.getTime();
    stepSize = trajectory.getStepSize();
    if (trajectory.getStatus() == SolverStatus.STEP_LIMIT_EXCEEDED) {
      throw new SolverLimitException(
          ErrorDetail.of(AdpLearningError.FLOW_STEP_LIMIT, MAX_STEP_COUNT, flowTime));
    }
    if (!trajectory.isActive()) {
      throw new DivergenceException(
          flowTime, ErrorDetail.of(AdpLearningError.FLOW_DIVERGED, flowTime));
    }
    return hamiltonian.createIterate(trajectory.getState(), hamiltonian.getStatistics());
  }

  private static double computeNorm(double[] vector) {
    return Math.sqrt(Matrices.dot(vector, vector));
  }
}
