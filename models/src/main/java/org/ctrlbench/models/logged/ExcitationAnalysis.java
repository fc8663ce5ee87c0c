package org.ctrlbench.models.logged;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.log.InputInterpolation;
import org.ctrlbench.envs.log.IntegrationWindow;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.Sample;
import org.ctrlbench.models.identification.IntervalIntegrals;
import org.ctrlbench.models.logged.LogReport.Identifiability;
import org.ctrlbench.models.logged.LogReport.SignalSummary;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.problem.Scales;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.simple.SimpleMatrix;

/// Measures how much each state and input varies in the windows, independently of the others and
/// relative to its noise. The columns are the slow feedback states other than integrators, the
/// inputs, and then the fast states. Those follow the inputs statically, so they are collinear with
/// them in any log.
final class ExcitationAnalysis {
  /// The smallest singular value of the whitened regressors at which a signal is identifiable.
  private static final double MIN_SIGNAL_TO_NOISE = 2;

  /// The noise of a signal is at least this fraction of its variation, plus `NOISE_FLOOR_PER_SCALE`
  /// times its scale.
  private static final double NOISE_FLOOR_PER_VARIATION = 1e-4;

  private static final double NOISE_FLOOR_PER_SCALE = 1e-7;

  /// A state is fast if its own decay rate exceeds the frequency of its motion by this factor.
  private static final double FAST_STATE_RATIO = 3;

  /// The design state index of each column; input j is encoded as −1 − j.
  private final int[] columns;

  private final List<SignalSummary> signals = new ArrayList<>();

  ExcitationAnalysis(Problem problem, WindowSet windowSet) {
    Coordinates coordinates = problem.coordinates();
    double[] rowWeights = windowSet.computeRowWeights(problem);
    int[] states = coordinates.getFeedbackPlantStateIndices();
    double[][] A = problem.model().linearize().A();
    int[] fastStates =
        Arrays.stream(states)
            .filter(i ->
                states.length > 1 && -A[i][i] > FAST_STATE_RATIO * computeFrequency(windowSet, i))
            .toArray();
    IntStream slowStates =
        Arrays.stream(states).filter(i -> Arrays.binarySearch(fastStates, i) < 0);
    IntStream inputs = IntStream.range(0, coordinates.getInputCount()).map(j -> -1 - j);
    this.columns =
        IntStream.concat(IntStream.concat(slowStates, inputs), Arrays.stream(fastStates)).toArray();
    double[][] Sx = coordinates.Sx();
    double[][] Su = coordinates.Su();
    int windowCount = rowWeights.length;
    var weightedDurations = new SimpleMatrix(windowCount, 1);
    var integrals = new SimpleMatrix(windowCount, columns.length);
    double[] variances = new double[columns.length];
    double[] rowNoise = new double[columns.length];
    for (int k = 0; k < windowCount; k++) {
      Interval window = windowSet.intervals().get(k);
      double[] y = IntervalIntegrals.integrate(window, Sample::state);
      double[] v = IntervalIntegrals.integrate(window, Sample::input);
      double[] noise = computeRowNoise(Sx, Su, windowSet.windows().get(k));
      weightedDurations.set(k, rowWeights[k] * window.getDurationSeconds());
      for (int c = 0; c < columns.length; c++) {
        integrals.set(k, c, rowWeights[k] * (columns[c] < 0 ? v[-1 - columns[c]] : y[columns[c]]));
        // The variance of ∫ φ n dt is 1.5 σ² T² / rows.
        variances[c] += 1.5 * Math.pow(noise[c] * weightedDurations.get(k), 2) / window.stepCount();
        rowNoise[c] += noise[c] * noise[c] / windowCount;
      }
    }
    double durationNorm = weightedDurations.normF();
    SimpleMatrix centered =
        integrals.minus(
            weightedDurations
                .mult(weightedDurations.transpose().mult(integrals))
                .divide(durationNorm * durationNorm));
    double[] noiseNorms = new double[columns.length];
    for (int c = 0; c < columns.length; c++) {
      double floor =
          NOISE_FLOOR_PER_VARIATION * centered.getColumn(c).normF()
              + NOISE_FLOOR_PER_SCALE * getSignalScale(problem, columns[c]) * durationNorm;
      noiseNorms[c] = Math.hypot(Math.sqrt(variances[c]), floor);
    }
    SimpleMatrix whitened =
        centered.mult(SimpleMatrix.diag(Arrays.stream(noiseNorms).map(norm -> 1 / norm).toArray()));
    SimpleMatrix gram = whitened.transpose().mult(whitened);
    int[] determined = {};
    for (int c = 0; c < columns.length; c++) {
      int[] candidateColumns =
          IntStream.concat(Arrays.stream(determined), IntStream.of(c)).toArray();
      double minSingularValue =
          Math.sqrt(
              Math.max(
                  0,
                  -Matrices.computeSpectralAbscissa(
                      Matrices.extractBlock(gram, candidateColumns, candidateColumns).negative())));
      Identifiability identifiability =
          minSingularValue >= MIN_SIGNAL_TO_NOISE
              ? Identifiability.DETERMINED
              : gram.get(c, c) < MIN_SIGNAL_TO_NOISE * MIN_SIGNAL_TO_NOISE
                  ? Identifiability.NOT_EXCITED
                  : Identifiability.COLLINEAR;
      determined = identifiability == Identifiability.DETERMINED ? candidateColumns : determined;
      String name =
          columns[c] < 0
              ? coordinates.inputNames().get(-1 - columns[c])
              : coordinates.stateNames().get(columns[c]);
      signals.add(
          new SignalSummary(
              name,
              columns[c] < 0,
              centered.getColumn(c).normF() / durationNorm,
              Math.sqrt(rowNoise[c]),
              minSingularValue,
              identifiability));
    }
  }

