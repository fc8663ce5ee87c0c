package org.ctrlbench.experiments;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.ctrlbench.experiments.cli.Ctrl;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.logged.LogSettings;
import org.ctrlbench.models.method.Method;
import org.ctrlbench.models.method.Methods;
import org.ctrlbench.models.run.RunRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;
import tools.jackson.databind.JavaType;

/// Tests that the reference tables list exactly the settings, record keys and commands that exist.
class DocumentationCoverageTest {
  private static final Pattern CODE_SPAN = Pattern.compile("`([^`\n]+)`");

  /// The page of a method is named after its module.
  @ParameterizedTest
  @ValueSource(strings = {"adp", "ipa", "fvi"})
  void documentsEachSettingOfModuleInItsOwnRow(String module) throws IOException {
    var settingTypes = new TreeMap<String, JavaType>();
    for (Method<?> method : Methods.loadAll()) {
      if (getModuleName(method).equals(module)) {
        collectLeafKeys("", method.settingsType(), settingTypes);
      }
    }
    assertDocumented(settingTypes, parseKeyRows(readSection(module, "Settings")));
  }

  @Test
  void hasSettingsPageForEachBuiltInMethod() {
    // LQR is in models, and the test doubles are in experiments.
    assertEquals(
        Set.of("adp", "ipa", "fvi", "models"),
        Methods.loadAll().stream()
            .map(DocumentationCoverageTest::getModuleName)
            .filter(module -> !module.equals("experiments"))
            .collect(Collectors.toSet()));
  }

  @Test
  void documentsLqrSettings() throws IOException {
    List<String> codeSpans = findCodeSpans(readSection("ipa", "LQR"));
    for (String key : Json.getPropertyTypes(Methods.named("lqr").settingsType()).keySet()) {
      assertTrue(
          codeSpans.stream().anyMatch(span -> span.matches("(.* )?" + key + "( ?=.*)?")), key);
    }
  }

  @Test
  void documentsEachLogSettingInItsOwnRow() throws IOException {
    var settingTypes = new TreeMap<String, JavaType>();
    collectLeafKeys("log.", LogSettings.class, settingTypes);
    assertDocumented(settingTypes, parseKeyRows(readSection("logs", "Settings")));
  }

  @Test
  void documentsEachKeyOfRunRecord() throws IOException {
    assertEquals(
        new TreeSet<>(Json.getPropertyTypes(RunRecord.class).keySet()),
        parseKeyRows(readSection("files", "Run records")).keySet());
  }

  @Test
  void documentsEachCommand() throws IOException {
    var commands = new TreeSet<String>();
    for (Class<?> type : Ctrl.class.getAnnotation(CommandLine.Command.class).subcommands()) {
      commands.add(type.getAnnotation(CommandLine.Command.class).name());
    }
    commands.remove("help");
    Set<String> documented =
        parseKeyRows(readPage("commands").split("\n## ", 2)[0]).keySet().stream()
            .map(usage -> usage.split(" ", -1)[1])
            .collect(Collectors.toCollection(TreeSet::new));
    assertEquals(commands, documented);
  }

  @Test
  void ignoresKeysOutsideKeyColumnAndInOtherTables() {
    String text =
        """
        The `prose` is not a row.

        | table | key | meaning |
        |---|---|---|
        | | `top` | Mentions `other` |
        | `fit` | `rate`, `batch` | |
        | | `epochs` | |

        | setting | meaning |
        |---|---|
        | `data.box` | |
        """;
    assertEquals(
        Set.of("top", "fit.rate", "fit.batch", "fit.epochs", "data.box"),
        parseKeyRows(text).keySet());
  }

  private static String getModuleName(Method<?> method) {
    return method.getClass().getPackageName().split("\\.", -1)[2];
  }

  /// Adds the dotted key and the type of each setting below `recordType`, optional tables included.
  private static void collectLeafKeys(
      String prefix, Class<?> recordType, Map<String, JavaType> keys) {
    Json.getPropertyTypes(recordType)
        .forEach((key, type) -> {
          if (type.isRecordType()) {
            collectLeafKeys(prefix + key + ".", type.getRawClass(), keys);
          } else {
            keys.put(prefix + key, type);
          }
        });
  }

  /// Asserts that the keys are equal, and that the row of an enum setting shows all of its values.
  private static void assertDocumented(
      Map<String, JavaType> settingTypes, Map<String, String> rows) {
    assertEquals(settingTypes.keySet(), rows.keySet());
    settingTypes.forEach((key, type) -> {
      if (type.isEnumType()) {
        for (Object constant : type.getRawClass().getEnumConstants()) {
          String value = Json.toTree(constant).asString();
          assertTrue(findCodeSpans(rows.get(key)).contains(value), key + " = " + value);
        }
      }
    });
  }

  /// Maps each key in the key column of the Markdown tables in `text` to its row. If the first
  /// column is headed `table`, it gives the prefix of the keys in the second, until it changes.
  private static Map<String, String> parseKeyRows(String text) {
    var rows = new TreeMap<String, String>();
    for (String block : text.split("\n\n", -1)) {
      List<String> lines = block.lines().filter(line -> line.startsWith("|")).toList();
      boolean hasTableColumn = !lines.isEmpty() && lines.getFirst().startsWith("| table |");
      String prefix = "";
      for (String line : lines.stream().skip(2).toList()) {
        String[] cells = line.split("(?<!\\\\)\\|", -1);
        if (hasTableColumn && !cells[1].isBlank()) {
          prefix = findCodeSpans(cells[1]).getFirst() + ".";
        }
        for (String key : findCodeSpans(cells[hasTableColumn ? 2 : 1])) {
          rows.put(prefix + key, line);
        }
      }
    }
    return rows;
  }

  private static List<String> findCodeSpans(String text) {
    return CODE_SPAN.matcher(text).results().map(match -> match.group(1)).toList();
  }

  private static String readSection(String pageName, String heading) throws IOException {
    String[] parts = readPage(pageName).split("\n## " + heading + "\n", 2);
    assertEquals(2, parts.length, "docs/%s.md has no section %s".formatted(pageName, heading));
    return parts[1].split("\n## ", 2)[0];
  }

  private static String readPage(String pageName) throws IOException {
    return Files.readString(
        Path.of(System.getProperty("ctrlbench.root"), "docs", pageName + ".md"));
  }
}
