package org.ctrlbench.experiments.study;

import com.fasterxml.jackson.annotation.JsonValue;
import java.util.Locale;
import org.ctrlbench.numerics.Internal;

/// What one sweep of a robustness analysis varies. Except for the first and the last, each is the
/// scenario key of the same name.
@Internal
public enum Perturbation {
  PARAMETER,
  MEASUREMENT_NOISE,
  INPUT_NOISE,
  INPUT_DELAY,
  MEASUREMENT_DELAY,
  ACTUATOR_TIME_CONSTANT,
  INPUT_GAIN,
  PUSHES;

  /// Returns the name in study files and in JSON.
  @JsonValue
  public String getKey() {
    return name().toLowerCase(Locale.ROOT);
  }

  /// Returns whether the levels lie on both sides of the unperturbed value.
  public boolean isTwoSided() {
    return this == PARAMETER || this == INPUT_GAIN;
  }

  public boolean isNoise() {
    return this == MEASUREMENT_NOISE || this == INPUT_NOISE;
  }
}
