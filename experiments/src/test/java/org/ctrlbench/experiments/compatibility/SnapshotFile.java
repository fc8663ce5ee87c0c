package org.ctrlbench.experiments.compatibility;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/// A sorted file of `name = value` lines in the test resources, divided into sections. A name
/// starts with its section and a space.
record SnapshotFile(Path path) {
  static final Path DIRECTORY =
      Path.of(System.getProperty("ctrlbench.root"), "experiments/src/test/resources/compatibility");

  private static final String SEPARATOR = " = ";

  static SnapshotFile of(String fileName) {
    return new SnapshotFile(DIRECTORY.resolve(fileName));
  }

  /// Returns the entries of `section`, by their names without the section prefix.
  SortedMap<String, String> readSection(String section) throws IOException {
    var entries = new TreeMap<String, String>();
    readEntries()
        .forEach((name, value) -> {
          if (name.startsWith(section + " ")) {
            entries.put(name.substring(section.length() + 1), value);
          }
        });
    return entries;
  }

  /// Replaces the entries of `section` and keeps all other sections.
  void writeSection(String section, Map<String, String> sectionEntries) throws IOException {
    SortedMap<String, String> entries = readEntries();
    entries.keySet().removeIf(name -> name.startsWith(section + " "));
    sectionEntries.forEach((name, value) -> entries.put(section + " " + name, value));
    var text = new StringBuilder();
    entries.forEach((name, value) -> text.append(name + SEPARATOR + value + "\n"));
    Files.writeString(path, text);
  }

  private SortedMap<String, String> readEntries() throws IOException {
    var entries = new TreeMap<String, String>();
    if (Files.exists(path)) {
      for (String line : Files.readAllLines(path)) {
        String[] nameAndValue = line.split(SEPARATOR, 2);
        entries.put(nameAndValue[0], nameAndValue[1]);
      }
    }
    return entries;
  }
}
