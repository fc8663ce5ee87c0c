package org.ctrlbench.models.store;

import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.ctrlbench.envs.BadInputException;

/// The zip entries of a model file, by name.
public final class ArchiveEntries {
  private final Map<String, byte[]> contentByName = new TreeMap<>();

  /// Adds or replaces the entry `name`.
  public void put(String name, byte[] content) {
    contentByName.put(name, content);
  }

  /// Returns the content of the entry `name`.
  ///
  /// @throws BadInputException if there is no such entry
  public byte[] get(String name) {
    byte[] content = contentByName.get(name);
    if (content == null) {
      throw new BadInputException(StoreError.MISSING_ENTRY, name);
    }
    return content;
  }

  /// Returns the entry names in lexicographic order.
  List<String> listNames() {
    return List.copyOf(contentByName.keySet());
  }
}
