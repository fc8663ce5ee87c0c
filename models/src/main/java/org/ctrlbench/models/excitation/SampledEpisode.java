package org.ctrlbench.models.excitation;

import java.util.Arrays;
import java.util.List;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.envs.sim.Accuracy;
import org.ctrlbench.envs.sim.Controller;
import org.ctrlbench.envs.sim.Environment;
import org.ctrlbench.envs.sim.Episode;
import org.ctrlbench.envs.sim.Interval;
import org.ctrlbench.envs.sim.Outcome;
import org.ctrlbench.envs.sim.Recording;
import org.ctrlbench.models.policy.Policy;

/// One episode under a policy plus a probe, which advances one period at a time and logs the
/// measurements. The command is held over each period, in a continuous-time environment too. All
/// values are physical. Not thread-safe.
public final class SampledEpisode {
  private static final Recording RECORDING =
      Recording.endpoints(Accuracy.of(1e-6, 1e-9).withMaxSteps(20_000));

  /// Adds an excitation to the policy's command.
  @FunctionalInterface
  public interface Probe {
    /// Modifies `command`, which is then limited and sent.
    ///
    /// @param state the measurement, with an estimate for each state that has no sensor
    void addExcitation(double timeSeconds, double[] state, double[] command);
  }

  private final Episode episode;
  private final boolean isSampled;
  private final double periodSeconds;
  private final Frame frame;
  private final SampledFeedback feedback;
  private final Log.Builder logBuilder;
  private double[] measurement;
  private double[] command;
  private int stepCount;
  private boolean hasEnded;

  /// Starts an episode of `environment` at `initialState`.
  ///
  /// @param policy includes the estimator, if the environment needs one
  /// @param periodSeconds the environment's sample time, if it has one
  public SampledEpisode(
      Environment environment, double[] initialState, Policy policy, double periodSeconds) {
    this.episode = environment.start(initialState);
    this.isSampled = environment.getSpec().isSampled();
    this.periodSeconds = periodSeconds;
    this.frame = policy.frame();
    this.feedback = SampledFeedback.of(policy, periodSeconds);
    this.measurement = initialState.clone();
    this.command = frame.getTrim().u();
    this.logBuilder = new Log.Builder("episode", measurement.length + command.length);
    logBuilder.startEpisode();
  }

  /// Runs one period. After an outcome other than `COMPLETED`, the episode must not be advanced.
  ///
  /// @throws org.ctrlbench.envs.budget.BudgetExhaustedException if the period exceeds the budget
  public Outcome advancePeriod(Probe probe) {
    if (!isSampled) {
      // A continuous-time environment also calls the controller at its solver's trial stages.
      updateCommand(measurement, probe);
    }
    Controller controller =
        (_, y, _, u, _) -> {
          if (isSampled) {
            updateCommand(y, probe);
          }
          System.arraycopy(command, 0, u, 0, u.length);
        };
    Interval interval = episode.advance(controller, periodSeconds, RECORDING);
    addRow(interval.start().state());
    hasEnded = !interval.completed();
    if (!hasEnded) {
      measurement = interval.end().state();
      stepCount++;
    }
    return interval.outcome();
  }

  /// Returns the latest measurement, with an estimate for each state that has no sensor.
  public double[] getState() {
    return feedback.completeMeasurement(measurement);
  }

  /// Returns the command of the last period.
  public double[] getCommand() {
    return command.clone();
  }

  /// Returns the duration of the completed periods.
  public double getElapsedSeconds() {
    return stepCount * periodSeconds;
  }

  /// Ends the episode, and returns one row for each measurement with the command that followed it.
  public Log finishLog() {
    if (!hasEnded) {
      addRow(measurement);
      hasEnded = true;
    }
    return logBuilder.build(List.of());
  }

  private void updateCommand(double[] y, Probe probe) {
    double[] u = feedback.computeCommand(y);
    probe.addExcitation(getElapsedSeconds(), feedback.completeMeasurement(y), u);
    double[] v = frame.toDesignInput(u);
    frame.saturateInput(v);
    command = frame.toPhysicalInput(v);
    feedback.advanceState(command);
  }

  private void addRow(double[] state) {
    double[] row = Arrays.copyOf(state, state.length + command.length);
    System.arraycopy(command, 0, row, state.length, command.length);
    logBuilder.addRow(getElapsedSeconds(), row);
  }
}
