package org.ctrlbench.adp.algorithm;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.ctrlbench.adp.data.AdpLearningError;
import org.ctrlbench.adp.settings.AdpSettingError;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.numerics.linalg.LeastSquares;

/// The weighted rows of one least-squares problem.
public final class WeightedRegression {
  /// The largest number of entries in one problem, which take 400 MB.
  private static final double MAX_ENTRY_COUNT = 5e7;

  /// The square of a larger entry could overflow.
  private static final double MAX_ROW_NORM = 1e150;

  /// A relative rank cutoff that keeps every direction of the review's ill-conditioned problems.
  private static final double STRICT_CUTOFF = 1e-14;

  private static final double REGULARIZED_CUTOFF = 1e-12;

  private final List<double[]> rows = new ArrayList<>();
  private final List<double[]> targets = new ArrayList<>();

  WeightedRegression(int rowCount, long columnCount) {
    checkSize(rowCount, columnCount);
  }

  /// Rejects a problem that is too large, before its rows are allocated.
  ///
  /// @throws BadInputException if it has more than 5e7 entries
  public static void checkSize(int rowCount, long columnCount) {
    if ((double) rowCount * columnCount > MAX_ENTRY_COUNT) {
      throw new BadInputException(
          AdpSettingError.REGRESSION_TOO_LARGE, rowCount, columnCount, MAX_ENTRY_COUNT);
    }
  }

  /// Scales `row` and `rowTargets` by `weight` in place, and adds them unless they are not finite.
  void addRow(double weight, double[] row, double... rowTargets) {
    if (scaleIfFinite(row, weight) && scaleIfFinite(rowTargets, weight)) {
      rows.add(row);
      targets.add(rowTargets);
    }
  }

  private static boolean scaleIfFinite(double[] values, double factor) {
    double norm = 0;
    for (int k = 0; k < values.length; k++) {
      values[k] *= factor;
      norm += Math.abs(values[k]);
    }
    return norm < MAX_ROW_NORM;
  }

  /// Solves the problem.
  ///
  /// @param regularized whether undetermined weights are set to 0 instead of being an error
  /// @param termNames the name of each unknown, for that error
  /// @throws RankDeficiencyException if the data do not determine the weights
  LeastSquares solveWeights(boolean regularized, Supplier<List<String>> termNames) {
    if (rows.isEmpty()) {
      throw new RankDeficiencyException(null, ErrorDetail.of(AdpLearningError.NO_FINITE_DATA));
    }
    LeastSquares solution =
        LeastSquares.solve(
            rows.toArray(double[][]::new),
            targets.toArray(double[][]::new),
            regularized ? REGULARIZED_CUTOFF : STRICT_CUTOFF);
    int[] undeterminedIndices = solution.getUndeterminedIndices();
    if (regularized || undeterminedIndices.length == 0) {
      return solution;
    }
    List<String> names = termNames.get();
    String terms =
        Arrays.stream(undeterminedIndices).mapToObj(names::get).collect(Collectors.joining(", "));
    int rank = solution.getRank();
    throw new RankDeficiencyException(
        RegressionStatistics.of(solution),
        rows.size() < names.size()
            ? ErrorDetail.of(AdpLearningError.TOO_FEW_ROWS, rank, names.size(), terms, rows.size())
            : ErrorDetail.of(AdpLearningError.RANK_DEFICIENT, rank, names.size(), terms));
  }
}
