package org.ctrlbench.adp;

import java.util.List;
import java.util.Optional;
import org.ctrlbench.adp.algorithm.BatchSpiAlgorithm;
import org.ctrlbench.adp.algorithm.OnlineSpiAlgorithm;
import org.ctrlbench.adp.data.FixedDesignDataSource;
import org.ctrlbench.adp.learn.AdpInitialization;
import org.ctrlbench.adp.learn.AlgorithmSpec;
import org.ctrlbench.adp.settings.AdpDefaults;
import org.ctrlbench.adp.settings.AdpSettingError;
import org.ctrlbench.adp.settings.DataSettings;
import org.ctrlbench.adp.settings.InitialPolicySettings;
import org.ctrlbench.adp.settings.SpiSettings;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.models.method.Knowledge;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.problem.Problem;

/// The plug-in for [BatchSpiAlgorithm] and [OnlineSpiAlgorithm].
public final class SpiMethod extends AdpMethod<SpiSettings> {
  @Override
  public String name() {
    return "spi";
  }

  @Override
  public String summary() {
    return "Synchronous policy iteration: critic and actor tuned together (Vamvoudakis and Lewis 2010)";
  }

  @Override
  public int rank() {
    return 11;
  }

  @Override
  public Class<SpiSettings> settingsType() {
    return SpiSettings.class;
  }

  @Override
  public SpiSettings defaults(Problem problem, Preset preset) {
    var defaults = new AdpDefaults(problem, preset);
    return new SpiSettings(
        AdpDefaults.ITERATION_COUNT,
        AdpDefaults.CRITIC_BASIS,
        /* calibrate= */ !defaults.isPaperPreset(),
        /* replay= */ !defaults.isPaperPreset(),
        /* criticLearningRate= */ 10,
        /* actorLearningRate= */ 10,
        /* actorCouplingGain= */ 5,
        defaults.createInitialPolicySettings(),
        defaults.createUnexcitedDataSettings(),
        defaults.createSearchSettings());
  }

  @Override
  public Knowledge knowledge(SpiSettings settings) {
    return Knowledge.MODEL;
  }

  @Override
  List<String> listAlgorithmDepartures(SpiSettings settings) {
    return settings.replay()
        ? List.of(
            "Full Gauss-Newton steps at stored states replace the tuning laws: it learns from the"
                + " model, not along a trajectory.")
        : List.of();
  }

  @Override
  AlgorithmSpec createAlgorithmSpec(
      Problem problem, SpiSettings settings, AdpInitialization initialization) {
    DataSettings.SamplingMode mode = settings.data().mode();
    if (settings.replay()) {
      if (mode == DataSettings.SamplingMode.SINGLE_RUN) {
        throw new BadInputException(AdpSettingError.REPLAY_REQUIRES_RESETS);
      }
      return new AlgorithmSpec(
          initialization.initialIterate(),
          (plant, model, _) -> new BatchSpiAlgorithm(plant, model));
    }
    if (mode == DataSettings.SamplingMode.SAMPLED_STATES) {
      throw new BadInputException(AdpSettingError.TUNING_REQUIRES_LONG_EPISODES);
    }
    if (!settings.initial().policy().equals(List.of(InitialPolicySettings.GREEDY))) {
      throw new BadInputException(AdpSettingError.TUNING_REQUIRES_GREEDY_POLICY);
    }
    // Sampled states are excluded above, and logs by whyNotFromLog.
    return new AlgorithmSpec(
        initialization.initialIterate(),
        (plant, model, dataSource) ->
            new OnlineSpiAlgorithm(plant, model, (FixedDesignDataSource) dataSource, settings));
  }

  @Override
  public Optional<String> whyNotFromLog(SpiSettings settings) {
    return Optional.of(
        "it tunes its weights while it controls the plant, or on a model. Use ipa, radp or ctvi.");
  }
}