  List<SignalSummary> getSignals() {
    return List.copyOf(signals);
  }

  /// Returns the root mean square rate of the state at `stateIndex`, relative to its variation.
  private static double computeFrequency(WindowSet windowSet, int stateIndex) {
    double sum = 0;
    double sumOfSquares = 0;
    double squaredRateSum = 0;
    for (Interval window : windowSet.intervals()) {
      double seconds = window.getDurationSeconds();
      double mean = window.integral(node -> node.state()[stateIndex]) / seconds;
      sum += mean;
      sumOfSquares += mean * mean;
      squaredRateSum +=
          Math.pow(
              IntervalIntegrals.computeIncrement(window, Sample::state)[stateIndex] / seconds, 2);
    }
    return Math.sqrt(squaredRateSum / (sumOfSquares - sum * sum / windowSet.intervals().size()));
  }

  /// Returns the error that lists each unidentifiable signal with its remedy. It is empty unless an
  /// input or every state is among them: the equations supply the effect of the other states.
  Optional<ErrorDetail> findError() {
    Predicate<SignalSummary> isDetermined =
        signal -> signal.identifiability() == Identifiability.DETERMINED;
    if (signals.stream().filter(SignalSummary::isInput).allMatch(isDetermined)
        && signals.stream().filter(signal -> !signal.isInput()).anyMatch(isDetermined)) {
      return Optional.empty();
    }
    List<String> reasons =
        signals.stream()
            .filter(signal -> signal.identifiability() != Identifiability.DETERMINED)
            .map(signal -> ErrorDetail.of(selectErrorCode(signal), signal.name()).message())
            .toList();
    return Optional.of(
        ErrorDetail.of(
            LogValidationError.INSUFFICIENT_EXCITATION,
            signals.size() - reasons.size(),
            signals.size(),
            String.join(" ", reasons)));
  }

  private static LogValidationError selectErrorCode(SignalSummary signal) {
    if (signal.identifiability() == Identifiability.NOT_EXCITED) {
      return signal.isInput()
          ? LogValidationError.CONSTANT_INPUT
          : LogValidationError.CONSTANT_STATE;
    }
    return signal.isInput()
        ? LogValidationError.COLLINEAR_INPUT
        : LogValidationError.COLLINEAR_STATE;
  }

  /// Returns the noise standard deviation of each column in one log row. A held input is a command,
  /// and has no noise.
  private double[] computeRowNoise(double[][] Sx, double[][] Su, IntegrationWindow window) {
    double[] physicalNoise = window.segmentedLog().getNoiseStandardDeviations();
    double[] noise = new double[columns.length];
    int n = Sx[0].length;
    for (int c = 0; c < columns.length; c++) {
      boolean isInput = columns[c] < 0;
      double[] row = isInput ? Su[-1 - columns[c]] : Sx[columns[c]];
      for (int i = 0;
          i < row.length && !(isInput && window.interpolation() == InputInterpolation.HELD);
          i++) {
        noise[c] = Math.hypot(noise[c], row[i] * physicalNoise[isInput ? n + i : i]);
      }
    }
    return noise;
  }

  /// Returns the typical magnitude of the signal in `column`.
  private static double getSignalScale(Problem problem, int column) {
    Scales scales = problem.scales();
    return column < 0 ? scales.inputScales()[-1 - column] : scales.region().getHalfRanges()[column];
  }
}
