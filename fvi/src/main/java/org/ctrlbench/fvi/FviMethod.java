package org.ctrlbench.fvi;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.fvi.backend.FviBackend;
import org.ctrlbench.fvi.critic.NetworkCritic;
import org.ctrlbench.fvi.settings.AdversarySettings;
import org.ctrlbench.fvi.settings.FviDefaults;
import org.ctrlbench.fvi.settings.FviSettings;
import org.ctrlbench.fvi.settings.FviSettingsError;
import org.ctrlbench.fvi.settings.IntegrationScheme;
import org.ctrlbench.fvi.settings.NetworkSettings;
import org.ctrlbench.fvi.settings.SamplingSettings;
import org.ctrlbench.fvi.training.FviLearner;
import org.ctrlbench.models.method.Device;
import org.ctrlbench.models.method.Knowledge;
import org.ctrlbench.models.method.Learner;
import org.ctrlbench.models.method.Method;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.problem.Problem;

/// The base class of cFVI and rFVI. Both simulate the nominal model and use no plant data.
abstract class FviMethod implements Method<FviSettings> {
  private final boolean robust;

  FviMethod(boolean robust) {
    this.robust = robust;
  }

  @Override
  public Class<FviSettings> settingsType() {
    return FviSettings.class;
  }

  @Override
  public FviSettings defaults(Problem problem, Preset preset) {
    return preset == Preset.PAPER
        ? FviDefaults.createPaperSettings(problem, robust)
        : FviDefaults.createDefaultSettings(problem, robust);
  }

  @Override
  public Knowledge knowledge(FviSettings settings) {
    return Knowledge.MODEL;
  }

  @Override
  public List<String> departures(FviSettings settings) {
    var deviations = new ArrayList<String>();
    if (!settings.startFrom().isEmpty()) {
      deviations.add("The architecture and initial weights come from a saved model.");
    } else if (settings.network().initialization() == NetworkSettings.Initialization.LQR) {
      deviations.add(
          "The network is initialized to the LQR cost-to-go, in dimensionless features.");
    }
    if (settings.sampling().mode() == SamplingSettings.Mode.ON_POLICY) {
      deviations.add(
          "States are resampled in each iteration, mostly near the policy's trajectories.");
    }
    if (settings.rollout().integrator() == IntegrationScheme.MIDPOINT) {
      deviations.add("Rollouts use the midpoint method.");
    }
    if (settings.rollout().discount() == 1) {
      deviations.add("The cost is not discounted.");
    }
    if (settings.fit().relativeLoss()) {
      deviations.add("The fit minimizes the relative error.");
    }
    if (settings.validation().keepBest() && settings.validation().iterationInterval() > 0) {
      deviations.add("The result is the best validated network, which need not be the last.");
    }
    AdversarySettings adversaries = settings.adversaries();
    if (adversaries != null && adversaries.scaling() == AdversarySettings.Scaling.RELATIVE) {
      deviations.add("The adversaries are proportional to the distance from the goal.");
    }
    return deviations;
  }

  @Override
  public Learner prepare(Problem problem, FviSettings settings) {
    return prepare(problem, settings, Device.AUTO);
  }

  @Override
  public Learner prepare(Problem problem, FviSettings settings, Device device) {
    return prepare(
        problem, settings, FviLearner.selectBackend(problem, settings, device), Optional.empty());
  }

  /// @param initialNetwork if present, it takes the place of the setting `start_from`
  Learner prepare(
      Problem problem,
      FviSettings settings,
      FviBackend backend,
      Optional<NetworkCritic> initialNetwork) {
    if (!robust && settings.adversaries() != null) {
      throw new BadInputException(FviSettingsError.ADVERSARIES_NOT_SUPPORTED);
    }
    return new FviLearner(problem, settings, backend, initialNetwork);
  }

  @Override
  public Optional<String> getBackendName(Problem problem, FviSettings settings, Device device) {
    return Optional.of(FviLearner.selectBackend(problem, settings, device).getName());
  }

  @Override
  public Optional<String> whyNotFromLog(FviSettings settings) {
    return Optional.of(
        "it learns from rollouts of the model and uses no plant data. Use %s-id, which plans on the model identified from the log."
            .formatted(name()));
  }
}
