package org.ctrlbench.envs.log;

import java.util.ArrayList;
import java.util.Arrays;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.plant.InputVariable;
import org.ctrlbench.envs.plant.StateVariable;

/// Unwraps a log's angles, and clamps its inputs to their limits. Unchanged signals are not copied.
final class SignalConditioner {
  /// An increment within this many radians of ±2π is a wrap.
  private static final double WRAP_TOLERANCE = 1;

  private SignalConditioner() {}

  static Log conditionSignals(Log log, Equations equations) {
    int stateCount = equations.getStates().size();
    double[][] signals = new double[log.getSignalCount()][];
    Arrays.setAll(signals, log::getSignalArray);
    for (int i = 0; i < stateCount; i++) {
      StateVariable state = equations.getStates().get(i);
      if (state.angle()
          || MeasurementUnit.findConversionFactor(state.unit(), "rad").orElse(0) == 1) {
        signals[i] = unwrapAngle(log, i);
      }
    }
    var notes = new ArrayList<>(log.getNotes());
    for (int j = stateCount; j < signals.length; j++) {
      // Hardware often logs the command, which the actuator then saturates.
      InputVariable input = equations.getInputs().get(j - stateCount);
      if (input.limit().hasFiniteBound()
          && !Arrays.stream(signals[j], 0, log.getRowCount()).allMatch(input.limit()::contains)) {
        signals[j] = Arrays.stream(signals[j]).map(input.limit()::clamp).toArray();
        notes.add(input.name() + " exceeds the task's limit, and was clipped to it");
      }
    }
    return log.withSignals(signals, notes);
  }

  private static double[] unwrapAngle(Log log, int signalIndex) {
    double[] wrapped = log.getSignalArray(signalIndex);
    double[] unwrapped = wrapped;
    boolean isCopied = false;
    double offset = 0;
    for (int row = 1; row < log.getRowCount(); row++) {
      double increment = wrapped[row] - wrapped[row - 1];
      if (log.isEpisodeStart(row)) {
        offset = 0;
      } else if (Math.abs(Math.abs(increment) - Math.TAU) < WRAP_TOLERANCE) {
        unwrapped = isCopied ? unwrapped : wrapped.clone();
        isCopied = true;
        offset -= Math.copySign(Math.TAU, increment);
      }
      if (isCopied) {
        unwrapped[row] = wrapped[row] + offset;
      }
    }
    return unwrapped;
  }
}
