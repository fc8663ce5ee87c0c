package org.ctrlbench.adp.settings;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.models.method.Require;

/// The settings of IRL.
public record IrlSettings(
    @JsonProperty("iterations") int iterationCount,
    @JsonProperty("critic") List<String> criticBasis,
    boolean calibrate,
    @JsonProperty("first") InitialPolicySettings initial,
    DataSettings data,
    SearchSettings search)
    implements AdpSettings {
  public IrlSettings {
    Require.between("iterations", iterationCount, 1, MAX_ITERATION_COUNT);
    if (!data.probe().isEmpty()) {
      throw new BadInputException(AdpSettingError.PROBE_NOT_SUPPORTED);
    }
  }
}
