package org.ctrlbench.envs.log;

import java.util.Optional;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.log.SegmentedLog.Segment;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.numerics.Internal;

/// A segment of a log, to be integrated against the test function φ(t) = 2 sin²(π (t − t₀) / T).
///
/// Because φ vanishes at both ends, ∫ φ (da/dt) dt = −∫ (dφ/dt) a dt. This replaces a(t₁) − a(t₀),
/// which would depend on two noisy rows. Signals are interpolated by local cubics and integrated at
/// two Gauss points per step. The rule has order 4, like Simpson's, but allows any spacing and has
/// positive weights. The state's derivative jumps where a held input changes, so no cubic spans
/// such a row.
///
/// @param stepsPerNode if positive, this many steps are averaged into each node; linear integrands
///   stay exact
@Internal
public record IntegrationWindow(
    SegmentedLog segmentedLog,
    InputInterpolation interpolation,
    Segment segment,
    int stepsPerNode) {
  /// The steps of a shorter window are halved, to resolve φ.
  private static final int MIN_UNDIVIDED_STEP_COUNT = 8;

  public double getDurationSeconds() {
    return segmentedLog.getDurationSeconds(segment);
  }

  /// Returns the approximate number of nodes of [#computeInterval].
  public int estimateNodeCount() {
    return stepsPerNode > 0
        ? segment.getStepCount() / stepsPerNode + 2
        : 2 * getSubstepCount() * segment.getStepCount();
  }

  int getSubstepCount() {
    return segment.getStepCount() < MIN_UNDIVIDED_STEP_COUNT ? 2 : 1;
  }

  /// Returns the window in design coordinates, or empty if an angle wraps within it.
  ///
  /// @param initialIntegrals the initial value of each integrator. It is arbitrary, because the
  ///   plant's dynamics do not depend on the integrators
  public Optional<Interval> computeInterval(Frame frame, double[] initialIntegrals) {
    return new WindowQuadrature(this, frame, initialIntegrals).computeWeightedInterval();
  }
}
