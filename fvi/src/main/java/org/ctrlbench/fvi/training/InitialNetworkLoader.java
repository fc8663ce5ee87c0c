package org.ctrlbench.fvi.training;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.CommonError;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.fvi.critic.NetworkCritic;
import org.ctrlbench.fvi.problem.FeatureMap;
import org.ctrlbench.fvi.settings.FviSettingsError;
import org.ctrlbench.models.policy.GreedyLaw;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.store.ModelFile;

/// Loads the network that the setting `start_from` names.
final class InitialNetworkLoader {
  private InitialNetworkLoader() {}

  /// Returns empty if `modelName` is empty.
  ///
  /// @throws BadInputException if the model cannot be read or has no network for `coordinates`
  static Optional<NetworkCritic> loadNetwork(String modelName, Coordinates coordinates) {
    if (modelName.isEmpty()) {
      return Optional.empty();
    }
    return Optional.of(
        BadInputException.at("start_from", () -> readCritic(modelName, coordinates)));
  }

  private static NetworkCritic readCritic(String modelName, Coordinates coordinates) {
    Model model = ModelFile.load(parsePath(modelName));
    if (!(model.policy().law() instanceof GreedyLaw law
        && law.critic() instanceof NetworkCritic critic)) {
      throw new BadInputException(
          FviSettingsError.MODEL_HAS_NO_NETWORK, modelName, model.record().method());
    }
    List<String> actualNames = model.task().getCoordinates().getFeedbackStateNames();
    List<String> expectedNames = coordinates.getFeedbackStateNames();
    if (!actualNames.equals(expectedNames)
        || !critic.getFeatureMap().hasSameDomain(FeatureMap.createIdentity(coordinates))) {
      throw new BadInputException(
          FviSettingsError.MODEL_STATES_DIFFER,
          modelName,
          actualNames,
          model.task().name(),
          expectedNames);
    }
    return critic;
  }

  private static Path parsePath(String modelName) {
    try {
      return Path.of(modelName);
    } catch (InvalidPathException e) {
      throw new BadInputException(CommonError.INVALID_PATH, modelName, e.getReason()).withCause(e);
    }
  }
}
