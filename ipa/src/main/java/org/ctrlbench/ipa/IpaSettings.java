package org.ctrlbench.ipa;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.List;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.models.method.Require;

/// IPA's settings. States, inputs and gains are in design coordinates.
///
/// @param modelSource the source of the regression's trim, g and B
/// @param iterationCount the number of least-squares solves on the one episode
/// @param stageAmplitudes the scale of `heldProbe` in each stage of the episode; each stage gives a
///   candidate
/// @param intervalCounts the number of intervals in a stage: one value, or one per loop
/// @param intervalSeconds the duration of the first interval: one value, or one per loop
/// @param intervalGrowth the ratio of the last interval's duration to the first's
/// @param heldProbe for each input, the amplitude of a random offset that is held over an interval
/// @param probe for each input, an expression in t that is added to it; empty for none
/// @param reference for each feedback state, its reference as an expression in t; empty for none
/// @param initialGain the gain that controls the episode and initializes the iteration
/// @param initialCriticSpread for each loop, the half-width of a uniform perturbation of LQR's
///   critic weights; if not empty, the iteration starts from the gain of such a critic
/// @param initialState the feedback states at the start of the episode, unless the request has some
/// @param calibrate whether the model correction may refit parameters, or is only affine
/// @param regularize whether to center the data on the trim, normalize the intervals, and use ridge
///   regression toward the corrected model's critic
/// @param tolerance the ODE solver's relative tolerance
public record IpaSettings(
    @JsonProperty("form") ModelSource modelSource,
    @JsonProperty("iterations") int iterationCount,
    @JsonProperty("stages") double[] stageAmplitudes,
    @JsonProperty("intervals") int[] intervalCounts,
    double[] intervalSeconds,
    double intervalGrowth,
    double[] heldProbe,
    List<String> probe,
    List<String> reference,
    @JsonProperty("first_gain") double[][] initialGain,
    @JsonProperty("first_critic_spread") double[] initialCriticSpread,
    @JsonProperty("start") double[] initialState,
    boolean calibrate,
    @JsonProperty("regularise") boolean regularize,
    @JsonProperty("policy") PolicyForm policyForm,
    double tolerance) {

  /// The model that supplies the trim, g and B.
  public enum ModelSource {
    /// The actual plant, as published. The policy uses the nominal g.
    PUBLISHED,
    /// The nominal model.
    NOMINAL,
    /// The model as corrected from the episode.
    ESTIMATED,
    /// The corrected model, whose Riccati solution also replaces the regression.
    IDENTIFIED;

    /// Returns whether the model is fitted to the data.
    boolean isFitted() {
      return this == ESTIMATED || this == IDENTIFIED;
    }
  }

  /// The control law that is derived from the critic ξᵀPξ.
  public enum PolicyForm {
    /// v = −R⁻¹ (G(y)ᵀ P + Nᵀ) ξ.
    GREEDY,
    /// v = −K ξ.
    LINEAR,
    /// The one with the lower cost on the corrected model.
    BEST
  }

  public IpaSettings {
    Require.between("iterations", iterationCount, 1, 10_000);
    Require.between("the number of stages", stageAmplitudes.length, 1, 20);
    for (double amplitude : stageAmplitudes) {
      Require.positive("stages", amplitude);
    }
    for (int count : intervalCounts) {
      Require.between("intervals", count, 1, 20_000);
    }
    for (double duration : intervalSeconds) {
      Require.positive("interval_seconds", duration);
    }
    Require.between("interval_growth", intervalGrowth, 1e-9, 1e9);
    Require.between("tolerance", tolerance, 1e-13, 1e-2);
  }

  /// Checks the size of every list and matrix against the task's dimensions.
  void checkDimensions(Coordinates coordinates) {
    int n = coordinates.feedbackStateCount();
    int m = coordinates.getInputCount();
    int loopCount = coordinates.loops().size();
    if (intervalCounts.length != 1) {
      Require.length("intervals", intervalCounts.length, loopCount, "loop");
    }
    if (intervalSeconds.length != 1) {
      Require.length("interval_seconds", intervalSeconds.length, loopCount, "loop");
    }
    if (initialCriticSpread.length > 0) {
      Require.length("first_critic_spread", initialCriticSpread.length, loopCount, "loop");
    }
    if (!probe.isEmpty()) {
      Require.length("probe", probe.size(), m, "input");
    }
    if (!reference.isEmpty()) {
      Require.length("reference", reference.size(), n, "feedback state");
    }
    Require.length("held_probe", heldProbe.length, m, "input");
    Require.length("start", initialState.length, n, "feedback state");
    Require.vector("held_probe", heldProbe, m);
    Require.vector("start", initialState, n);
    Require.shape("first_gain", initialGain, m, n);
  }

  /// Returns the boundaries of a loop's intervals, in seconds from the start of a stage. The
  /// durations grow geometrically.
  double[] computeIntervalBoundaries(int loopIndex) {
    int count = intervalCounts[intervalCounts.length == 1 ? 0 : loopIndex];
    double firstDuration = intervalSeconds[intervalSeconds.length == 1 ? 0 : loopIndex];
    double[] times = new double[count + 1];
    for (int k = 0; k < count; k++) {
      times[k + 1] =
          times[k] + firstDuration * Math.pow(intervalGrowth, k / Math.max(1.0, count - 1));
    }
    return times;
  }
}
