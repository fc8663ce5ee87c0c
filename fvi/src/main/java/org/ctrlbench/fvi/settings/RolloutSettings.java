package org.ctrlbench.fvi.settings;

import com.fasterxml.jackson.annotation.JsonProperty;
import org.ctrlbench.models.method.Require;

/// The rollout from which the target of a state is computed.
///
/// @param dt the step size, in seconds
/// @param lambda the decay factor of the weights of the k-step returns
/// @param discount the discount factor over `discountSeconds`; 1 for no discounting
/// @param saturate whether inputs are clamped to their limits
/// @param clipBounds the [low, high] to which each design state is clamped; if empty, the bounds
///   are derived from the sampling box and the initial validation trajectories

public record RolloutSettings(
    IntegrationScheme integrator,
    double dt,
    @JsonProperty("steps") int stepCount,
    double lambda,
    double discount,
    @JsonProperty("discount_time") double discountSeconds,
    boolean saturate,
    @JsonProperty("clip") double[][] clipBounds) {

  public RolloutSettings {
    Require.positive("rollout.dt", dt);
    Require.between("rollout.steps", stepCount, 1, 100_000);
    Require.between("rollout.lambda", lambda, 0, 1);
    Require.between("rollout.discount", discount, 1e-9, 1);
    Require.positive("rollout.discount_time", discountSeconds);
  }

  /// Returns the continuous-time discount rate, in 1/s.
  public double computeDiscountRate() {
    return -Math.log(discount) / discountSeconds;
  }
}
