package org.ctrlbench.experiments.statistics;

import java.util.Arrays;
import org.hipparchus.special.Erf;
import org.hipparchus.stat.ranking.NaturalRanking;

/// The two-sided Wilcoxon signed-rank test of paired differences. Zeros are dropped, and equal
/// magnitudes get their average rank.
///
/// Hipparchus's `WilcoxonSignedRankTest` enumerates all 2ⁿ sign patterns, and ignores tied ranks.
///
/// @param sampleSize the number of nonzero differences
/// @param signedRankSum Σ sign(d) rank(|d|); positive if the differences tend to be positive
/// @param pValue 1 if `sampleSize` is 0
public record SignedRankTest(int sampleSize, double signedRankSum, double pValue) {
  /// The exact distribution takes O(n³) operations. Larger samples use the normal approximation.
  private static final int MAX_EXACT_SAMPLE_SIZE = 50;

  /// Tests the hypothesis that the distribution of `differences` is symmetric about 0.
  public static SignedRankTest of(double[] differences) {
    double[] nonzero = Arrays.stream(differences).filter(difference -> difference != 0).toArray();
    if (nonzero.length == 0) {
      return new SignedRankTest(0, 0, 1);
    }
    double[] ranks = new NaturalRanking().rank(Arrays.stream(nonzero).map(Math::abs).toArray());
    double signedRankSum = 0;
    for (int k = 0; k < ranks.length; k++) {
      signedRankSum += Math.copySign(ranks[k], nonzero[k]);
    }
    double pValue =
        ranks.length <= MAX_EXACT_SAMPLE_SIZE
            ? computeExactPValue(ranks, signedRankSum)
            : computeAsymptoticPValue(ranks, signedRankSum);
    return new SignedRankTest(ranks.length, signedRankSum, pValue);
  }

  /// The permutation distribution over all sign patterns, conditional on the ranks. Average ranks
  /// are multiples of 1/2, so the index of `probabilities` is twice the sum of the positive ranks.
  private static double computeExactPValue(double[] ranks, double signedRankSum) {
    int rankTotal = ranks.length * (ranks.length + 1) / 2;
    // The smaller of the two rank sums is (total − |signed sum|) / 2.
    double[] probabilities = new double[rankTotal - (int) Math.abs(signedRankSum) + 1];
    probabilities[0] = 1;
    for (double rank : ranks) {
      int step = (int) (2 * rank);
      for (int sum = probabilities.length - 1; sum >= 0; sum--) {
        probabilities[sum] =
            (probabilities[sum] + (sum >= step ? probabilities[sum - step] : 0)) / 2;
      }
    }
    return Math.min(1, 2 * Arrays.stream(probabilities).sum());
  }

  /// The signed sum has the variance Σ rank², which includes the correction for ties.
  private static double computeAsymptoticPValue(double[] ranks, double signedRankSum) {
    double variance = Arrays.stream(ranks).map(rank -> rank * rank).sum();
    return Erf.erfc(Math.abs(signedRankSum) / Math.sqrt(2 * variance));
  }
}
