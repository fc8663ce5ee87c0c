package org.ctrlbench.models.store;

import java.util.Optional;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.models.policy.Law;
import tools.jackson.databind.JsonNode;

/// Serializes a kind of control law. Formats for laws that this module does not define are found
/// through [java.util.ServiceLoader]. Reading must not execute code from the file.
public interface LawFormat {
  /// Returns the name of this kind in the manifest.
  String getKind();

  /// Adds any files of `law` to `entries` and returns its description, a JSON object without the
  /// key `kind`; empty if `law` is of another kind.
  Optional<JsonNode> writeLaw(Law law, ArchiveEntries entries);

  /// Reconstructs a law from its `description`, which now also has the key `kind`.
  ///
  /// @throws org.ctrlbench.envs.BadInputException if `description` or an entry does not fit `task`
  Law readLaw(JsonNode description, ArchiveEntries entries, Task task);
}
