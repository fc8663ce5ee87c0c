package org.ctrlbench.fvi.backend;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.network.NetworkArchitecture;
import org.ctrlbench.fvi.network.RandomNetworks;
import org.ctrlbench.fvi.problem.AbsoluteAdversaryModel;
import org.ctrlbench.fvi.problem.AdversaryModel;
import org.ctrlbench.fvi.problem.FeatureMap;
import org.ctrlbench.fvi.problem.RolloutPerturbation;
import org.ctrlbench.fvi.problem.SymbolicClosedLoop;
import org.ctrlbench.fvi.settings.IntegrationScheme;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.score.TerminationCriteria;
import org.junit.jupiter.api.AfterEach;

/// The problems, networks and sessions of [FviBackendContract].
abstract class FviSessionFixture {
  static final String LINEAR_DYNAMICS = "x + u";
  static final String SATURATED_TASK =
      """
      states.x = { range = 2 }
      inputs.u = { limit = [-0.6, 1] }
      dynamics.x = "0.2 - 0.2 * x^3 + u"
      equilibrium.x = 0
      cost = { Q = 4, R = 1 }
      starts.points = [[1.5], [-2]]
      """;
  static final String WINDUP_TASK =
      """
      states.y.range = 5
      inputs.u.limit = 1
      dynamics.y = "-0.1 * y + u"
      integrators.z.of = "y"
      cost = { Q = [1, 4], R = 0.1, horizon = 12 }
      starts.points = [[5], [-2]]
      """;
  static final String CROSS_TERM_TASK =
      """
      states = { x.range = 1, v.range = 1 }
      inputs.u = {}
      dynamics = { x = "v", v = "sin(x) + u" }
      cost = { Q = [2, 1], R = 1, N = [[0.5], [-0.3]], horizon = 8 }
      starts.points = [[1, 0.5], [-0.5, 1]]
      """;

  /// The rate of the fast state varies fivefold over the ranges.
  static final String STIFF_TASK =
      """
      states = { v.range = 1, x.range = 1 }
      inputs.u.limit = 0.5
      dynamics = { x = "v - x^3", v = "1e6 * (u - v * (1 + 4 * x^2))" }
      cost = { Q = [1, 1], R = 1, horizon = 8 }
      starts.points = [[0.5, 1], [1, -0.5]]
      """;

  static final String TWO_FAST_STATES_TASK =
      """
      states = { x.range = 1, v.range = 1, w.range = 1 }
      parameters.k = 1
      inputs.u.limit = 0.5
      dynamics = { x = "k * v - x^3", v = "1e5 * (w - v - v^3)", w = "3e5 * (u - w + 0.5 * v)" }
      cost = { Q = [1, 1, 1], R = 1 }
      """;
  static final String FUNCTIONS_TASK =
      """
      states = { x.range = 0.5, y.range = 0.5 }
      parameters.k = 1
      inputs.u = {}
      dynamics.x = "k * y + tan(x) + asin(x / 2) + acos(y / 2) - pi / 2 + atan(x) + sinh(y) + cosh(x) - exp(y) + tanh(x) + floor(x + 0.25) * x"
      dynamics.y = "u + log(1 + x^2) + log10(2 + y) * x + cbrt(1 + x) - (1 + y)^1.5 + abs(x) * y + sign(y) * y^2 + atan2(x, 2 + y) + min(x, 0.2) + max(y, -0.1)"
      cost = { Q = [1, 1], R = 1 }
      """;

  static final double P = 3;
  static final double DT = 0.01;
  static final double INFINITY = Double.POSITIVE_INFINITY;

  /// The relative tolerance of single-precision results.
  static final double TOLERANCE = 1e-5;

  /// The state count is prime, so that it is no multiple of a block or work-group size.
  static final List<double[]> STATES =
      IntStream.range(0, 151).mapToObj(i -> new double[] {i / 50.0 - 1.51}).toList();

  static final RolloutSpec EULER =
      createRollout(RolloutPerturbation.NONE, IntegrationScheme.EULER, Range.UNLIMITED);
  static final RolloutSpec MIDPOINT =
      createRollout(RolloutPerturbation.NONE, IntegrationScheme.MIDPOINT, Range.UNLIMITED);
  static final TargetSpec TARGET = new TargetSpec(10, 0.8, 0, INFINITY, false);

  static final TerminationCriteria CRITERIA = new TerminationCriteria(0.05, 10, 1e-4);
  static final ValidationSpec VALIDATION = new ValidationSpec(CRITERIA, 0.495, 2000, 0, List.of(0));

  private final List<FviSession> sessions = new ArrayList<>();

  /// Creates the back end under test.
  protected abstract FviBackend createBackend();

