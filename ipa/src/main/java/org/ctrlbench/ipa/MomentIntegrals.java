package org.ctrlbench.ipa;

import static org.ctrlbench.numerics.linalg.Matrices.extractBlock;
import static org.hipparchus.util.MathArrays.ebeAdd;
import static org.hipparchus.util.MathArrays.ebeSubtract;
import static org.hipparchus.util.MathArrays.scale;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import org.ctrlbench.envs.design.ControlLoop;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.design.InputGain;
import org.ctrlbench.envs.design.IntegralState;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.Sample;
import org.ctrlbench.models.identification.IntervalIntegrals;
import org.ctrlbench.models.identification.SlidingDetector;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.simple.SimpleMatrix;

/// Reduces an episode to the sufficient statistics of the regression. For each interval,
///
///     X = ∫ ξ ξᵀ dt        Z = ξ ξᵀ(t₁) − ξ ξᵀ(t₀) − ∫ (ξ wᵀ + w ξᵀ) dt
///
/// where w is the predicted dξ/dt minus the nominal A ξ. It holds the effects of the input, the
/// nominal nonlinearity, the other loops and the hidden states, so Z depends on the actual A alone.
final class MomentIntegrals {
  /// X and Z of one interval.
  record IntervalMoments(SimpleMatrix X, SimpleMatrix Z) {
    IntervalMoments add(IntervalMoments other) {
      return new IntervalMoments(X.plus(other.X), Z.plus(other.Z));
    }

    IntervalMoments selectStates(int[] indices) {
      return new IntervalMoments(
          extractBlock(X, indices, indices), extractBlock(Z, indices, indices));
    }
  }

  private final Coordinates coordinates;
  private final boolean isCentered;

  // These three take states and inputs in the recording frame.
  private final DesignModel nominalModel;
  private final InputGain nominalGain;
  private final InputGain estimatedGain;
  private final SlidingDetector slidingDetector;

  /// The nominal A without the coupling between loops.
  private final double[][] blockDiagonalA;

  // Adding these to a recorded state or input moves its origin to the named trim.
  private final double[] stateOffsetToEstimatedTrim;
  private final double[] stateOffsetToNominalTrim;
  private final double[] inputOffsetToEstimatedTrim;

  /// Adding this to a recorded input gives Su u.
  private final double[] inputOffsetToZero;

  /// Prepares the integrals of data that were recorded in `recordingFrame`.
  ///
  /// @param estimatedModel supplies the trim and g
  /// @param isCentered whether to subtract the value of w at the trim, which would bias small
  ///   amplitudes, and to subtract the integrators' means
  MomentIntegrals(
      DesignModel nominalModel,
      DesignModel estimatedModel,
      Frame recordingFrame,
      boolean isCentered) {
    Trim trim = recordingFrame.getTrim();
    this.coordinates = recordingFrame.getCoordinates();
    this.isCentered = isCentered;
    this.nominalModel = nominalModel.withTrim(trim);
    this.slidingDetector = new SlidingDetector(this.nominalModel);
    this.nominalGain = this.nominalModel.getInputGain();
    this.estimatedGain = estimatedModel.withTrim(trim).getInputGain();
    this.stateOffsetToEstimatedTrim = estimatedModel.getFrame().toDesignState(trim.x());
    this.stateOffsetToNominalTrim = nominalModel.getFrame().toDesignState(trim.x());
    this.inputOffsetToEstimatedTrim = estimatedModel.getFrame().toDesignInput(trim.u());
    this.inputOffsetToZero = new double[coordinates.getInputCount()];
    Matrices.multiply(coordinates.Su(), trim.u(), inputOffsetToZero);
    SimpleMatrix A = Matrices.fromRows(nominalModel.linearize().A());
    SimpleMatrix blocks = A.createLike();
    for (ControlLoop loop : coordinates.loops()) {
      int[] indices = loop.stateIndices();
      Matrices.insertBlock(extractBlock(A, indices, indices), blocks, indices, indices);
    }
    this.blockDiagonalA = blocks.toArray2();
  }

