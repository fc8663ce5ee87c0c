package org.ctrlbench.adp.data;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/// The intervals that were recorded about one state. A regression uses all of them or none.
///
/// @param priority proportional to the probability that a subsample has this observation
public record Observation(double[] state, double priority, List<WeightedInterval> intervals) {
  public Observation scalePriority(double factor) {
    return new Observation(state, factor * priority, intervals);
  }

  public int countNodes() {
    return intervals.stream().mapToInt(weighted -> weighted.interval().nodes().size()).sum();
  }

  /// Returns about `count` of `population` by systematic sampling, with probabilities that are
  /// proportional to the priorities unless they would exceed 1. The order is kept.
  public static List<Observation> sampleByPriority(List<Observation> population, int count) {
    if (count >= population.size()) {
      return population;
    }
    double[] priorities = population.stream().mapToDouble(Observation::priority).sorted().toArray();
    double remainingPriority = Arrays.stream(priorities).sum();
    int remainingCount = count;
    for (int k = priorities.length - 1;
        remainingCount > 1 && remainingCount * priorities[k] > remainingPriority;
        k--) {
      remainingPriority -= priorities[k];
      remainingCount--;
    }
    double accumulatedProbability = 0.5;
    var sample = new ArrayList<Observation>();
    for (Observation observation : population) {
      accumulatedProbability +=
          Math.min(1, remainingCount * observation.priority() / remainingPriority);
      if (accumulatedProbability >= 1) {
        sample.add(observation);
        accumulatedProbability--;
      }
    }
    return sample;
  }
}
