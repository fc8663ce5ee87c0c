package org.ctrlbench.models.identification;

import java.util.Optional;
import org.ctrlbench.envs.log.InputInterpolation;

/// What is known about the origin of the data, and which parts of the model may be fitted.
///
/// @param interpolation the interpolation of the input between rows; empty to infer it
/// @param isInstrumentLog whether the data may have the faults of real instruments: sensor offsets,
///   unmarked resets, and an input column that is logged late
/// @param fitsCorrection whether terms may be added to the equations
public record IdentificationOptions(
    Optional<InputInterpolation> interpolation, boolean isInstrumentLog, boolean fitsCorrection) {
  /// Returns the options for episodes that a learner ran in its environment.
  public static IdentificationOptions forEpisodes(InputInterpolation interpolation) {
    return new IdentificationOptions(Optional.of(interpolation), false, true);
  }

  /// Returns the options for logs that the user recorded.
  public static IdentificationOptions forInstrumentLogs(
      Optional<InputInterpolation> interpolation) {
    return new IdentificationOptions(interpolation, true, true);
  }

  /// Returns these options with the equations restricted to their declared terms.
  public IdentificationOptions withoutCorrection() {
    return new IdentificationOptions(interpolation, isInstrumentLog, false);
  }
}
