package org.ctrlbench.adp;

import java.util.List;
import java.util.Optional;
import org.ctrlbench.adp.algorithm.PolicyIterate;
import org.ctrlbench.adp.algorithm.RadpAlgorithm;
import org.ctrlbench.adp.learn.AdpInitialization;
import org.ctrlbench.adp.learn.AlgorithmSpec;
import org.ctrlbench.adp.settings.AdpDefaults;
import org.ctrlbench.adp.settings.RadpSettings;
import org.ctrlbench.models.method.Knowledge;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.problem.Problem;

/// The plug-in for [RadpAlgorithm].
public final class RadpMethod extends AdpMethod<RadpSettings> {
  @Override
  public String name() {
    return "radp";
  }

  @Override
  public String summary() {
    return "Robust adaptive dynamic programming: off-policy, with no model (Jiang and Jiang 2014)";
  }

  @Override
  public int rank() {
    return 12;
  }

  @Override
  public Class<RadpSettings> settingsType() {
    return RadpSettings.class;
  }

  @Override
  public RadpSettings defaults(Problem problem, Preset preset) {
    var defaults = new AdpDefaults(problem, preset);
    return new RadpSettings(
        AdpDefaults.ITERATION_COUNT,
        AdpDefaults.CRITIC_BASIS,
        AdpDefaults.ACTOR_BASIS,
        defaults.isPaperPreset() ? RadpSettings.ZERO_POLICY : RadpSettings.BEHAVIOR_POLICY,
        defaults.createInitialPolicySettings(),
        defaults.createExcitedDataSettings(),
        defaults.createSearchSettings());
  }

  @Override
  public Knowledge knowledge(RadpSettings settings) {
    return Knowledge.NOTHING;
  }

  @Override
  List<String> listAlgorithmDepartures(RadpSettings settings) {
    return settings.firstIterate().equals(RadpSettings.ZERO_POLICY)
        ? List.of()
        : List.of(
            "The first evaluated policy is intended to be admissible; the review's is u = 0.");
  }

  @Override
  AlgorithmSpec createAlgorithmSpec(
      Problem problem, RadpSettings settings, AdpInitialization initialization) {
    Law law =
        settings.firstIterate().equals(RadpSettings.BEHAVIOR_POLICY)
            ? initialization.initialIterate().law()
            : initialization.parser().parseLaw("first_iterate", settings.firstIterate());
    PolicyIterate initialIterate =
        initialization.createActorIterate(
            law,
            initialization.initialIterate().criticWeights(),
            RadpAlgorithm.createOutputMatrix(problem.cost()));
    return new AlgorithmSpec(initialIterate, (plant, _, _) -> new RadpAlgorithm(plant));
  }

  @Override
  public Optional<String> whyNotFromLog(RadpSettings settings) {
    return Optional.empty();
  }
}
