package org.ctrlbench.models.store;

import java.util.Optional;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.models.policy.Critic;
import tools.jackson.databind.JsonNode;

/// Serializes a kind of critic that this module does not define, such as a neural network. Formats
/// are found through [java.util.ServiceLoader]. Reading must not execute code from the file.
public interface CriticFormat {
  /// Returns the name of this kind in the manifest.
  String kind();

  /// Adds the files of `critic` to `entries` and returns its description; empty if `critic` is of
  /// another kind.
  Optional<JsonNode> write(Critic critic, ArchiveEntries entries);

  /// Reconstructs a critic.
  ///
  /// @throws org.ctrlbench.envs.BadInputException if `description` or an entry does not fit `task`
  Critic read(JsonNode description, ArchiveEntries entries, Task task);
}
