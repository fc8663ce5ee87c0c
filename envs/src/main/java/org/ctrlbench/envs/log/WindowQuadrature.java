package org.ctrlbench.envs.log;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.log.SegmentedLog.Segment;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.Outcome;
import org.ctrlbench.envs.sim.Sample;
import org.ctrlbench.numerics.linalg.Matrices;
import org.hipparchus.util.MathArrays;

/// Converts the rows of one [IntegrationWindow] to weighted samples in design coordinates. An
/// instance computes one interval.
///
/// A point is the vector (t − t₀, x, u, z): the time, the physical signals and the integrators.
final class WindowQuadrature {
  private static final double[] EMPTY = {};

  /// The two Gauss points of [0, 1] are ½ ± this.
  private static final double GAUSS_OFFSET = Math.sqrt(3) / 6;

  /// A neighboring step below this fraction of a step would make the cubic amplify noise.
  private static final double MIN_STEP_RATIO = 0.2;

  /// With more steps per node than this, linear interpolation is as accurate as cubic.
  private static final int MAX_CUBIC_STEPS_PER_NODE = 3;

  private record QuadraturePoint(double weight, double[] values) {}

  /// Accumulates consecutive points into their weighted mean.
  private static final class WeightedMean {
    private final List<QuadraturePoint> completedPoints = new ArrayList<>();
    private final double[] weightedSum;
    private double totalWeight;

    WeightedMean(int size) {
      weightedSum = new double[size];
    }

    void addPoint(double weight, double[] point) {
      totalWeight += weight;
      for (int k = 0; k < weightedSum.length; k++) {
        weightedSum[k] += weight * point[k];
      }
    }

    /// Appends the mean to `completedPoints`, and resets the accumulator.
    void completePoint() {
      if (totalWeight != 0) {
        double[] mean = new double[weightedSum.length];
        Arrays.setAll(mean, k -> weightedSum[k] / totalWeight);
        completedPoints.add(new QuadraturePoint(totalWeight, mean));
      }
      totalWeight = 0;
      Arrays.fill(weightedSum, 0);
    }
  }

  private final IntegrationWindow window;
  private final Segment segment;
  private final Log log;
  private final Frame frame;
  private final Coordinates coordinates;
  private final int stateCount;
  private final int signalCount;
  private final double startTime;
  private final double[] integrals;

  /// The row of Sx that gives each integrator's output.
  private final double[][] outputRows;

  /// The multiple of its period to subtract from each signal, so that angles start wrapped.
  private final double[] wrapOffsets;

  private final int[] stencilRows = new int[4];
  private final double[] lagrangeWeights = new double[4];
  private final double[][] gaussPoints;

  /// The points weighted by φ, for integrals.
  private final WeightedMean integralMean;

  /// The points weighted by −dφ/dt, for increments.
  private final WeightedMean incrementMean;

  WindowQuadrature(IntegrationWindow window, Frame frame, double[] initialIntegrals) {
    this.window = window;
    this.segment = window.segment();
    this.log = window.segmentedLog().getLog();
    this.frame = frame;
    this.coordinates = frame.getCoordinates();
    this.stateCount = frame.getTrim().getStateCount();
    this.signalCount = log.getSignalCount();
    this.startTime = log.getTime(segment.firstRow());
    this.integrals = initialIntegrals.clone();
    this.outputRows = new double[integrals.length][];
    double[][] Sx = integrals.length > 0 ? coordinates.Sx() : new double[0][];
    Arrays.setAll(outputRows, k -> Sx[coordinates.integrators().get(k).outputIndex()]);
    int pointSize = 1 + signalCount + integrals.length;
    this.gaussPoints = new double[2][pointSize];
    this.integralMean = new WeightedMean(pointSize);
    this.incrementMean = new WeightedMean(pointSize);
    this.wrapOffsets = new double[signalCount];
    double[] y = toDesignState(readPoint(segment.firstRow()));
    double[] wrapped = coordinates.wrapAngles(y);
    if (!Arrays.equals(y, wrapped)) {
      Matrices.multiply(coordinates.SxInverse(), MathArrays.ebeSubtract(y, wrapped), wrapOffsets);
    }
  }

