package org.ctrlbench.adp.rollout;

import java.util.List;
import org.ctrlbench.adp.data.Observation;
import org.ctrlbench.envs.sim.Outcome;

/// Advances one rollout a segment at a time, and converts its measurements to training data.
interface SegmentRecorder {
  /// The end of a segment.
  ///
  /// @param cost the integral of the cost rate over the segment
  /// @param normalizedValue LQR's normalized value at its end, without the bias of sensor noise
  record SegmentEnd(
      Outcome outcome, double seconds, double[] state, double cost, double normalizedValue) {}

  /// Runs the policy for about `seconds`. It adds `offset` to the input throughout, and `pulse`
  /// first with a positive sign and then for as long with a negative one.
  SegmentEnd advanceSegment(double seconds, double[] offset, double[] pulse);

  /// Returns the data of the first `segmentCount` segments.
  List<Observation> createObservations(int segmentCount);

  /// Returns the distance from the trim that sensor noise alone appears to have, once the data
  /// exist.
  default double getNoiseDistance() {
    return 0;
  }
}
