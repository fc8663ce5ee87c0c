package org.ctrlbench.models.store;

import java.util.List;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.policy.Policy;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/// Converts a policy to JSON and back, with the [LawFormat] of its law.
final class PolicyFormat {
  private static final List<LawFormat> BUILT_IN_FORMATS =
      Stream.concat(
              Stream.of(StateFeedbackFormat.values()),
              Stream.<LawFormat>of(new OutputFeedbackFormat()))
          .toList();

  private PolicyFormat() {}

  static JsonNode writePolicy(Policy policy, ArchiveEntries entries) {
    ObjectNode node =
        Json.MAPPER.createObjectNode().set("trim", Json.toTree(policy.frame().getTrim()));
    for (LawFormat format : listFormats()) {
      Optional<JsonNode> description = format.writeLaw(policy.law(), entries);
      if (description.isPresent()) {
        ObjectNode law = ComponentWriter.createNode(format.getKind());
        description.get().forEachEntry(law::set);
        return node.set("law", law);
      }
    }
    throw new BadInputException(
        StoreError.UNSUPPORTED_COMPONENT, "law", policy.law().getClass().getName());
  }

  static Policy readPolicy(JsonNode node, ArchiveEntries entries, Task task) {
    Frame frame =
        task.frame().withTrim(new ComponentReader(task, entries).readTrim(node.path("trim")));
    JsonNode law = node.path("law");
    for (LawFormat format : listFormats()) {
      if (format.getKind().equals(law.path("kind").asString(""))) {
        return new Policy(frame, format.readLaw(law, entries, task));
      }
    }
    throw ComponentReader.createUnknownKindError("law", law);
  }

  private static List<LawFormat> listFormats() {
    return Stream.concat(
            BUILT_IN_FORMATS.stream(),
            ServiceLoader.load(LawFormat.class).stream().map(ServiceLoader.Provider::get))
        .toList();
  }
}
