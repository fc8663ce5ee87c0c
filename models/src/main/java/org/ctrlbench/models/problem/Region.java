package org.ctrlbench.models.problem;

import java.util.Arrays;
import java.util.List;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.design.IntegralState;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.StateVariable;

/// The operating region in design coordinates: the ranges of the states and of the integrators.
public final class Region {
  private final Frame frame;
  private final List<StateVariable> states;
  private final double[] halfRanges;
  private final int[] plantStateIndices;

  /// An integrator without a declared range gets `integrationSeconds` times the half-range of its
  /// output.
  Region(Frame frame, List<StateVariable> states, double integrationSeconds) {
    this.frame = frame;
    this.states = states;
    this.plantStateIndices = frame.getCoordinates().getFeedbackPlantStateIndices();
    double[][] Sx = frame.getCoordinates().Sx();
    halfRanges = new double[Sx.length];
    for (int k = 0; k < Sx.length; k++) {
      for (int i = 0; i < states.size(); i++) {
        halfRanges[k] += Math.abs(Sx[k][i]) * states.get(i).range().getHalfWidth();
      }
    }
    for (IntegralState z : frame.getCoordinates().integrators()) {
      halfRanges[z.index()] =
          z.halfRange() > 0 ? z.halfRange() : integrationSeconds * halfRanges[z.outputIndex()];
    }
  }

  /// Returns the half-width of the region along each entry of the design state y.
  public double[] getHalfRanges() {
    return halfRanges.clone();
  }

  /// Maps a point of the cube [−1, 1]ᴺ to a design state. The first entries span the physical
  /// ranges, which need not be centered on the trim. Any further entries span the integrators.
  public double[] at(double[] unitPoint) {
    double[] y = frame.toDesignState(mapToPhysicalState(unitPoint));
    List<IntegralState> integrators = frame.getCoordinates().integrators();
    for (int k = 0; k < unitPoint.length - states.size(); k++) {
      int index = integrators.get(k).index();
      y[index] = unitPoint[states.size() + k] * halfRanges[index];
    }
    return y;
  }

  /// Maps a point of the cube [−1, 1]ⁿ to a physical state.
  public double[] mapToPhysicalState(double[] unitPoint) {
    double[] x = new double[states.size()];
    Arrays.setAll(x, i -> states.get(i).range().mapUnitPoint(unitPoint[i]));
    return x;
  }

  /// Returns the range of entry `k` of y in the region's bounding box.
  public Range getRange(int k) {
    return Range.fromCenter(at(new double[states.size()])[k], halfRanges[k]);
  }

  /// Returns max |yₖ| / halfRangeₖ over the feedback states other than integrators, after wrapping
  /// angles.
  public double computeNormalizedDistance(double[] y) {
    return computeNormalizedAmplitude(frame.getCoordinates().wrapAngles(y));
  }

  /// Returns [#computeNormalizedDistance] without wrapping angles, for amplitudes and responses.
  public double computeNormalizedAmplitude(double[] y) {
    double amplitude = 0;
    for (int k : plantStateIndices) {
      amplitude = Math.max(amplitude, Math.abs(y[k]) / halfRanges[k]);
    }
    return amplitude;
  }
}
