package org.ctrlbench.fvi;

import org.ctrlbench.fvi.backend.FviBackend;
import org.ctrlbench.fvi.critic.NetworkCritic;
import org.ctrlbench.fvi.settings.FviSettings;
import org.ctrlbench.fvi.training.FviLearner;
import org.ctrlbench.models.method.Device;
import org.ctrlbench.models.planning.IdentifyAndPlanMethod;
import org.ctrlbench.models.policy.GreedyLaw;
import org.ctrlbench.models.problem.Problem;

/// The base class of `cfvi-id` and `rfvi-id`. A network is trained again only if the model has
/// changed, and after a small change it continues from its weights.
abstract class FviIdMethod extends IdentifyAndPlanMethod<FviSettings> {
  private static final double REPLANNING_THRESHOLD = 0.02;

  /// A warm start takes this fraction of the iterations.
  private static final double WARM_START_FRACTION = 0.375;

  private final FviMethod planner;

  FviIdMethod(FviMethod planner) {
    super(planner);
    this.planner = planner;
  }

  @Override
  protected double getReplanningThreshold() {
    return REPLANNING_THRESHOLD;
  }

  /// Every round uses the back end that the run record names.
  @Override
  protected PlannerFactory<FviSettings> createPlannerFactory(
      Problem problem, FviSettings settings, Device device) {
    FviBackend backend = FviLearner.selectBackend(problem, settings, device);
    return (identified, roundSettings, previousLaw) ->
        planner.prepare(
            identified,
            previousLaw.isPresent() ? shortenTraining(roundSettings) : roundSettings,
            backend,
            previousLaw.map(law -> (NetworkCritic) ((GreedyLaw) law).critic()));
  }

  private static FviSettings shortenTraining(FviSettings settings) {
    return new FviSettings(
        (int) Math.ceil(WARM_START_FRACTION * settings.iterationCount()),
        settings.startFrom(),
        settings.network(),
        settings.sampling(),
        settings.rollout(),
        settings.fit(),
        settings.validation(),
        settings.warmStart(),
        settings.adversaries());
  }
}
