package org.ctrlbench.fvi.training;

import java.util.List;
import java.util.SplittableRandom;

/// Samples a mixture of states near the policy's trajectories, which may leave the sampling box,
/// and uniform states from that box, which provide exploration.
///
/// @param halfRanges the half-range of each fed-back state

record OnPolicyStateSampler(StateBox samplingBox, StateBox clipBox, List<Double> halfRanges) {
  private static final double ON_POLICY_FRACTION = 0.65;

  /// The standard deviation about a trajectory point, relative to its distance from the goal.
  private static final double RELATIVE_DEVIATION = 0.05;

  /// Samples `stateCount` states, given the trajectory points `centers`.
  List<double[]> sampleStates(int stateCount, List<double[]> centers, SplittableRandom random) {
    List<double[]> states = samplingBox.sampleUniformStates(stateCount, random);
    for (int i = 0; i < ON_POLICY_FRACTION * stateCount; i++) {
      double[] center = centers.get(random.nextInt(centers.size()));
      double distance = 0;
      for (int j = 0; j < halfRanges.size(); j++) {
        distance = Math.max(distance, Math.abs(center[j]) / halfRanges.get(j));
      }
      // The states that are not fed back keep their uniform samples.
      for (int j = 0; j < halfRanges.size(); j++) {
        double sigma = RELATIVE_DEVIATION * Math.min(1, distance) * halfRanges.get(j);
        states.get(i)[j] = clipBox.ranges().get(j).clamp(random.nextGaussian(center[j], sigma));
      }
    }
    return states;
  }
}
