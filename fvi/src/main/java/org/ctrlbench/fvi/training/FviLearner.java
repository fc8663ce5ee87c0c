package org.ctrlbench.fvi.training;

import java.util.Optional;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.fvi.backend.FviBackend;
import org.ctrlbench.fvi.backend.FviSession;
import org.ctrlbench.fvi.critic.NetworkCritic;
import org.ctrlbench.fvi.device.BackendSelector;
import org.ctrlbench.fvi.device.Workload;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.network.NetworkArchitecture;
import org.ctrlbench.fvi.problem.FeatureMap;
import org.ctrlbench.fvi.settings.FviSettings;
import org.ctrlbench.models.method.Device;
import org.ctrlbench.models.method.Learned;
import org.ctrlbench.models.method.Learner;
import org.ctrlbench.models.method.LearningContext;
import org.ctrlbench.models.problem.Problem;

/// Fitted value iteration for one task and one set of settings, on a given back end.
public final class FviLearner implements Learner {
  private final FviComponents components;
  private final FviBackend backend;

  /// @param initialNetwork if present, it takes the place of the setting `start_from`
  /// @throws BadInputException if the settings are invalid for the task
  public FviLearner(
      Problem problem,
      FviSettings settings,
      FviBackend backend,
      Optional<NetworkCritic> initialNetwork) {
    this.backend = backend;
    components =
        new FviComponents(
            problem, settings, initialNetwork.or(() -> loadNetwork(problem, settings)));
  }

  /// Returns the back end that a run with these settings uses on `device`.
  ///
  /// @throws BadInputException if the device is not available, or `start_from` cannot be read
  public static FviBackend selectBackend(Problem problem, FviSettings settings, Device device) {
    Optional<EnsembleWeights> saved = loadNetwork(problem, settings).map(NetworkCritic::getWeights);
    NetworkArchitecture architecture =
        saved
            .map(EnsembleWeights::architecture)
            .orElseGet(() ->
                WeightInitializer.createArchitecture(
                    settings.network(), FeatureMap.createIdentity(problem.coordinates())));
    int memberCount =
        saved.map(EnsembleWeights::getMemberCount).orElse(settings.network().memberCount());
    int iterationCount =
        settings.iterationCount() + (saved.isPresent() ? 0 : settings.warmStart().iterationCount());
    return BackendSelector.SYSTEM.selectBackend(
        device, Workload.of(settings, architecture, memberCount, iterationCount));
  }

  @Override
  public Learned learn(LearningContext context) {
    EnsembleWeights initialWeights = components.createInitialWeights(context.random("weights"));
    try (FviSession session =
        backend.openSession(components.loop, initialWeights, context.threadCount())) {
      return new ValueIteration(components, session, context).trainNetwork(backend.getWarning());
    }
  }

  private static Optional<NetworkCritic> loadNetwork(Problem problem, FviSettings settings) {
    return InitialNetworkLoader.loadNetwork(settings.startFrom(), problem.coordinates());
  }
}
