package org.ctrlbench.fvi.critic;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.fvi.dl4j.Dl4jNetworkWriter;
import org.ctrlbench.fvi.dl4j.Dl4jParameterReader;
import org.ctrlbench.fvi.dl4j.Nd4jLoader;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.network.NetworkArchitecture;
import org.ctrlbench.fvi.problem.FeatureMap;
import org.ctrlbench.fvi.settings.NetworkSettings;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.method.Require;
import org.ctrlbench.models.policy.Critic;
import org.ctrlbench.models.store.ArchiveEntries;
import org.ctrlbench.models.store.CriticFormat;
import tools.jackson.databind.JsonNode;

/// Stores a value network in a model file, with one Deeplearning4j file per member. Writing needs
/// ND4J's native library; reading does not.
public final class NetworkFormat implements CriticFormat {
  private record NetworkManifest(
      NetworkArchitecture architecture,
      @JsonProperty("features") FeatureMap featureMap,
      @JsonProperty("members") List<String> memberFileNames) {}

  @Override
  public String kind() {
    return "network";
  }

  @Override
  public Optional<JsonNode> write(Critic critic, ArchiveEntries entries) {
    if (!(critic instanceof NetworkCritic network)) {
      return Optional.empty();
    }
    Nd4jLoader.loadLibrary();
    NetworkArchitecture architecture = network.getWeights().architecture();
    var fileNames = new ArrayList<String>();
    for (float[] member : network.getWeights().members()) {
      String fileName = "member-%s.zip".formatted(fileNames.size());
      entries.put(fileName, Dl4jNetworkWriter.serializeMember(architecture, member));
      fileNames.add(fileName);
    }
    return Optional.of(
        Json.toTree(new NetworkManifest(architecture, network.getFeatureMap(), fileNames)));
  }

  @Override
  public Critic read(JsonNode description, ArchiveEntries entries, Task task) {
    NetworkManifest manifest = Json.MAPPER.convertValue(description, NetworkManifest.class);
    NetworkArchitecture architecture = manifest.architecture();
    FeatureMap featureMap = manifest.featureMap();
    NetworkSettings.checkSize(
        manifest.memberFileNames().size(),
        architecture.depth(),
        architecture.width(),
        architecture.beta());
    FeatureMap expectedMap = FeatureMap.createIdentity(task.getCoordinates());
    int d = expectedMap.getFeatureCount();
    if (!featureMap.hasSameDomain(expectedMap) || architecture.featureCount() != d) {
      throw new BadInputException(
          NetworkFormatError.FEATURES_DIFFER,
          architecture.featureCount(),
          featureMap.periods(),
          d,
          expectedMap.periods());
    }
    Require.shape("input_map", featureMap.inputMap(), d, d);
    Require.shape("error_map", featureMap.errorMap(), d, d);
    Require.positive("scale", featureMap.scale());
    List<float[]> members =
        manifest.memberFileNames().stream()
            .map(name ->
                Dl4jParameterReader.readParameters(
                    name, entries.get(name), architecture.getParameterCount()))
            .toList();
    return new NetworkCritic(featureMap, new EnsembleWeights(architecture, members));
  }
}
