package org.ctrlbench.adp.selection;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.ctrlbench.adp.data.PlantContext;
import org.ctrlbench.envs.math.Points;
import org.ctrlbench.models.problem.Region;

/// Samples the initial states from which policies are evaluated.
public final class EvaluationStates {
  /// The multiple of the ranges over which the states extend.
  private static final double RANGE_FACTOR = 1.05;

  /// Scales each coordinate before it is clamped, so that a fifth of them lie on the boundary.
  private static final double BOUNDARY_FACTOR = 1.25;

  /// A state within this many half-ranges of the trim counts as settled under any policy.
  private static final double MIN_DISTANCE = 0.03;

  private EvaluationStates() {}

  /// Returns `firstState` and a Latin hypercube. Every fourth point is moved to a corner of the
  /// ranges, and another fourth is replaced by the task's initial states that lie outside them, so
  /// the first few states already are of every kind.
  public static List<double[]> sampleRanges(
      PlantContext plant, int count, SplittableRandom random, Optional<double[]> firstState) {
    var states = new ArrayList<double[]>();
    firstState.ifPresent(states::add);
    if (!plant.listAllowedStarts().isEmpty()) {
      states.addAll(sampleAllowedStarts(plant, count - states.size(), random));
      return removeSettledStates(plant, states);
    }
    var outlyingStates = selectOutlyingTaskStates(plant, count / 4).iterator();
    var corners = new HashSet<String>();
    for (double[] point : sampleUnitPoints(plant, count - states.size(), random)) {
      double[] corner = Arrays.stream(point).map(u -> u < 0 ? -1 : 1).toArray();
      if (states.size() % 4 == 1 && outlyingStates.hasNext()) {
        states.add(outlyingStates.next());
      } else if (states.size() % 4 == 2 && corners.add(Arrays.toString(corner))) {
        states.add(plant.mapUnitPoint(corner));
      } else {
        states.add(plant.mapUnitPoint(Arrays.stream(point).map(u -> RANGE_FACTOR * u).toArray()));
      }
    }
    return removeSettledStates(plant, states);
  }

  /// Returns states of which many lie on the boundary of the ranges, where a fit is least accurate.
  public static List<double[]> sampleBoundary(
      PlantContext plant, int count, SplittableRandom random) {
    if (!plant.listAllowedStarts().isEmpty()) {
      return sampleAllowedStarts(plant, count, random);
    }
    var states = new ArrayList<double[]>();
    for (double[] point : sampleUnitPoints(plant, count, random)) {
      Arrays.setAll(point, i -> Math.clamp(BOUNDARY_FACTOR * point[i], -1.0, 1.0));
      states.add(plant.mapUnitPoint(point));
    }
    return removeSettledStates(plant, states);
  }

  private static List<double[]> sampleAllowedStarts(
      PlantContext plant, int count, SplittableRandom random) {
    var starts = new ArrayList<>(removeSettledStates(plant, plant.listAllowedStarts()));
    Collections.shuffle(starts, random);
    return starts.subList(0, Math.min(count, starts.size()));
  }

  private static List<double[]> removeSettledStates(PlantContext plant, List<double[]> states) {
    Region region = plant.scales().region();
    return states.stream().filter(y -> region.computeNormalizedDistance(y) > MIN_DISTANCE).toList();
  }

  /// The points have no coordinates for the integrators, which therefore start at 0.
  private static List<double[]> sampleUnitPoints(
      PlantContext plant, int count, SplittableRandom random) {
    return Points.latin(plant.getFrame().getTrim().getStateCount(), count, random.nextLong());
  }

  private static List<double[]> selectOutlyingTaskStates(PlantContext plant, int maxCount) {
    List<double[]> outlyingStates =
        plant.scales().initialStates().stream()
            .filter(x -> isOutsideRanges(plant, plant.nominalFrame().toDesignState(x)))
            .map(plant.getFrame()::toDesignState)
            .sorted(Comparator.comparingDouble(y -> -plant.valueMetric().computeNormalizedValue(y)))
            .toList();
    int count = Math.min(outlyingStates.size(), maxCount);
    return IntStream.range(0, count)
        .mapToObj(k -> outlyingStates.get(k * outlyingStates.size() / count))
        .toList();
  }

  private static boolean isOutsideRanges(PlantContext plant, double[] y) {
    return IntStream.range(0, plant.getCoordinates().feedbackStateCount())
        .anyMatch(i -> !plant.scales().region().getRange(i).contains(y[i] / RANGE_FACTOR));
  }
}
