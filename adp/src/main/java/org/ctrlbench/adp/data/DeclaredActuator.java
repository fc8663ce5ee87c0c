package org.ctrlbench.adp.data;

import java.util.List;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.envs.scenario.Scenario;

/// Computes the input that reached the plant from the commands, under the task's declared delays,
/// lag and gain. The regressions then describe the plant without them, which is the one that a
/// policy controls once the estimator compensates them. It needs no model of the plant.
final class DeclaredActuator {
  private DeclaredActuator() {}

  /// Returns `log`, one uniformly sampled episode, with each held command replaced by the mean of
  /// the applied input over that period. A measurement delay is equivalent to a later input.
  static Log replaceCommands(Log log, Scenario declared, Trim trim) {
    double delay = declared.getInputDelay() + declared.getMeasurementDelay();
    double lag = declared.getActuatorTimeConstant();
    if (delay == 0 && lag == 0 && declared.getInputGain() == 1) {
      return log;
    }
    int n = trim.getStateCount();
    double h = log.getStepSeconds(0);
    int wholeSteps = (int) (delay / h);
    double fraction = delay / h - wholeSteps;
    double[] lagStates = new double[trim.getInputCount()];
    double[] values = new double[log.getSignalCount()];
    var builder = new Log.Builder(log.getName(), values.length);
    builder.startEpisode();
    for (int row = 0; row < log.getRowCount(); row++) {
      for (int i = 0; i < n; i++) {
        values[i] = log.getValue(i, row);
      }
      for (int j = 0; j < lagStates.length; j++) {
        double integral = 0;
        // The previous command acts for `fraction` of the period, and then the current one.
        for (int part = 0; part < 2; part++) {
          int commandRow = row - wholeSteps - 1 + part;
          double command = commandRow < 0 ? 0 : log.getValue(n + j, commandRow) - trim.getInput(j);
          double seconds = h * (part == 0 ? fraction : 1 - fraction);
          // τ da/dt = command − a, so ∫ a dt = command · seconds − τ Δa.
          double change = lag == 0 ? 0 : (lagStates[j] - command) * Math.expm1(-seconds / lag);
          integral += command * seconds - lag * change;
          lagStates[j] += change;
        }
        values[n + j] = trim.getInput(j) + declared.getInputGain() * integral / h;
      }
      builder.addRow(log.getTime(row), values);
    }
    return builder.build(List.of());
  }
}
