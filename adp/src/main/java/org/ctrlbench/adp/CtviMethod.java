package org.ctrlbench.adp;

import java.util.List;
import java.util.Optional;
import org.ctrlbench.adp.algorithm.CtviAlgorithm;
import org.ctrlbench.adp.algorithm.PolicyIterate;
import org.ctrlbench.adp.data.LqrValueMetric;
import org.ctrlbench.adp.learn.AdpInitialization;
import org.ctrlbench.adp.learn.AlgorithmSpec;
import org.ctrlbench.adp.settings.AdpDefaults;
import org.ctrlbench.adp.settings.AdpSettingError;
import org.ctrlbench.adp.settings.CtviSettings;
import org.ctrlbench.adp.settings.DataSettings;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.models.method.Knowledge;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.problem.Problem;

/// The plug-in for [CtviAlgorithm].
public final class CtviMethod extends AdpMethod<CtviSettings> {
  @Override
  public String name() {
    return "ctvi";
  }

  @Override
  public String summary() {
    return "Continuous-time value iteration, with no model (Bian and Jiang 2022)";
  }

  @Override
  public int rank() {
    return 13;
  }

  @Override
  public Class<CtviSettings> settingsType() {
    return CtviSettings.class;
  }

  @Override
  public CtviSettings defaults(Problem problem, Preset preset) {
    var defaults = new AdpDefaults(problem, preset);
    return new CtviSettings(
        AdpDefaults.ITERATION_COUNT,
        AdpDefaults.CRITIC_BASIS,
        AdpDefaults.ACTOR_BASIS,
        /* driftBasis= */ List.of(),
        /* implicit= */ !defaults.isPaperPreset(),
        /* flowTime= */ defaults.isPaperPreset()
            ? 125
            : 0.5 * new LqrValueMetric(problem).getTimeConstantSeconds(),
        CtviSettings.INITIAL_CRITIC,
        defaults.createInitialPolicySettings(),
        defaults.createExcitedDataSettings(),
        defaults.createSearchSettings());
  }

  @Override
  public Knowledge knowledge(CtviSettings settings) {
    return Knowledge.NOTHING;
  }

  @Override
  List<String> listAlgorithmDepartures(CtviSettings settings) {
    return settings.implicit()
        ? List.of(
            "The Hamiltonian is fitted to increments, not to measured derivatives, and about the behavior policy.",
            "The flow takes implicit steps of increasing size.")
        : List.of();
  }

  @Override
  AlgorithmSpec createAlgorithmSpec(
      Problem problem, CtviSettings settings, AdpInitialization initialization) {
    if (!settings.implicit()
        && settings.data().mode() == DataSettings.SamplingMode.SAMPLED_STATES) {
      throw new BadInputException(AdpSettingError.EXPLICIT_FLOW_REQUIRES_LONG_EPISODES);
    }
    if (!settings.implicit() && problem.frame().hasInputLimits()) {
      throw new BadInputException(AdpSettingError.EXPLICIT_FLOW_WITH_INPUT_LIMITS);
    }
    double[] criticWeights =
        settings.flowInitialCritic().equals(CtviSettings.INITIAL_CRITIC)
            ? initialization.initialIterate().criticWeights()
            : initialization
                .parser()
                .parseCriticWeights("flow_start", settings.flowInitialCritic());
    PolicyIterate initialIterate =
        initialization.createActorIterate(
            initialization.initialIterate().law(),
            criticWeights,
            CtviAlgorithm.createOutputMatrix(problem.cost()));
    double[][] crossWeights =
        initialization.parser().fitCrossWeights(initialIterate.bases().actor());
    return new AlgorithmSpec(
        initialIterate, (plant, _, _) -> new CtviAlgorithm(plant, settings, crossWeights));
  }

  @Override
  public Optional<String> whyNotFromLog(CtviSettings settings) {
    return settings.implicit()
        ? Optional.empty()
        : Optional.of(
            "the published flow needs measured derivatives, which a log lacks. Use the default preset,"
                + " or set implicit to true.");
  }
}
