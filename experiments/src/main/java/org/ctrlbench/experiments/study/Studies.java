package org.ctrlbench.experiments.study;

import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import org.ctrlbench.envs.NameSuggester;
import org.ctrlbench.envs.toml.TomlSource;
import org.ctrlbench.numerics.Internal;

/// Reads study files. The built-in studies are study files among the resources.
public final class Studies {
  /// The names of the built-in studies.
  public static final List<String> BUILT_IN = List.of("complexity", "review", "ipa", "robustness");

  private Studies() {}

  /// Reads a study file. Paths in it are relative to its directory.
  ///
  /// @throws BadInputException with the line and column of any error
  public static Study read(Path file) {
    return read(file, List.of());
  }

  /// Reads a study file whose methods may include the external learners `learnerNames`.
  @Internal
  public static Study read(Path file, List<String> learnerNames) {
    return StudyReader.parseStudy(
        TomlSource.readFile(file).parseDocument(),
        file.resolveSibling(""),
        TomlSource.getBaseName(file),
        learnerNames);
  }

  /// Reads one of [#BUILT_IN], in any letter case.
  public static Study loadBuiltIn(String name) {
    return StudyReader.parseStudy(
        getBuiltInSource(name).parseDocument(), Path.of(""), name, List.of());
  }

  /// Returns the file of a built-in study.
  @Internal
  public static TomlSource getBuiltInSource(String name) {
    String lowerCaseName = name.toLowerCase(Locale.ROOT);
    if (!BUILT_IN.contains(lowerCaseName)) {
      throw NameSuggester.createUnknownNameError("study", name, BUILT_IN);
    }
    return TomlSource.readResource(Studies.class, lowerCaseName + ".toml");
  }

  /// Returns the title of a built-in study, without expanding its trials.
  public static String getBuiltInTitle(String name) {
    return getBuiltInSource(name).parseDocument().getChild("title", "").asString();
  }
}
