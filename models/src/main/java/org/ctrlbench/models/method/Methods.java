package org.ctrlbench.models.method;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.ServiceLoader;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.NameSuggester;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.toml.TomlNode;

/// Finds the methods on the class path.
public final class Methods {
  private Methods() {}

  /// Returns a new instance of each method, sorted by rank and then by name.
  public static List<Method<?>> loadAll() {
    var methods = new ArrayList<Method<?>>();
    for (Method<?> method : ServiceLoader.load(Method.class)) {
      methods.add(method);
    }
    methods.sort(Comparator.<Method<?>>comparingInt(Method::rank).thenComparing(Method::name));
    return methods;
  }

  /// Returns the method names in the order of [#loadAll].
  public static List<String> listNames() {
    return loadAll().stream().map(Method::name).toList();
  }

  /// Returns the method called `name`, in any letter case.
  ///
  /// @throws BadInputException if there is none
  public static Method<?> named(String name) {
    for (Method<?> method : loadAll()) {
      if (method.name().equalsIgnoreCase(name.strip())) {
        return method;
      }
    }
    throw NameSuggester.createUnknownNameError("method", name, listNames());
  }

  /// Rejects a settings table of `task` that names no known method, and so would have no effect.
  public static void checkMethodTables(Task task) {
    List<String> names = listNames();
    for (Preset preset : Preset.values()) {
      for (TomlNode.TomlEntry table :
          task.document()
              .findChild(preset.getSectionName())
              .map(TomlNode::getEntries)
              .orElse(List.of())) {
        if (names.stream().noneMatch(table.name()::equalsIgnoreCase)) {
          throw table
              .node()
              .locateError(NameSuggester.createUnknownNameError("method", table.name(), names));
        }
      }
    }
  }
}
