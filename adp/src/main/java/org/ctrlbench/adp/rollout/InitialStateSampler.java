package org.ctrlbench.adp.rollout;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.DoubleUnaryOperator;
import java.util.function.Supplier;
import java.util.function.ToDoubleFunction;
import org.ctrlbench.adp.data.EpisodeSpec;
import org.ctrlbench.adp.data.ExcitationSignal;
import org.ctrlbench.adp.data.LqrValueMetric;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.adp.data.SamplingRegion;
import org.ctrlbench.envs.math.Points;
import org.ctrlbench.models.score.EpisodeResult;

/// Samples the initial states of episodes, and the states at which a model is evaluated.
final class InitialStateSampler {
  /// The fraction of the ranges within which the plant is taken to be linear.
  static final double LINEAR_FRACTION = 0.01;

  /// The multiple of the ranges over which uniform samples extend.
  private static final double RANGE_FACTOR = 1.1;

  /// The standard deviation of a sample about a trajectory, in half-ranges; less near the trim.
  private static final double TRAJECTORY_DEVIATION = 0.1;

  /// Scales each coordinate before it is clamped, so that some lie on the boundary.
  private static final double BOUNDARY_FACTOR = 1.25;

  /// The chord between two consecutive states of a rollout.
  private record TrajectorySegment(double[] startState, double[] endState, double durationSeconds) {
    double[] interpolateState(double fraction) {
      double[] y = new double[startState.length];
      Arrays.setAll(y, i -> startState[i] + fraction * (endState[i] - startState[i]));
      return y;
    }
  }

  private final PlantContext plant;
  private final LqrValueMetric metric;
  private final SplittableRandom random;
  private final List<double[]> allowedStarts;
  private final List<double[]> unusedStarts = new ArrayList<>();

  InitialStateSampler(PlantContext plant, SplittableRandom random) {
    this.plant = plant;
    this.metric = plant.valueMetric();
    this.random = random;
    this.allowedStarts = plant.listAllowedStarts();
  }

  /// Returns initial states that cover the ranges. A transient moves inward, so many lie on the
  /// boundary.
  List<double[]> sampleInitialStates(int count) {
    List<double[]> states =
        samplePoints(count, u -> RANGE_FACTOR * Math.clamp(BOUNDARY_FACTOR * u, -1.0, 1.0));
    return replaceByAllowedStarts(states, this::drawTaskStart);
  }

  /// Returns initial states within `fraction` of each half-range.
  List<double[]> sampleInitialStatesNearTrim(int count, double fraction) {
    return replaceByAllowedStarts(sampleNearTrim(count, fraction), allowedStarts::getFirst);
  }

  /// If resets are restricted, only the integrators of `states` remain, which belong to the
  /// controller.
  private List<double[]> replaceByAllowedStarts(List<double[]> states, Supplier<double[]> starts) {
    if (!allowedStarts.isEmpty()) {
      for (double[] y : states) {
        double[] start = starts.get();
        Arrays.setAll(y, i -> plant.getCoordinates().isIntegrator(i) ? y[i] : start[i]);
      }
    }
    return states;
  }

  /// Draws without replacement, until every start of the task has been used.
  private double[] drawTaskStart() {
    if (unusedStarts.isEmpty()) {
      unusedStarts.addAll(
          allowedStarts.subList(Math.min(1, allowedStarts.size() - 1), allowedStarts.size()));
    }
    return unusedStarts.remove(random.nextInt(unusedStarts.size()));
  }

  private List<double[]> sampleNearTrim(int count, double fraction) {
    double[] halfRanges = plant.getHalfRanges();
    int feedbackStateCount = plant.getCoordinates().feedbackStateCount();
    List<double[]> states = Points.latin(halfRanges.length, count, random.nextLong());
    for (double[] y : states) {
      Arrays.setAll(y, i -> i < feedbackStateCount ? fraction * halfRanges[i] * y[i] : 0);
    }
    return states;
  }

