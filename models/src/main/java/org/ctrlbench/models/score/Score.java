package org.ctrlbench.models.score;

import java.util.ArrayList;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.hipparchus.stat.StatUtils;
import org.jspecify.annotations.Nullable;

/// The results of one controller, with one episode for each initial state. Under noise an episode
/// summarizes the draws from its state: its cost is their mean, and it succeeds if they all do.
///
/// @param drawCosts for each episode the cost of each draw; empty without noise
public record Score(List<EpisodeResult> episodes, List<List<Double>> drawCosts) {
  public Score {
    episodes = List.copyOf(episodes);
    drawCosts = drawCosts.stream().map(List::copyOf).toList();
  }

  /// Creates a score without noise.
  public Score(List<EpisodeResult> episodes) {
    this(episodes, List.of());
  }

  /// Returns the number of noise draws from each initial state, which is 1 without noise.
  public int getDrawCount() {
    return drawCosts.isEmpty() ? 1 : drawCosts.getFirst().size();
  }

  /// Returns the standard error of [#meanCost] that is due to the noise. It is null without a mean
  /// cost, or with fewer than two draws.
  public @Nullable Double getStandardError() {
    // The initial states are fixed and their draws are independent: SE² = Σ sₖ² / (D N²).
    double variance = 0;
    for (List<Double> costs : drawCosts) {
      variance += StatUtils.variance(costs.stream().mapToDouble(Double::doubleValue).toArray());
    }
    return getDrawCount() < 2 || meanCost() == null
        ? null
        : Math.sqrt(variance / getDrawCount()) / episodes.size();
  }

  /// Returns the cost of each episode; null where it diverged.
  public List<@Nullable Double> getCosts() {
    var costs = new ArrayList<@Nullable Double>();
    episodes.forEach(episode -> costs.add(episode.hasCost() ? episode.cost() : null));
    return costs;
  }

  /// Returns the cost of each episode; NaN where it diverged.
  public double[] getCostsOrNaN() {
    return episodes.stream().mapToDouble(EpisodeResult::cost).toArray();
  }

  /// Returns the mean cost, or null if any episode diverged.
  public @Nullable Double meanCost() {
    double sum = sumCosts();
    return Double.isNaN(sum) ? null : sum / episodes.size();
  }

  public List<EpisodeResult> getUnsettledEpisodes() {
    return episodes.stream().filter(episode -> !episode.settled()).toList();
  }

  /// Returns for each episode whether it settled and violated no constraint.
  public List<Boolean> getSuccesses() {
    return episodes.stream().map(EpisodeResult::isSuccessful).toList();
  }

  /// Returns the fraction of the episodes that settled and violated no constraint.
  public double getSuccessRate() {
    return computeFraction(EpisodeResult::isSuccessful);
  }

  /// Returns the fraction of the episodes that violated a constraint.
  public double getConstraintViolationRate() {
    return computeFraction(EpisodeResult::violatesConstraint);
  }

  /// Returns the median cost of all episodes, where an undefined cost counts as infinite. It is
  /// null if the median is infinite.
  public @Nullable Double getMedianCost() {
    // NaN sorts last.
    double[] costs = episodes.stream().mapToDouble(EpisodeResult::cost).sorted().toArray();
    int count = costs.length;
    double median = count == 0 ? Double.NaN : (costs[(count - 1) / 2] + costs[count / 2]) / 2;
    return Double.isNaN(median) ? null : median;
  }

  /// Returns the share of the settled episodes' whole cost that lies beyond a stated horizon.
  public double getTailFraction() {
    List<EpisodeResult> settled = episodes.stream().filter(EpisodeResult::settled).toList();
    double tailCost = settled.stream().mapToDouble(EpisodeResult::tailCost).sum();
    double chargedCost = settled.stream().mapToDouble(EpisodeResult::cost).sum();
    return tailCost > 0 ? tailCost / (chargedCost + tailCost) : 0;
  }

  /// Returns the episodes whose index satisfies `isSelected`.
  public Score selectEpisodes(IntPredicate isSelected) {
    return new Score(
        IntStream.range(0, episodes.size()).filter(isSelected).mapToObj(episodes::get).toList(),
        IntStream.range(0, drawCosts.size()).filter(isSelected).mapToObj(drawCosts::get).toList());
  }

  /// Returns the ratio of the mean costs over the initial states from which both controllers
  /// succeed, or null if there are none or `baseline` costs nothing there.
  ///
  /// @throws IllegalArgumentException if `baseline` has another number of episodes
  public @Nullable Double computeCostRatio(Score baseline) {
    if (baseline.episodes.size() != episodes.size()) {
      throw new IllegalArgumentException(
          "baseline has %d episodes, expected %d."
              .formatted(baseline.episodes.size(), episodes.size()));
    }
    IntPredicate bothSucceed =
        k -> episodes.get(k).isSuccessful() && baseline.episodes.get(k).isSuccessful();
    double ratio =
        selectEpisodes(bothSucceed).sumCosts() / baseline.selectEpisodes(bothSucceed).sumCosts();
    return Double.isFinite(ratio) ? ratio : null;
  }

  private double sumCosts() {
    double sum = 0;
    for (EpisodeResult episode : episodes) {
      sum += episode.cost();
    }
    return sum;
  }

  private double computeFraction(Predicate<EpisodeResult> predicate) {
    return episodes.stream().filter(predicate).count() / (double) Math.max(1, episodes.size());
  }
}
