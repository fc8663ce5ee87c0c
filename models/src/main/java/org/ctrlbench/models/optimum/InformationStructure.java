package org.ctrlbench.models.optimum;

import java.util.Arrays;
import java.util.List;
import org.ctrlbench.envs.design.ControlLoop;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.math.Points;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.policy.SampledLaw;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.numerics.Internal;

/// What the controllers of a comparison may feed back.
///
/// The information is full if every input may depend on everything that determines the future cost.
/// Only then does one feedback law attain the optimal trajectory from every initial state.
@Internal
public final class InformationStructure {
  private static final int SAMPLE_POINT_COUNT = 8;

  /// A gain entry below this fraction of the input's scale for each half-range is zero.
  private static final double NEGLIGIBLE_GAIN = 1e-9;

  /// Whether input j may depend on entry i of ξ.
  private final boolean[][] pattern;

  private final boolean full;

  /// Derives the structure from the task's control loops. If one of the compared `policies` couples
  /// two loops, every input may depend on every feedback state.
  public InformationStructure(Problem problem, DesignModel plant, List<Policy> policies) {
    Coordinates coordinates = problem.coordinates();
    this.pattern = new boolean[coordinates.getInputCount()][coordinates.feedbackStateCount()];
    for (ControlLoop loop : coordinates.loops()) {
      for (int j : loop.inputIndices()) {
        Arrays.stream(loop.stateIndices()).forEach(i -> pattern[j][i] = true);
      }
    }
    boolean centralized =
        coordinates.loops().size() == 1
            || policies.stream().anyMatch(policy -> couplesLoops(problem, policy));
    if (centralized) {
      Arrays.stream(pattern).forEach(row -> Arrays.fill(row, true));
    }
    this.full =
        centralized
            && coordinates.integrators().stream().noneMatch(z -> z.prefilterRate() > 0)
            && !dependsOnHiddenState(problem, plant);
  }

  /// Returns false if the controllers are decentralized, see only the error from a prefiltered
  /// reference, or do not see a state that affects the others.
  public boolean isFull() {
    return full;
  }

  boolean allowsFeedback(int inputIndex, int stateIndex) {
    return pattern[inputIndex][stateIndex];
  }

  private boolean couplesLoops(Problem problem, Policy policy) {
    if (policy.law() instanceof SampledLaw) {
      return false;
    }
    double[][] K = problem.computeGainAtTrim(policy);
    double[] halfRanges = problem.scales().region().getHalfRanges();
    double[] inputScales = problem.scales().inputScales();
    for (int j = 0; j < K.length; j++) {
      for (int i = 0; i < K[j].length; i++) {
        if (!pattern[j][i]
            && Math.abs(K[j][i]) * halfRanges[i] > NEGLIGIBLE_GAIN * inputScales[j]) {
          return true;
        }
      }
    }
    return false;
  }

  /// Tests whether dξ/dt changes with the hidden states at sample points of the region.
  private static boolean dependsOnHiddenState(Problem problem, DesignModel plant) {
    int size = problem.coordinates().size();
    int feedbackCount = problem.coordinates().feedbackStateCount();
    if (size == feedbackCount) {
      return false;
    }
    double[] v = problem.scales().inputScales();
    double[] derivative = new double[size];
    double[] derivativeAtZero = new double[size];
    for (double[] unitPoint : Points.latin(size, SAMPLE_POINT_COUNT, 1)) {
      double[] y = problem.scales().region().at(unitPoint);
      plant.computeDerivative(y, v, derivative);
      Arrays.fill(y, feedbackCount, size, 0);
      plant.computeDerivative(y, v, derivativeAtZero);
      for (int i = 0; i < feedbackCount; i++) {
        // A change of coordinates leaves rounding errors.
        if (Math.abs(derivative[i] - derivativeAtZero[i]) > 1e-9 * Math.abs(derivative[i])) {
          return true;
        }
      }
    }
    return false;
  }
}
