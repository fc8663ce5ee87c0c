package org.ctrlbench.fvi.settings;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.ctrlbench.models.method.Require;

/// The strength α of each of rFVI's four adversaries; 0 disables an adversary.
///
/// @param parameters the names of the parameters that the model adversary perturbs, within their
///   ranges

public record AdversarySettings(
    @JsonProperty("form") Scaling scaling,
    double state,
    double action,
    double observation,
    double model,
    List<String> parameters) {

  /// The units of the strengths.
  public enum Scaling {
    /// Fractions of the distance from the goal.
    RELATIVE,
    /// Design units, as published.
    ABSOLUTE
  }

  public AdversarySettings {
    Require.between("adversaries.state", state, 0, 100);
    Require.between("adversaries.action", action, 0, 100);
    Require.between("adversaries.observation", observation, 0, 100);
    Require.between("adversaries.model", model, 0, 0.99);
    parameters = List.copyOf(parameters);
  }
}
