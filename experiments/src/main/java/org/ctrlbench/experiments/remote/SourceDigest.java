package org.ctrlbench.experiments.remote;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.ctrlbench.models.store.Digests;

/// Digests a shell command with the source code that it runs, so that a resumed study reruns a
/// learner that was edited. That code is the source and configuration files that the command names,
/// the module of `python -m`, and the modules beside them that Python files import.
final class SourceDigest {
  private static final Pattern WORD = Pattern.compile("\"([^\"]*)\"|'([^']*)'|([^\\s\"'=;&|<>]+)");
  private static final Pattern SOURCE_NAME =
      Pattern.compile(".*\\.(py|sh|jl|m|js|jar|java|toml|ya?ml|json|ini|cfg)");
  private static final Pattern IMPORT =
      Pattern.compile("(?m)^[ \\t]*(?:from[ \\t]+(\\w+)|import[ \\t]+([\\w., \\t]+))");

  private final Map<Path, String> digestsByFile = new TreeMap<>();

  private SourceDigest() {}

  static String digestCommand(String command) {
    var digest = new SourceDigest();
    List<String> words =
        WORD.matcher(command)
            .results()
            .map(word -> word.group().replaceAll("^[\"']|[\"']$", ""))
            .toList();
    try {
      for (int i = 0; i < words.size(); i++) {
        var file = new File(words.get(i));
        if (i > 0 && words.get(i - 1).equals("-m")) {
          digest.addModule(Path.of("").toAbsolutePath(), words.get(i));
        } else if (file.isFile()
            && (SOURCE_NAME.matcher(file.getName()).matches() || (i == 0 && file.canExecute()))) {
          Path path = file.toPath().toAbsolutePath();
          digest.addFile(path.resolveSibling(""), path);
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return Digests.digestJson(List.of(command, digest.digestsByFile.values()));
  }

  private void addFile(Path importDirectory, Path file) throws IOException {
    byte[] content = Files.readAllBytes(file);
    if (digestsByFile.put(file.normalize(), Digests.digestBytes(content)) == null
        && file.toString().endsWith(".py")) {
      var matcher = IMPORT.matcher(new String(content, StandardCharsets.UTF_8));
      while (matcher.find()) {
        String names = matcher.group(1) != null ? matcher.group(1) : matcher.group(2);
        for (String name : Arrays.stream(names.split(",", -1)).map(String::strip).toList()) {
          addModule(importDirectory, name);
        }
      }
    }
  }

  /// Adds the top-level module of the dotted `name`, or every file of its package.
  private void addModule(Path importDirectory, String name) throws IOException {
    String topName = name.replaceFirst("\\W.*", "");
    for (Path path :
        List.of(importDirectory.resolve(topName + ".py"), importDirectory.resolve(topName))) {
      if (!topName.isEmpty() && Files.exists(path)) {
        try (Stream<Path> files = Files.walk(path)) {
          for (Path file : files.filter(entry -> entry.toString().endsWith(".py")).toList()) {
            if (Files.isRegularFile(file) && !digestsByFile.containsKey(file.normalize())) {
              addFile(importDirectory, file);
            }
          }
        }
      }
    }
  }
}
