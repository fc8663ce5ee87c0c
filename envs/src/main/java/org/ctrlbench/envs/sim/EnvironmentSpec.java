package org.ctrlbench.envs.sim;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ctrlbench.envs.scenario.ResetRule;
import org.ctrlbench.envs.scenario.Scenario;

/// What an [Environment] tells a learner about itself. Delay, lag, gain and noise are not part of
/// it: unless the task declares them, they can be learned only from data.
///
/// @param sampleTime in seconds; 0 if the controller acts continuously
/// @param unmeasuredStates the indices of the physical states that have no sensor, whose entries
///   are NaN in every measurement
/// @param allowedStarts under [ResetRule#STARTS], the only states from which an episode may start,
///   in the environment's coordinates. The first is the nominal trim, which puts the plant at its
///   own trim, and the task's starts follow. Otherwise it is empty
public record EnvironmentSpec(
    double sampleTime,
    List<Integer> unmeasuredStates,
    ResetRule resetRule,
    List<double[]> allowedStarts) {

  /// Continuous-time control, with a sensor for each state and a reset to any state.
  public static final EnvironmentSpec IDEAL =
      new EnvironmentSpec(0, List.of(), ResetRule.ANY, List.of());

  /// A conversion to design coordinates and back changes a start by less than this fraction of the
  /// largest allowed magnitude of each state.
  private static final double START_TOLERANCE = 1e-9;

  /// Copies the lists.
  public EnvironmentSpec {
    if (!(sampleTime >= 0 && Double.isFinite(sampleTime))) {
      throw new IllegalArgumentException(
          "sampleTime must be finite and at least 0, not " + sampleTime);
    }
    unmeasuredStates = List.copyOf(unmeasuredStates);
    allowedStarts = allowedStarts.stream().map(double[]::clone).toList();
  }

  /// Returns the specification of a plant in physical units that runs under `scenario`.
  public static EnvironmentSpec of(Scenario scenario, double[] nominalTrimState) {
    return new EnvironmentSpec(
        scenario.getSampleTime(),
        scenario.getUnmeasuredStates(),
        scenario.getResetRule(),
        scenario.getResetRule() == ResetRule.ANY
            ? List.of()
            : Stream.concat(Stream.of(nominalTrimState), scenario.getStarts().stream()).toList());
  }

  /// Returns the index of `state` in `allowedStarts`, or −1 under [ResetRule#ANY].
  ///
  /// @throws EnvironmentArgumentException if the reset rule does not allow `state`
  public int findStartIndex(double[] state) {
    if (resetRule == ResetRule.ANY) {
      return -1;
    }
    double[] tolerances = new double[state.length];
    for (double[] start : allowedStarts) {
      EnvironmentArgumentException.checkStateLength(state, start.length);
      Arrays.setAll(tolerances, i -> Math.max(tolerances[i], START_TOLERANCE * Math.abs(start[i])));
    }
    // A state that is 0 in every start is compared on the scale of the others.
    double minTolerance = 1e-6 * Arrays.stream(tolerances).max().orElse(0);
    for (int index = 0; index < allowedStarts.size(); index++) {
      double[] start = allowedStarts.get(index);
      if (IntStream.range(0, state.length)
          .allMatch(i -> Math.abs(state[i] - start[i]) <= tolerances[i] + minTolerance)) {
        return index;
      }
    }
    throw EnvironmentArgumentException.of(EnvironmentError.START_NOT_ALLOWED, state);
  }

  @Override
  public List<double[]> allowedStarts() {
    return allowedStarts.stream().map(double[]::clone).toList();
  }

  public boolean isSampled() {
    return sampleTime > 0;
  }

  /// Returns the number of sample periods of an interval that is requested to last `seconds`: the
  /// nearest whole number, and at least 1. It is 0 for continuous-time control.
  public long countSamples(double seconds) {
    return isSampled() ? Math.max(1, Math.round(seconds / sampleTime)) : 0;
  }

  /// Returns the duration of an interval that is requested to last `seconds`.
  public double roundDuration(double seconds) {
    return isSampled() ? countSamples(seconds) * sampleTime : seconds;
  }
}