  /// Returns the interval under the test function φ, or empty if an angle wraps within it.
  Optional<Interval> computeWeightedInterval() {
    Sample start = createSample(0, readPoint(segment.firstRow()));
    int stepsPerNode = window.stepsPerNode();
    for (int step = segment.firstRow(); step < segment.lastRow(); step++) {
      if (log.getStepSeconds(step) > 0) {
        int stencilSize = selectStencil(step);
        double substepSeconds = log.getStepSeconds(step) / window.getSubstepCount();
        for (int substep = 0; substep < window.getSubstepCount(); substep++) {
          double substepStart = log.getTime(step) + substep * substepSeconds;
          interpolateGaussPoints(step, stencilSize, substepStart, substepSeconds);
          accumulateGaussPoints(substepSeconds);
        }
      }
      if (stepsPerNode > 0 && (step + 1 - segment.firstRow()) % stepsPerNode == 0) {
        completePoints();
      }
    }
    completePoints();
    return normalizeInterval(start, createSample(0, readPoint(segment.lastRow())));
  }

  /// Sets `stencilRows` to the rows through which `step` is interpolated, and returns their count.
  private int selectStencil(int step) {
    stencilRows[0] = step;
    stencilRows[1] = step + 1;
    int size = 2;
    boolean isCubic = window.stepsPerNode() <= MAX_CUBIC_STEPS_PER_NODE;
    boolean usesPrevious = isCubic && isSmoothContinuation(step - 1, step);
    boolean usesNext = isCubic && isSmoothContinuation(step + 1, step);
    if (usesPrevious) {
      stencilRows[size++] = step - 1;
    }
    if (usesNext) {
      stencilRows[size++] = step + 2;
    }
    if (usesPrevious && !usesNext && isSmoothContinuation(step - 2, step)) {
      stencilRows[size++] = step - 2;
    } else if (usesNext && !usesPrevious && isSmoothContinuation(step + 2, step)) {
      stencilRows[size++] = step + 3;
    }
    return size;
  }

  /// Returns whether one polynomial may span both `otherStep` and `step`.
  private boolean isSmoothContinuation(int otherStep, int step) {
    return otherStep >= segment.firstRow()
        && otherStep < segment.lastRow()
        && log.getStepSeconds(otherStep) >= MIN_STEP_RATIO * log.getStepSeconds(step)
        && (window.interpolation() == InputInterpolation.SMOOTH
            || window.segmentedLog().hasEqualInputs(otherStep, step));
  }

  /// Sets `gaussPoints` for the substep from `t0` to `t0 + h`, and advances `integrals` over it.
  private void interpolateGaussPoints(int step, int stencilSize, double t0, double h) {
    for (int g = 0; g < 2; g++) {
      double t = t0 + h * (g == 0 ? 0.5 - GAUSS_OFFSET : 0.5 + GAUSS_OFFSET);
      LagrangeInterpolator.computeWeights(
          log.getTimeArray(), stencilRows, stencilSize, t, lagrangeWeights);
      gaussPoints[g][0] = t - startTime;
      for (int k = 0; k < signalCount; k++) {
        double[] signal = log.getSignalArray(k);
        double value =
            k >= stateCount && window.interpolation() == InputInterpolation.HELD
                ? signal[step]
                : LagrangeInterpolator.interpolateSignal(
                    signal, stencilRows, stencilSize, lagrangeWeights);
        gaussPoints[g][1 + k] = value - wrapOffsets[k];
      }
    }
    for (int k = 0; k < integrals.length; k++) {
      // The two-stage Gauss-Legendre Runge-Kutta method, whose stages are the Gauss points.
      double k1 = computeOutput(k, gaussPoints[0]) * h;
      double k2 = computeOutput(k, gaussPoints[1]) * h;
      gaussPoints[0][1 + signalCount + k] = integrals[k] + k1 / 4 + k2 * (0.25 - GAUSS_OFFSET);
      gaussPoints[1][1 + signalCount + k] = integrals[k] + k1 * (0.25 + GAUSS_OFFSET) + k2 / 4;
      integrals[k] += (k1 + k2) / 2;
    }
  }

