package org.ctrlbench.experiments.statistics;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/// The expected p-values are those of `scipy.stats.wilcoxon` with the method that each test names.
class SignedRankTestTest {
  @Test
  void matchesExactMethod() {
    double[] differences = {6, 8, 14, 16, 23, 24, 28, 29, 41, -48, 49, 56, 60, -67, 75};
    assertEquals(new SignedRankTest(15, 72, 0.041259765625), SignedRankTest.of(differences));
    double[] largestExactSample =
        IntStream.rangeClosed(1, 50).mapToDouble(k -> Math.sin(k) + 0.3).toArray();
    assertEquals(0.008085622213709343, SignedRankTest.of(largestExactSample).pValue(), 1e-14);
  }

  @Test
  void matchesPermutationMethodWithTiesAndZeros() {
    var test = SignedRankTest.of(new double[] {-1, -1, 2, -2, -2, 0, -3, 4, -5, -5, 0, -6});
    assertEquals(new SignedRankTest(10, -33, 0.095703125), test);
  }

  @Test
  void matchesAsymptoticMethodWithTies() {
    double[] differences =
        IntStream.rangeClosed(1, 121).mapToDouble(k -> Math.floor(5 * Math.sin(k) + 1.5)).toArray();
    assertEquals(0.0008068601027820414, SignedRankTest.of(differences).pValue(), 1e-14);
  }

  @Test
  void cannotRejectWithFivePairsOrWithoutDifferences() {
    assertEquals(0.0625, SignedRankTest.of(new double[] {1, 2, 3, 4, 5}).pValue());
    assertEquals(1, SignedRankTest.of(new double[] {1, -1}).pValue());
    assertEquals(new SignedRankTest(0, 0, 1), SignedRankTest.of(new double[] {0, 0}));
  }

  @Test
  void keepsSignificanceLevelForHeavyTailedSmallSamples() {
    // With 8 pairs, p < 0.05 for 10 of the 256 sign patterns. The differences are Cauchy.
    var random = new Random(1);
    long rejectionCount =
        IntStream.range(0, 4000)
            .mapToObj(_ -> random.doubles(8).map(u -> Math.tan(Math.PI * u)).toArray())
            .filter(differences -> SignedRankTest.of(differences).pValue() < 0.05)
            .count();
    assertEquals(10.0 / 256, rejectionCount / 4000.0, 0.009);
  }
}
