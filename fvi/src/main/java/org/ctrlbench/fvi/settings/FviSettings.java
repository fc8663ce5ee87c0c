package org.ctrlbench.fvi.settings;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.models.method.Require;
import org.jspecify.annotations.Nullable;

/// All settings of cFVI and rFVI.
///
/// @param iterationCount the number of value iterations, without the warm start
/// @param startFrom the path or name of a model that supplies the initial network; empty for none
/// @param adversaries null for cFVI
public record FviSettings(
    @JsonProperty("iterations") int iterationCount,
    String startFrom,
    NetworkSettings network,
    SamplingSettings sampling,
    RolloutSettings rollout,
    FitSettings fit,
    @JsonProperty("survey") ValidationSettings validation,
    WarmStartSettings warmStart,
    @JsonInclude(JsonInclude.Include.NON_NULL) @Nullable AdversarySettings adversaries) {
  static final int MAX_ITERATION_COUNT = 100_000;

  public FviSettings {
    Require.between("iterations", iterationCount, 1, MAX_ITERATION_COUNT);
    if (fit.batchSize() > sampling.stateCount()) {
      throw new BadInputException(
          FviSettingsError.BATCH_EXCEEDS_STATES, fit.batchSize(), sampling.stateCount());
    }
    if (sampling.mode() == SamplingSettings.Mode.ON_POLICY && validation.iterationInterval() == 0) {
      throw new BadInputException(FviSettingsError.VALIDATION_REQUIRED);
    }
  }
}
