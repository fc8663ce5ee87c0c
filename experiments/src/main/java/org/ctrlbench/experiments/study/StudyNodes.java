package org.ctrlbench.experiments.study;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.ctrlbench.envs.NameSuggester;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.toml.TomlNode;
import org.jspecify.annotations.Nullable;

/// Accessors for the shorthand forms of a study file: an entry may be a table or only a name, and a
/// list may be a single value.
final class StudyNodes {
  private StudyNodes() {}

  /// Finds `key` in `entry`; empty if `entry` is not a table.
  static Optional<TomlNode> findKey(TomlNode entry, String key) {
    return entry.isTable() ? entry.findChild(key) : Optional.empty();
  }

  /// Finds `key` in `entry`, or else at the top level.
  static Optional<TomlNode> findInheritedKey(TomlNode entry, TomlNode root, String key) {
    return findKey(entry, key).or(() -> root.findChild(key));
  }

  /// Returns the elements of the list `key`; none if it is absent.
  static List<TomlNode> getElements(TomlNode entry, String key) {
    return findKey(entry, key).map(TomlNode::getItemsOrSelf).orElse(List.of());
  }

  /// Returns the strings of the list `key`, with line breaks replaced by spaces.
  static List<String> getStrings(TomlNode entry, String key) {
    return getElements(entry, key).stream()
        .map(element -> element.asString().strip().replaceAll("\\s*\\n\\s*", " "))
        .toList();
  }

  /// Reads one physical state of `task`, or a list of them. For a task with one state, a flat list
  /// is a list of states.
  static List<double[]> readStates(TomlNode list, Task task) {
    boolean isSingleState =
        list.getItems().stream().noneMatch(TomlNode::isList)
            && task.equations().getStates().size() > 1;
    var states = new ArrayList<double[]>();
    for (TomlNode node : isSingleState ? List.of(list) : list.getItems()) {
      double[] x = node.getItemsOrSelf().stream().mapToDouble(TomlNode::asDouble).toArray();
      node.runAt(() -> task.requireState(x));
      states.add(x);
    }
    return states;
  }

  /// Throws an error at `node` unless `name` is null or one of `knownNames`.
  static void requireKnownName(
      TomlNode node, String kind, @Nullable String name, List<String> knownNames) {
    if (name != null && !knownNames.contains(name)) {
      throw node.locateError(NameSuggester.createUnknownNameError(kind, name, knownNames));
    }
  }
}
