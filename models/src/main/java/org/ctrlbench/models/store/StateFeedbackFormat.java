package org.ctrlbench.models.store;

import java.util.Locale;
import java.util.Optional;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.basis.Basis;
import org.ctrlbench.models.policy.ActorLaw;
import org.ctrlbench.models.policy.GreedyLaw;
import org.ctrlbench.models.policy.Law;
import org.ctrlbench.models.policy.LinearLaw;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/// The formats of the laws without internal state.
enum StateFeedbackFormat implements LawFormat {
  LINEAR,
  GREEDY,
  ACTOR;

  @Override
  public String getKind() {
    return name().toLowerCase(Locale.ROOT);
  }

  @Override
  public Optional<JsonNode> writeLaw(Law law, ArchiveEntries entries) {
    var writer = new ComponentWriter(entries);
    ObjectNode node = Json.MAPPER.createObjectNode();
    return switch (law) {
      case LinearLaw linear when this == LINEAR ->
          Optional.of(node.set("K", Json.toTree(linear.K())));
      case GreedyLaw greedy when this == GREEDY ->
          Optional.of(
              node.set("critic", writer.writeCritic(greedy.critic()))
                  .set("input_gain", ComponentWriter.writeInputGain(greedy.gain())));
      case ActorLaw actor when this == ACTOR ->
          Optional.of(
              node.set("bases", Json.toTree(actor.bases().stream().map(Basis::getTerms).toList()))
                  .set("weights", Json.toTree(actor.weights()))
                  .set("mix", Json.toTree(actor.mix()))
                  .set("critic", writer.writeCritic(actor.critic())));
      default -> Optional.empty();
    };
  }

  @Override
  public Law readLaw(JsonNode description, ArchiveEntries entries, Task task) {
    var reader = new ComponentReader(task, entries);
    Coordinates coordinates = task.getCoordinates();
    return switch (this) {
      case LINEAR ->
          new LinearLaw(
              ComponentReader.readMatrix(
                  description, "K", coordinates.getInputCount(), coordinates.feedbackStateCount()));
      case GREEDY ->
          new GreedyLaw(
              reader.readCritic(description.path("critic")),
              reader.readInputGain(description.path("input_gain")),
              task.cost());
      case ACTOR -> reader.readActorLaw(description);
    };
  }
}