  private void accumulateGaussPoints(double h) {
    double omega = Math.TAU / window.getDurationSeconds();
    for (double[] point : gaussPoints) {
      // φ = 1 − cos ωt and dφ/dt = ω sin ωt
      double incrementWeight = -omega * Math.sin(omega * point[0]) * h / 2;
      // A mean is an interpolation only if its weights have one sign.
      if (incrementWeight * incrementMean.totalWeight < 0) {
        incrementMean.completePoint();
      }
      incrementMean.addPoint(incrementWeight, point);
      integralMean.addPoint((1 - Math.cos(omega * point[0])) * h / 2, point);
      if (window.stepsPerNode() == 0) {
        completePoints();
      }
    }
  }

  private void completePoints() {
    integralMean.completePoint();
    incrementMean.completePoint();
  }

  private double computeOutput(int integratorIndex, double[] point) {
    Trim trim = frame.getTrim();
    double output = 0;
    for (int i = 0; i < stateCount; i++) {
      output += outputRows[integratorIndex][i] * (point[1 + i] - trim.getState(i));
    }
    return output;
  }

  /// Scales the weights so that ∫ φ dt = T, a constant has the increment 0, and t the increment T.
  private Optional<Interval> normalizeInterval(Sample start, Sample end) {
    List<QuadraturePoint> integralPoints = integralMean.completedPoints;
    List<QuadraturePoint> incrementPoints = incrementMean.completedPoints;
    double duration = window.getDurationSeconds();
    double totalWeight = integralPoints.stream().mapToDouble(QuadraturePoint::weight).sum();
    var nodes = new ArrayList<Sample>(integralPoints.size());
    for (QuadraturePoint point : integralPoints) {
      nodes.add(createSample(point.weight() * duration / totalWeight, point.values()));
    }

    // Index 0 sums the points with a negative weight, and index 1 those with a positive weight.
    double[] weightSums = new double[2];
    double[] timeMoments = new double[2];
    for (QuadraturePoint point : incrementPoints) {
      weightSums[point.weight() > 0 ? 1 : 0] += point.weight();
      timeMoments[point.weight() > 0 ? 1 : 0] += point.weight() * point.values()[0];
    }
    double scale = duration / (timeMoments[1] / weightSums[1] - timeMoments[0] / weightSums[0]);
    boolean sharesNodes = window.stepsPerNode() == 0 && nodes.size() == incrementPoints.size();
    var differences = new ArrayList<Sample>(incrementPoints.size());
    for (QuadraturePoint point : incrementPoints) {
      double weight = scale * point.weight() / Math.abs(weightSums[point.weight() > 0 ? 1 : 0]);
      differences.add(
          sharesNodes
              ? reweightSample(weight, nodes.get(differences.size()))
              : createSample(weight, point.values()));
    }

    boolean angleWraps =
        nodes.stream()
            .anyMatch(node -> !Arrays.equals(coordinates.wrapAngles(node.state()), node.state()));
    return angleWraps || !Double.isFinite(scale)
        ? Optional.empty()
        : Optional.of(
            new Interval(
                start, end, nodes, segment.getStepCount(), Outcome.COMPLETED, differences));
  }

  private double[] readPoint(int row) {
    double[] point = new double[gaussPoints[0].length];
    point[0] = log.getTime(row) - startTime;
    for (int k = 0; k < signalCount; k++) {
      point[1 + k] = log.getValue(k, row) - wrapOffsets[k];
    }
    System.arraycopy(integrals, 0, point, 1 + signalCount, integrals.length);
    return point;
  }

  private double[] toDesignState(double[] point) {
    return frame.toDesignState(Arrays.copyOfRange(point, 1, 1 + stateCount));
  }

  private Sample createSample(double weight, double[] point) {
    double[] y = toDesignState(point);
    for (int k = 0; k < integrals.length; k++) {
      y[coordinates.integrators().get(k).index()] = point[1 + signalCount + k];
    }
    double[] v = frame.toDesignInput(Arrays.copyOfRange(point, 1 + stateCount, 1 + signalCount));
    return new Sample(point[0], weight, y, EMPTY, v, EMPTY);
  }

  /// Returns a sample that shares the arrays of `sample`.
  private static Sample reweightSample(double weight, Sample sample) {
    return new Sample(sample.time(), weight, sample.state(), EMPTY, sample.input(), EMPTY);
  }
}
