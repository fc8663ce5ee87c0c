package org.ctrlbench.envs.task;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.zip.ZipFile;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.CommonError;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.envs.NameSuggester;
import org.ctrlbench.envs.scenario.ScenarioReader;
import org.ctrlbench.envs.toml.TomlSource;

/// Loads tasks. A built-in task is an ordinary task file on the class path.
public final class Tasks {
  /// The names of the built-in tasks.
  public static final List<String> BUILT_IN =
      List.of(
          "pendulum",
          "sos",
          "hsv",
          "vrabie",
          "cart-pendulum",
          "swingup",
          "cartpole",
          "jet",
          "robot",
          "gym-pendulum");

  private Tasks() {}

  /// Loads a built-in task by name, or a task file by path.
  public static Task load(String nameOrPath) {
    if (BUILT_IN.contains(nameOrPath)) {
      return TaskReader.readTask(nameOrPath, loadResource(nameOrPath));
    }
    Path path;
    try {
      path = Path.of(nameOrPath);
    } catch (InvalidPathException e) {
      throw new BadInputException(CommonError.INVALID_PATH, nameOrPath, e.getReason()).withCause(e);
    }
    if (Files.exists(path) || nameOrPath.contains(".") || path.getNameCount() > 1) {
      return readTask(path);
    }
    String lowerCaseName = nameOrPath.toLowerCase(Locale.ROOT);
    if (BUILT_IN.contains(lowerCaseName)) {
      return load(lowerCaseName);
    }
    throw new BadInputException(
        TaskError.UNKNOWN_TASK, nameOrPath, NameSuggester.formatHint(nameOrPath, BUILT_IN));
  }

  /// Reads a task file. The task's name is the file name without `.toml`.
  public static Task readTask(Path file) {
    if (isModelFile(file)) {
      throw new BadInputException(TaskError.MODEL_FILE_AS_TASK, file)
          .withLocation(ErrorLocation.ofFile(file));
    }
    TomlSource source = TomlSource.readFile(file);
    return TaskReader.readTask(
        TomlSource.getBaseName(file), source, ScenarioReader.getDirectory(file));
  }

  /// Parses `text` as the task file `name.toml`.
  public static Task parseTask(String name, String text) {
    return TaskReader.readTask(name, new TomlSource(name + ".toml", text));
  }

  /// Returns the description of a built-in task, without compiling its equations.
  public static String getDescription(String builtInName) {
    return loadResource(builtInName).parseDocument().getChild("description", "").asString();
  }

  /// Returns the text of a commented example task file.
  public static String getTemplate() {
    return loadResource("template").text();
  }

  /// A model file is a zip archive that contains its task, whatever its extension.
  private static boolean isModelFile(Path file) {
    if (!Files.isRegularFile(file)) {
      return false;
    }
    try (var zip = new ZipFile(file.toFile())) {
      return zip.getEntry("manifest.json") != null && zip.getEntry("task.toml") != null;
    } catch (IOException | UnsupportedOperationException _) {
      return false;
    }
  }

  private static TomlSource loadResource(String name) {
    return TomlSource.readResource(Tasks.class, name + ".toml");
  }
}