  @AfterEach
  protected void closeSessions() {
    Thread.interrupted();
    sessions.forEach(FviSession::close);
  }

  /// Returns the target of x = 1 in units of p, for 10 steps of the loop with p = [#P].
  static double computeTargetFactor(IntegrationScheme scheme, double lambda, double discountRate) {
    double z = DT * (1 - P);
    double stageFactor = scheme == IntegrationScheme.EULER ? 1 : 1 + z / 2;
    double stepCost = DT * (1 + P * P) * stageFactor * stageFactor;
    // Both the step cost and the value decay by ρ per step, so Yₖ = c (1 − ρᵏ) / (1 − ρ) + p ρᵏ.
    double rho = Math.exp(-discountRate * DT) * Math.pow(1 + z * stageFactor, 2);
    double meanDecay =
        Math.pow(lambda, 9) * Math.pow(rho, 10)
            + (1 - lambda) * rho * (1 - Math.pow(lambda * rho, 9)) / (1 - lambda * rho);
    return (stepCost * (1 - meanDecay) / (1 - rho) + P * meanDecay) / P;
  }

  Object[] trainWithAdversaries(int threadCount, long noiseSeed, long shuffleSeed) {
    var adversaries = new AbsoluteAdversaryModel(new AdversaryModel.Strengths(1, 1, 1, 0), DT);
    FviSession session = openScalarSession(LINEAR_DYNAMICS, P, threadCount);
    TargetBatch batch =
        session.computeTargets(
            STATES,
            createRollout(adversaries, IntegrationScheme.EULER, Range.UNLIMITED),
            TARGET,
            noiseSeed);
    session.fitNetwork(batch, new OptimizerSpec(5, 32, 0.02), shuffleSeed);
    return session.getWeights().members().toArray();
  }

  FviSession openLinearSession(double p) {
    return openScalarSession(LINEAR_DYNAMICS, p, 2);
  }

  FviSession openScalarSession(String dynamics, double p, int threadCount) {
    return openSession(
        parseProblem("{ range = 2 }", dynamics),
        createScalarFeatureMap(p),
        createNearIdentityWeights(1, 0),
        threadCount);
  }

  FviSession openSession(
      Problem problem, FeatureMap featureMap, EnsembleWeights weights, int threadCount) {
    FviSession session =
        createBackend()
            .openSession(
                new SymbolicClosedLoop(problem, featureMap, List.of(), true), weights, threadCount);
    sessions.add(session);
    return session;
  }

  static Problem parseProblem(String stateDefinition, String dynamics) {
    String text =
        """
        states.x = %s
        inputs.u = {}
        dynamics.x = "%s"
        cost = { Q = 1, R = 1 }
        """
            .formatted(stateDefinition, dynamics);
    return new Trainer(Tasks.parseTask("scalar", text)).getProblem();
  }

  static FeatureMap createScalarFeatureMap(double p) {
    return new FeatureMap(new double[1], new double[][] {{1}}, new double[][] {{1}}, p);
  }

  /// Creates two members with random hidden layers, for which L = I if `outputScale` is 0.
  static EnsembleWeights createNearIdentityWeights(int featureCount, double outputScale) {
    var architecture = new NetworkArchitecture(featureCount, 1, 8, 1, false);
    List<float[]> members = RandomNetworks.createWeights(architecture, 2, new Random(1)).members();
    for (float[] member : members) {
      for (int k = architecture.getWeightOffset(1); k < member.length; k++) {
        member[k] *= (float) outputScale;
      }
      for (int i = 0; i < featureCount; i++) {
        // The inverse of the softplus at 1.
        member[architecture.getBiasOffset(1) + NetworkArchitecture.getTriangleIndex(i, i)] +=
            (float) Math.log(Math.expm1(1 - NetworkArchitecture.MIN_DIAGONAL));
      }
    }
    return new EnsembleWeights(architecture, members);
  }

  static RolloutSpec createRollout(
      RolloutPerturbation perturbation, IntegrationScheme scheme, Range clipBound) {
    return new RolloutSpec(perturbation, scheme, DT, List.of(2.0), List.of(clipBound));
  }

  static double getOutputBias(EnsembleWeights weights) {
    return weights.members().getFirst()[weights.architecture().getBiasOffset(1)];
  }

  static List<double[]> createStates(double... values) {
    return Arrays.stream(values).mapToObj(x -> new double[] {x}).toList();
  }

  static double[] flattenStates(List<double[]> states) {
    return states.stream().flatMapToDouble(Arrays::stream).toArray();
  }

  static void assertClose(double expected, double actual) {
    assertEquals(expected, actual, TOLERANCE * Math.abs(expected));
  }
}
