package org.ctrlbench.envs.scenario;

import org.ctrlbench.envs.BadInputException;

/// A zero-order hold: the controller runs at t = 0, h, 2h, … and its outputs are held in between.
///
/// @param periodSeconds the sample time h
public record SamplingSpec(double periodSeconds) {
  public SamplingSpec {
    if (!(periodSeconds > 0 && Double.isFinite(periodSeconds))) {
      throw new BadInputException(ScenarioError.INVALID_SAMPLE_TIME, periodSeconds);
    }
  }
}
