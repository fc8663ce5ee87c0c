package org.ctrlbench.models.logged;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.design.IntegralState;
import org.ctrlbench.envs.log.IntegrationWindow;
import org.ctrlbench.envs.log.WindowPlanner;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.Sample;
import org.ctrlbench.models.identification.IntervalIntegrals;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.problem.Region;
import org.ctrlbench.numerics.linalg.Matrices;

/// The integration windows of a set of logs, with their integrals in the nominal frame.
///
/// @param intervals the integrals of each window
record WindowSet(List<IntegrationWindow> windows, List<Interval> intervals) {
  /// The square roots of these primes are the increments of uncorrelated Weyl sequences.
  private static final int[] WEYL_PRIMES = {5, 2, 3, 7, 11, 13, 17, 19};

  static WindowPlanner createPlanner(Problem problem, int maxNodeCount) {
    return new WindowPlanner(
        problem.scales().maxEigenvalueModulus(), problem.scales().minDecayRate(), maxNodeCount);
  }

  /// Integrates `plannedWindows`, and discards those in which an angle wraps.
  static WindowSet of(Problem problem, List<IntegrationWindow> plannedWindows) {
    var windows = new ArrayList<IntegrationWindow>();
    var intervals = new ArrayList<Interval>();
    for (IntegrationWindow window : plannedWindows) {
      window
          .computeInterval(problem.frame(), chooseIntegralStates(problem, window, windows.size()))
          .ifPresent(interval -> {
            windows.add(window);
            intervals.add(interval);
          });
    }
    return new WindowSet(windows, intervals);
  }

  /// Returns the initial integrator states of a window. They belong to the controller and do not
  /// affect the plant, so any value is consistent with the log. Values on the scale of the window's
  /// distance from the trim give the best-conditioned regression.
  private static double[] chooseIntegralStates(
      Problem problem, IntegrationWindow window, int windowIndex) {
    List<IntegralState> integrators = problem.coordinates().integrators();
    double[] integralStates = new double[integrators.size()];
    if (integrators.isEmpty()) {
      return integralStates;
    }
    double[] x = new double[problem.frame().getTrim().x().length];
    Arrays.setAll(x, i -> window.segmentedLog().getLog().getValue(i, window.segment().firstRow()));
    Region region = problem.scales().region();
    double distance = region.computeNormalizedDistance(problem.frame().toDesignState(x));
    for (int k = 0; k < integralStates.length; k++) {
      double phase =
          (windowIndex + 1)
              * Math.sqrt(WEYL_PRIMES[k % WEYL_PRIMES.length])
              * (1 + Math.floorDiv(k, WEYL_PRIMES.length));
      integralStates[k] =
          (2 * (phase % 1) - 1) * distance * region.getHalfRanges()[integrators.get(k).index()];
    }
    return integralStates;
  }

  /// Returns this set without its shortest windows, in which noise masks slow dynamics.
  WindowSet withoutShortestWindows() {
    int minStepCount = intervals.stream().mapToInt(Interval::stepCount).min().orElse(0);
    int[] retainedIndices =
        IntStream.range(0, windows.size())
            .filter(k -> intervals.get(k).stepCount() > 2 * minStepCount)
            .toArray();
    return new WindowSet(
        Arrays.stream(retainedIndices).mapToObj(windows::get).toList(),
        new ArrayList<>(Arrays.stream(retainedIndices).mapToObj(intervals::get).toList()));
  }

  /// Returns the number of rows of `sources` that lie in a window.
  long countCoveredRows(List<WindowPlanner.SegmentSource> sources) {
    long count = 0;
    for (WindowPlanner.SegmentSource source : sources) {
      var rows = new BitSet();
      windows.stream()
          .filter(window -> window.segmentedLog().equals(source.segmentedLog()))
          .forEach(window -> rows.set(window.segment().firstRow(), window.segment().lastRow() + 1));
      count += rows.cardinality();
    }
    return count;
  }

  /// Returns the reciprocal standard deviation of each window's increments. Noise of density N
  /// gives a window of length T the variance N (2π² / T + 1.5 a² T), where a is the open loop's
  /// spectral radius. The weight also falls with the distance from the trim.
  double[] computeRowWeights(Problem problem) {
    double a = Matrices.computeSpectralRadius(Matrices.fromRows(problem.model().linearize().A()));
    Region region = problem.scales().region();
    double[] distances =
        intervals.stream()
            .mapToDouble(window ->
                window.integral(node -> region.computeNormalizedDistance(node.state()))
                    / window.getDurationSeconds())
            .toArray();
    double rmsDistance = Math.sqrt(Matrices.dot(distances, distances) / distances.length) + 1e-9;
    double[] weights = new double[distances.length];
    for (int k = 0; k < weights.length; k++) {
      double T = intervals.get(k).getDurationSeconds();
      weights[k] =
          1 / Math.sqrt(2 * Math.PI * Math.PI / T + 1.5 * a * a * T) / (distances[k] + rmsDistance);
    }
    return weights;
  }

  /// Returns the root mean square over the states of the fraction of their weighted increments that
  /// `model` does not explain.
  double computeRelativeResidual(Problem problem, DesignModel model) {
    DesignModel shifted = model.withTrim(problem.frame().getTrim());
    int[] stateIndices = problem.coordinates().getPlantStateIndices();
    double[] weights = computeRowWeights(problem);
    double[] derivative = new double[problem.coordinates().size()];
    double[] residualNorms = new double[derivative.length];
    double[] incrementNorms = new double[derivative.length];
    for (int k = 0; k < weights.length; k++) {
      double[] increment = IntervalIntegrals.computeIncrement(intervals.get(k), Sample::state);
      double[] predicted =
          IntervalIntegrals.integrate(
              intervals.get(k),
              node -> {
                shifted.computeDerivative(node.state(), node.input(), derivative);
                return derivative;
              });
      for (int i = 0; i < derivative.length && Matrices.isFinite(predicted); i++) {
        residualNorms[i] += Math.pow(weights[k] * (increment[i] - predicted[i]), 2);
        incrementNorms[i] += Math.pow(weights[k] * increment[i], 2);
      }
    }
    return Math.sqrt(
        Arrays.stream(stateIndices)
            .mapToDouble(i -> incrementNorms[i] > 0 ? residualNorms[i] / incrementNorms[i] : 0)
            .average()
            .orElseThrow());
  }

  /// Converts the intervals from the frame `nominal` to the frame `target`, and returns them. They
  /// are replaced in place, because a copy would double the memory that a long log requires.
  List<Interval> shiftToFrame(Frame nominal, Frame target) {
    double[] stateShift = target.toDesignState(nominal.getTrim().x());
    double[] inputShift = target.toDesignInput(nominal.getTrim().u());
    UnaryOperator<Sample> shiftSample =
        sample -> {
          double[] y = new double[stateShift.length];
          Arrays.setAll(y, i -> sample.state()[i] + stateShift[i]);
          for (IntegralState z : nominal.getCoordinates().integrators()) {
            y[z.index()] += stateShift[z.outputIndex()] * sample.time();
          }
          double[] v = new double[inputShift.length];
          Arrays.setAll(v, j -> sample.input()[j] + inputShift[j]);
          return new Sample(
              sample.time(), sample.weight(), y, sample.controllerState(), v, sample.rate());
        };
    intervals.replaceAll(interval ->
        new Interval(
            shiftSample.apply(interval.start()),
            shiftSample.apply(interval.end()),
            interval.nodes().stream().map(shiftSample).toList(),
            interval.stepCount(),
            interval.outcome(),
            interval.differences().stream().map(shiftSample).toList()));
    return intervals;
  }
}