  /// Returns, for each loop, the moments of each of its intervals that the stage completed.
  List<List<IntervalMoments>> integrateStage(ExcitationStage stage) {
    int n = coordinates.feedbackStateCount();
    double[] stateOffset = computeStateOffset(stage);
    double[] bias =
        isCentered
            ? computeW(scale(-1, stateOffsetToEstimatedTrim), scale(-1, inputOffsetToEstimatedTrim))
            : new double[n];
    Function<Sample, double[]> xi = sample -> ebeAdd(stateOffset, Arrays.copyOf(sample.state(), n));
    Function<Sample, double[]> w =
        sample -> ebeSubtract(computeW(sample.state(), sample.input()), bias);
    var segmentMoments = new ArrayList<IntervalMoments>();
    for (Interval segment : stage.segments()) {
      if (slidingDetector.isSliding(segment)) {
        // Zero moments omit the segment from its intervals.
        segmentMoments.add(new IntervalMoments(new SimpleMatrix(n, n), new SimpleMatrix(n, n)));
        continue;
      }
      SimpleMatrix X = Matrices.fromRows(IntervalIntegrals.integrateOuterProduct(segment, xi, xi));
      SimpleMatrix W = Matrices.fromRows(IntervalIntegrals.integrateOuterProduct(segment, xi, w));
      double[] increment =
          IntervalIntegrals.computeIncrement(
              segment, xi.andThen(MomentIntegrals::computeOuterSquare));
      SimpleMatrix Z = new SimpleMatrix(n, n, true, increment).minus(W).minus(W.transpose());
      segmentMoments.add(new IntervalMoments(X, Z));
    }
    var loopMoments = new ArrayList<List<IntervalMoments>>();
    for (int k = 0; k < coordinates.loops().size(); k++) {
      int[] stateIndices = coordinates.loops().get(k).stateIndices();
      loopMoments.add(sumSegments(segmentMoments, stage.boundaryIndices().get(k), stateIndices));
    }
    return loopMoments;
  }

  private static List<IntervalMoments> sumSegments(
      List<IntervalMoments> segments, int[] boundaryIndices, int[] stateIndices) {
    var intervals = new ArrayList<IntervalMoments>();
    for (int k = 1; k < boundaryIndices.length && boundaryIndices[k] <= segments.size(); k++) {
      segments.subList(boundaryIndices[k - 1], boundaryIndices[k]).stream()
          .reduce(IntervalMoments::add)
          .ifPresent(sum -> intervals.add(sum.selectStates(stateIndices)));
    }
    return intervals;
  }

  /// Returns w = Sx (f_nominal + g_estimated u) − A ξ, with this ξ measured from the nominal trim.
  private double[] computeW(double[] y, double[] v) {
    int m = v.length;
    double[] derivative = new double[y.length];
    double[] nominalG = new double[y.length * m];
    double[] estimatedG = new double[y.length * m];
    nominalModel.computeDerivative(y, v, derivative);
    nominalGain.computeMatrix(y, nominalG);
    estimatedGain.computeMatrix(y, estimatedG);
    double[] nominalState = ebeAdd(stateOffsetToNominalTrim, y);
    double[] w = new double[blockDiagonalA.length];
    for (int i = 0; i < w.length; i++) {
      w[i] = derivative[i] - Matrices.dot(blockDiagonalA[i], nominalState);
      for (int j = 0; j < m; j++) {
        w[i] += (estimatedG[i * m + j] - nominalG[i * m + j]) * (v[j] + inputOffsetToZero[j]);
      }
    }
    return w;
  }

  /// Returns the offset from the recorded feedback states to the regression's ξ.
  private double[] computeStateOffset(ExcitationStage stage) {
    double[] offset = Arrays.copyOf(stateOffsetToEstimatedTrim, coordinates.feedbackStateCount());
    for (IntegralState integrator : coordinates.integrators()) {
      double mean =
          stage.segments().stream()
              .mapToDouble(segment -> segment.end().state()[integrator.index()])
              .average()
              .orElse(0);
      offset[integrator.index()] = isCentered ? -mean : 0;
    }
    return offset;
  }

  /// Returns ξ ξᵀ in row-major order.
  private static double[] computeOuterSquare(double[] xi) {
    double[] product = new double[xi.length * xi.length];
    for (int i = 0; i < xi.length; i++) {
      for (int j = 0; j < xi.length; j++) {
        product[i * xi.length + j] = xi[i] * xi[j];
      }
    }
    return product;
  }
}