  /// Returns the states at which a model is evaluated, near the trim or near `rollouts`.
  List<EpisodeSpec> sampleStates(SamplingRegion region, List<EpisodeResult> rollouts, int count) {
    List<double[]> states =
        region == SamplingRegion.NEAR_TRIM
            ? sampleNearTrim(count, LINEAR_FRACTION)
            : sampleAlongRollouts(rollouts, count);
    return states.stream()
        .map(y -> new EpisodeSpec(y, metric.computeRowWeight(y), ExcitationSignal.NONE))
        .toList();
  }

  private List<double[]> sampleRanges(int count) {
    return samplePoints(count, u -> RANGE_FACTOR * u);
  }

  private List<double[]> samplePoints(int count, DoubleUnaryOperator transform) {
    return Points.latin(plant.getCoordinates().size(), count, random.nextLong()).stream()
        .map(point -> plant.mapUnitPoint(Arrays.stream(point).map(transform).toArray()))
        .toList();
  }

  /// At least three quarters of the samples lie near the trajectories, because the critic must be
  /// accurate there, even outside the ranges. The rest cover the policy's region of attraction.
  private List<double[]> sampleAlongRollouts(List<EpisodeResult> rollouts, int count) {
    List<TrajectorySegment> segments = listSettledSegments(rollouts);
    if (segments.isEmpty()) {
      return sampleRanges(count);
    }
    var states = new ArrayList<double[]>();
    for (double[] y : sampleRanges(count / 4)) {
      if (findNearestRollout(rollouts, y).hasCost()) {
        states.add(y);
      }
    }
    double[] cumulativeWeights =
        segments.stream()
            .mapToDouble(segment ->
                metric.computeSamplingWeight(segment.startState(), segment.durationSeconds()))
            .toArray();
    for (int k = 1; k < cumulativeWeights.length; k++) {
      cumulativeWeights[k] += cumulativeWeights[k - 1];
    }
    double totalWeight = cumulativeWeights[cumulativeWeights.length - 1];

    // Systematic resampling, which has the least variance in each segment's sample count.
    int remainingCount = count - states.size();
    double offset = random.nextDouble();
    int segmentIndex = 0;
    for (int k = 0; k < remainingCount; k++) {
      while (cumulativeWeights[segmentIndex] < (k + offset) / remainingCount * totalWeight) {
        segmentIndex++;
      }
      states.add(perturbState(segments.get(segmentIndex).interpolateState(random.nextDouble())));
    }
    return states;
  }

  private static List<TrajectorySegment> listSettledSegments(List<EpisodeResult> rollouts) {
    var segments = new ArrayList<TrajectorySegment>();
    for (EpisodeResult rollout : rollouts) {
      List<double[]> states = rollout.states();
      List<Double> times = rollout.times();
      for (int k = 1; rollout.hasCost() && k < states.size(); k++) {
        segments.add(
            new TrajectorySegment(
                states.get(k - 1), states.get(k), times.get(k) - times.get(k - 1)));
      }
    }
    return segments;
  }

  private double[] perturbState(double[] state) {
    double[] halfRanges = plant.getHalfRanges();
    double deviation = TRAJECTORY_DEVIATION * Math.min(1, metric.computeDistance(state));
    double[] y = new double[state.length];
    for (int i = 0; i < plant.getCoordinates().feedbackStateCount(); i++) {
      y[i] = state[i] + deviation * halfRanges[i] * random.nextGaussian();
    }
    return plant.wrapAngles(y);
  }

  private EpisodeResult findNearestRollout(List<EpisodeResult> rollouts, double[] y) {
    ToDoubleFunction<EpisodeResult> distance =
        rollout -> {
          double[] difference = rollout.getInitialState();
          Arrays.setAll(difference, i -> y[i] - difference[i]);
          return metric.computeNormalizedValue(difference);
        };
    return Collections.min(rollouts, Comparator.comparingDouble(distance));
  }
}
