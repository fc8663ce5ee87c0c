package org.ctrlbench.experiments.statistics;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.Random;
import org.ctrlbench.envs.math.Range;
import org.junit.jupiter.api.Test;

class StatisticsTest {
  private static final double NAN = Double.NaN;

  @Test
  void computesMomentsAndMedian() {
    // The deviations from the mean 5 have the sum of squares 32.
    double[] sample = {9, 2, 4, 4, 4, 5, 5, 7};
    assertEquals(5, Statistics.computeMean(sample));
    assertEquals(Math.sqrt(32.0 / 7), Statistics.computeStandardDeviation(sample), 1e-15);
    assertEquals(4.5, Statistics.computeMedian(sample));
    assertEquals(2, Statistics.computeMedian(new double[] {9, 1, 2}));
  }

  @Test
  void returnsNaNWhenSampleIsTooSmall() {
    assertEquals(NAN, Statistics.computeMean(new double[0]));
    assertEquals(NAN, Statistics.computeMedian(new double[0]));
    assertEquals(NAN, Statistics.computeInterquartileMean(new double[0]));
    assertEquals(NAN, Statistics.computeStandardDeviation(new double[] {1}));
    assertEquals(NAN, Statistics.computeBootstrapInterval(new double[] {1}).low());
  }

  @Test
  void excludesOutliersFromInterquartileMean() {
    assertEquals(
        4.5, Statistics.computeInterquartileMean(new double[] {1e9, 3, 4, -50, 5, 6, 2, 7}));
  }

  @Test
  void matchesNormalIntervalForLargeSample() {
    var random = new Random(10);
    double[] sample = random.doubles(400).map(_ -> 5 + random.nextGaussian()).toArray();
    Range interval = Statistics.computeBootstrapInterval(sample);
    // mean ± 1.96 s / √n
    double halfWidth = 1.96 * Statistics.computeStandardDeviation(sample) / Math.sqrt(400);
    assertEquals(halfWidth, (interval.high() - interval.low()) / 2, 0.006);
    assertEquals(Statistics.computeMean(sample), (interval.high() + interval.low()) / 2, 0.006);
  }

  @Test
  void ranksDivergedCostAboveEveryNumberInMedian() {
    assertEquals(2.5, Statistics.computeMedianCost(new double[] {NAN, 3, 1, 2}));
    assertEquals(NAN, Statistics.computeMedianCost(new double[] {NAN, 3, 1, NAN}));
    assertEquals(NAN, Statistics.computeMedianCost(new double[0]));
  }

  @Test
  void adjustsPValuesByHolmMethod() {
    // In ascending order: 4 × 0.005, 3 × 0.01, 2 × 0.03, and max(0.06, 0.04).
    double[] pValues = {0.01, 0.04, 0.03, 0.005};
    assertArrayEquals(
        new double[] {0.03, 0.06, 0.06, 0.02}, Statistics.adjustPValues(pValues, 4), 1e-15);
    assertArrayEquals(
        new double[] {0.29, 1, 0.84, 0.15}, Statistics.adjustPValues(pValues, 30), 1e-15);
  }

  @Test
  void countsTieAsHalfAndDivergenceAsLoss() {
    assertEquals(
        2.5 / 6,
        Statistics.computeWinFraction(
            new double[] {1, 2, 3, NAN, 9, NAN}, new double[] {2, 2.00001, 2, 2, NAN, NAN}));
    assertEquals(0, Statistics.computeWinFraction(new double[0], new double[] {1, 2}));
  }
}
