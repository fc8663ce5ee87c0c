package org.ctrlbench.adp;

import java.util.List;
import java.util.Optional;
import org.ctrlbench.adp.algorithm.IrlAlgorithm;
import org.ctrlbench.adp.algorithm.OnlineIrlAlgorithm;
import org.ctrlbench.adp.data.FixedDesignDataSource;
import org.ctrlbench.adp.learn.AdpInitialization;
import org.ctrlbench.adp.learn.AlgorithmSpec;
import org.ctrlbench.adp.settings.AdpDefaults;
import org.ctrlbench.adp.settings.DataSettings;
import org.ctrlbench.adp.settings.IrlSettings;
import org.ctrlbench.models.method.Knowledge;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.problem.Problem;

/// The plug-in for [IrlAlgorithm] and [OnlineIrlAlgorithm].
public final class IrlMethod extends AdpMethod<IrlSettings> {
  @Override
  public String name() {
    return "irl";
  }

  @Override
  public String summary() {
    return "Integral reinforcement learning: on-policy policy iteration (Vrabie and Lewis 2009)";
  }

  @Override
  public int rank() {
    return 10;
  }

  @Override
  public Class<IrlSettings> settingsType() {
    return IrlSettings.class;
  }

  @Override
  public IrlSettings defaults(Problem problem, Preset preset) {
    var defaults = new AdpDefaults(problem, preset);
    return new IrlSettings(
        AdpDefaults.ITERATION_COUNT,
        AdpDefaults.CRITIC_BASIS,
        /* calibrate= */ !defaults.isPaperPreset(),
        defaults.createInitialPolicySettings(),
        defaults.createUnexcitedDataSettings(),
        defaults.createSearchSettings());
  }

  @Override
  public Knowledge knowledge(IrlSettings settings) {
    return settings.calibrate() ? Knowledge.MODEL : Knowledge.INPUT_GAIN;
  }

  @Override
  List<String> listAlgorithmDepartures(IrlSettings settings) {
    return settings.data().mode() == DataSettings.SamplingMode.SAMPLED_STATES
        ? List.of(
            "Unexcited episodes are reused for later policies, with g correcting for the change of input.")
        : List.of();
  }

  @Override
  AlgorithmSpec createAlgorithmSpec(
      Problem problem, IrlSettings settings, AdpInitialization initialization) {
    return new AlgorithmSpec(
        initialization.initialIterate(),
        (plant, model, dataSource) ->
            dataSource instanceof FixedDesignDataSource onPolicySource
                ? new OnlineIrlAlgorithm(
                    plant, model.getInputGain(), onPolicySource, settings.iterationCount())
                : new IrlAlgorithm(plant, model.getInputGain()));
  }

  @Override
  public Optional<String> whyNotFromLog(IrlSettings settings) {
    return Optional.of(
        "it is on-policy, and needs a new episode on the plant for each policy. Use ipa, radp or ctvi.");
  }
}
