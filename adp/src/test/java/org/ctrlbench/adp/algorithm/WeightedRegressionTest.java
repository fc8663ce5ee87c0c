package org.ctrlbench.adp.algorithm;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;
import org.ctrlbench.adp.data.AdpLearningError;
import org.ctrlbench.envs.ErrorDetail;
import org.junit.jupiter.api.Test;

class WeightedRegressionTest {
  private static final List<String> TERM_NAMES = List.of("a", "b");

  private final WeightedRegression regression = new WeightedRegression(3, 2);

  private ErrorDetail solveForError() {
    return assertThrows(
            RankDeficiencyException.class, () -> regression.solveWeights(false, () -> TERM_NAMES))
        .getDetail();
  }

  @Test
  void weightsRowsAndSkipsNonFiniteOnes() {
    regression.addRow(1, new double[] {1, 0}, 0);
    regression.addRow(2, new double[] {1, 0}, 5);
    regression.addRow(1, new double[] {0, 1}, 3);
    regression.addRow(1, new double[] {1, 1}, Double.NaN);
    // a minimizes a² + 4 (a − 5)².
    assertArrayEquals(
        new double[] {4, 3}, regression.solveWeights(false, () -> TERM_NAMES).getWeights(), 1e-12);
  }

  @Test
  void namesUndeterminedWeightUnlessRegularized() {
    regression.addRow(1, new double[] {1, 0}, 2);
    assertEquals(AdpLearningError.TOO_FEW_ROWS, solveForError().code());
    regression.addRow(1, new double[] {2, 0}, 4);
    assertEquals(AdpLearningError.RANK_DEFICIENT, solveForError().code());
    assertEquals("b", solveForError().getField("terms"));
    assertArrayEquals(
        new double[] {2, 0}, regression.solveWeights(true, () -> TERM_NAMES).getWeights(), 1e-12);
  }

  @Test
  void rejectsRegressionWithoutFiniteRows() {
    regression.addRow(1, new double[] {Double.POSITIVE_INFINITY, 0}, 2);
    assertEquals(AdpLearningError.NO_FINITE_DATA, solveForError().code());
  }
}
