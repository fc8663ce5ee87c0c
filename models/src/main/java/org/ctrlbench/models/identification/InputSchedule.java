package org.ctrlbench.models.identification;

import java.util.Arrays;
import org.ctrlbench.envs.log.InputInterpolation;

/// The applied input in every step, as the straight line with the same integral and first moment:
/// u(s) = mean + slope (s − h/2). This keeps the fourth order of the integrator for a smooth input,
/// and represents a held input under any delay.
final class InputSchedule {
  /// The offset of the two Gauss-Legendre nodes from the midpoint, as a fraction of the interval.
  private static final double GAUSS_OFFSET = 0.5 / Math.sqrt(3);

  /// Entry `stepIndex * m + l` belongs to the input l.
  final double[] means;

  final double[] slopes;

  private final int m;

  InputSchedule(NominalPlant nominal, FitData data, ActuatorModel actuator) {
    this.m = nominal.m;
    this.means = new double[data.stepCount * m];
    this.slopes = new double[means.length];
    int firstStep = 0;
    for (Series series : data.series) {
      RowBlock block = series.block();
      boolean isHeld = block.isInputHeld() || actuator.interpolation() == InputInterpolation.HELD;
      // The average of held rows is a smooth signal that lags by half a row.
      boolean isAveraged = block.averagedRowCount() > 1;
      double delay =
          actuator.delaySeconds() + (isHeld && isAveraged ? data.getRowSeconds() / 2 : 0);
      for (int l = 0; l < m; l++) {
        computeMoments(series, l, firstStep, delay, isHeld && !isAveraged);
        applyActuator(series, l, firstStep, nominal.trim.getInput(l), actuator);
      }
      firstStep += series.getStepCount();
    }
  }

  private void computeMoments(Series series, int l, int firstStep, double delay, boolean isHeld) {
    double[] times = series.block().inputTimes();
    double[] values = series.block().inputs()[l];
    // The interval from the row `row` to the next; −1 is before the first row.
    int searchIndex = Arrays.binarySearch(times, series.getTime(0) - delay);
    int row = searchIndex >= 0 ? searchIndex : -searchIndex - 2;
    for (int k = 0; k < series.getStepCount(); k++) {
      double start = series.getTime(k) - delay;
      double end = series.getTime(k + 1) - delay;
      double center = (start + end) / 2;
      double h = end - start;
      double integral = 0;
      double moment = 0;
      for (double from = start; from < end; ) {
        while (row + 1 < times.length && times[row + 1] <= from) {
          row++;
        }
        double to = row + 1 < times.length ? Math.min(end, times[row + 1]) : end;
        double length = to - from;
        double middle = (from + to) / 2;
        if (isHeld || row < 0 || row + 1 == times.length) {
          integral += length * values[Math.max(row, 0)];
          moment += length * values[Math.max(row, 0)] * (middle - center);
        } else {
          double offset = GAUSS_OFFSET * length;
          double left = interpolate(times, values, row, middle - offset);
          double right = interpolate(times, values, row, middle + offset);
          integral += length * (left + right) / 2;
          moment += length * ((left + right) * (middle - center) + (right - left) * offset) / 2;
        }
        from = to;
      }
      means[(firstStep + k) * m + l] = integral / h;
      slopes[(firstStep + k) * m + l] = 12 * moment / (h * h * h);
    }
  }

  /// Evaluates the polynomial through up to four rows about the interval `row`, on its side of any
  /// jump.
  private static double interpolate(double[] times, double[] values, int row, double time) {
    int first = row;
    int last = row + 1;
    for (int pass = 0; pass < 2; pass++) {
      if (last - first < 3 && first > 0 && times[first - 1] < times[first]) {
        first--;
      }
      if (last - first < 3 && last + 1 < times.length && times[last + 1] > times[last]) {
        last++;
      }
    }
    double sum = 0;
    for (int a = first; a <= last; a++) {
      double numerator = values[a];
      double denominator = 1;
      for (int b = first; b <= last; b++) {
        if (b != a) {
          numerator *= time - times[b];
          denominator *= times[a] - times[b];
        }
      }
      sum += numerator / denominator;
    }
    return sum;
  }

  /// Applies the gain, and then the lag T dz/dt = u − z, which starts at the first command.
  private void applyActuator(
      Series series, int l, int firstStep, double trimInput, ActuatorModel actuator) {
    double gain = actuator.gain();
    double T = actuator.timeConstant();
    double z = Double.NaN;
    for (int k = 0; k < series.getStepCount() && (gain != 1 || T > 0); k++) {
      int index = (firstStep + k) * m + l;
      means[index] = trimInput + gain * (means[index] - trimInput);
      slopes[index] *= gain;
      if (T > 0) {
        double h = series.getStepSeconds(k);
        z = k == 0 ? means[index] : z;
        // z(s) = u(s) − T slope + c exp(−s/T)
        double c = z - (means[index] - slopes[index] * (h / 2 + T));
        double decay = -Math.expm1(-h / T);
        z += slopes[index] * h - c * decay;
        means[index] += c * T * decay / h - T * slopes[index];
        slopes[index] += 12 * c * T * ((T + h / 2) * decay - h) / (h * h * h);
      }
    }
  }
}
