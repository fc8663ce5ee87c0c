package org.ctrlbench.adp;

import java.util.ArrayList;
import java.util.List;
import org.ctrlbench.adp.learn.AdpInitialization;
import org.ctrlbench.adp.learn.AdpLearner;
import org.ctrlbench.adp.learn.AlgorithmSpec;
import org.ctrlbench.adp.settings.AdpSettings;
import org.ctrlbench.adp.settings.DataSettings;
import org.ctrlbench.models.method.Learner;
import org.ctrlbench.models.method.Method;
import org.ctrlbench.models.problem.Problem;

/// The part of the plug-in contract that the four methods share.
abstract class AdpMethod<S extends Record & AdpSettings> implements Method<S> {
  /// Returns the method's initial iterate and algorithm.
  ///
  /// @throws BadInputException if `settings` contradict each other or the task
  abstract AlgorithmSpec createAlgorithmSpec(
      Problem problem, S settings, AdpInitialization initialization);

  /// Returns the departures from the published algorithm that are specific to this method.
  abstract List<String> listAlgorithmDepartures(S settings);

  @Override
  public final Learner prepare(Problem problem, S settings) {
    AdpInitialization initialization = AdpInitialization.of(problem, settings);
    return new AdpLearner(
        problem, settings, initialization, createAlgorithmSpec(problem, settings, initialization));
  }

  @Override
  public final List<String> departures(S settings) {
    var departures = new ArrayList<>(listAlgorithmDepartures(settings));
    DataSettings.SamplingMode mode = settings.data().mode();
    departures.addAll(
        switch (mode) {
          case SAMPLED_STATES ->
              List.of(
                  "It learns from all earlier episodes, which start at sampled states.",
                  "A new policy is accepted only if rollouts on the plant show it to be no worse, or under a"
                      + " small budget if held-out data support it; a rejected step is shortened or damped.");
          case RESTARTS ->
              List.of(
                  "It learns from %s initial states, not along one episode."
                      .formatted(settings.data().restartCount()));
          case SINGLE_RUN -> List.of();
        });
    if (!settings.search().degrees().isEmpty()) {
      departures.add("The bases grow by monomials of rising degree while that lowers the cost.");
    }
    if (settings.search().estimateTrim() && mode != DataSettings.SamplingMode.SINGLE_RUN) {
      departures.add("The actual plant's trim is first estimated from data.");
    }
    if (settings.calibrate()) {
      departures.add(
          "The nominal f and g are fitted to excited episodes before the model is used.");
    }
    return departures;
  }
}
