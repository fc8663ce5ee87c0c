package org.ctrlbench.adp.settings;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.ctrlbench.models.method.Require;

/// The settings of SPI.
///
/// @param replay whether the critic takes full Gauss-Newton steps at stored states, on the model,
///   instead of the published tuning along the trajectory
/// @param criticLearningRate α₁ of the published tuning laws
/// @param actorLearningRate α₂ of the published tuning laws
/// @param actorCouplingGain F₂, the gain that drives the actor's weights toward the critic's
public record SpiSettings(
    @JsonProperty("iterations") int iterationCount,
    @JsonProperty("critic") List<String> criticBasis,
    boolean calibrate,
    boolean replay,
    @JsonProperty("critic_rate") double criticLearningRate,
    @JsonProperty("actor_rate") double actorLearningRate,
    @JsonProperty("actor_pull") double actorCouplingGain,
    @JsonProperty("first") InitialPolicySettings initial,
    DataSettings data,
    SearchSettings search)
    implements AdpSettings {
  public SpiSettings {
    Require.between("iterations", iterationCount, 1, MAX_ITERATION_COUNT);
    Require.positive("critic_rate", criticLearningRate);
    Require.positive("actor_rate", actorLearningRate);
    Require.positive("actor_pull", actorCouplingGain);
  }
}
