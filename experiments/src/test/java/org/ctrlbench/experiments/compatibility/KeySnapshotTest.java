package org.ctrlbench.experiments.compatibility;

import static org.junit.jupiter.api.Assertions.assertEquals;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.io.IOException;
import java.lang.annotation.Annotation;
import java.lang.reflect.GenericArrayType;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.ctrlbench.experiments.CliRunner;
import org.ctrlbench.experiments.analysis.Results;
import org.ctrlbench.experiments.study.Study;
import org.ctrlbench.models.logged.LogSettings;
import org.ctrlbench.models.method.Method;
import org.ctrlbench.models.method.Methods;
import org.ctrlbench.models.run.RunRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/// Compares every JSON key, setting key and enum value with a snapshot, so that renaming a Java
/// record component or adding a getter cannot change a file format unnoticed.
///
/// After adding a key, run this class with `-Dsnapshot.update=true`, and review the difference in
/// `experiments/src/test/resources/compatibility/keys.txt`. Removing a line breaks compatibility.
class KeySnapshotTest {
  private static final SnapshotFile SNAPSHOT_FILE = SnapshotFile.of("keys.txt");
  private static final Path TASK = SnapshotFile.DIRECTORY.resolve("limited.toml");
  private static final Path STUDY = SnapshotFile.DIRECTORY.resolve("study.toml");

  private static final String SHORT_ADP_OPTIONS =
      " --set search.degrees=[] --set search.passes=1 --set search.judges=4";
  private static final String SHORT_FVI_OPTIONS =
      " --set iterations=1 --set sampling.states=128 --set network.width=8 --set fit.epochs=1"
          + " --set survey.starts=4";

  private final List<String> differences = new ArrayList<>();

  @TempDir Path directory;

  @Test
  void preservesSettingKeysAndEnumValues() throws IOException {
    for (Method<?> method : Methods.loadAll()) {
      if (method.getClass().getPackageName().startsWith("org.ctrlbench.experiments")) {
        continue; // Test doubles are registered as services too.
      }
      compareType("settings/" + method.name(), method.settingsType());
    }
    compareType("settings/log", LogSettings.class);
    assertNoDifference();
  }

  /// Types cover the keys and enum values that a short run does not produce.
  @Test
  void preservesKeysAndEnumValuesOfStoredTypes() throws IOException {
    compareType("type/record", RunRecord.class);
    compareType("type/study", Study.class);
    compareType("type/results", Results.class);
    assertNoDifference();
  }

  @Test
  void preservesKeysOfRunRecordsAndModelFiles() throws IOException {
    for (String method : List.of("lqr", "ipa", "irl", "radp", "rfvi")) {
      String options =
          switch (method) {
            case "irl", "radp" -> SHORT_ADP_OPTIONS;
            case "rfvi" -> SHORT_FVI_OPTIONS;
            default -> "";
          };
      Path model = directory.resolve(method + ".ctrl");
      compareCommand(
          "train/" + method, "train --method " + method + options + " --out", model, TASK);
      compareModelFile("model/" + method, model);
    }
    compareCommand(
        "train/ctvi-paper",
        "train vrabie --method ctvi --preset paper --out",
        directory.resolve("ctvi.ctrl"));
    assertNoDifference();
  }

  @Test
  void preservesKeysOfSingleRunCommands() throws IOException {
    Path model = directory.resolve("model.ctrl");
    Path log = directory.resolve("log.csv");
    compareCommand("list", "list");
    compareCommand("new", "new", directory.resolve("new.toml"));
    compareCommand("show", "show hsv");
    compareCommand("show-method", "show --method ipa", TASK);
    compareCommand("simulate", "simulate --out", log, TASK);
    compareCommand("train/log", "train --method ipa --out", model, TASK, "--data", log);
    compareCommand("eval", "eval", model);
    compareCommand("eval-sampled", "eval --sample-time 0.02", model);
    compareCommand("export", "export --to c --out", directory.resolve("control.c"), model);
    compareCommand("replay", "replay", trainLqr());
    compareCommand("completion", "completion");
    compareCommand("error", "show no-such-task");
    assertNoDifference();
  }

  @Test
  void preservesKeysOfStudyCommandsAndFiles() throws IOException {
    Path output = directory.resolve("results");
    compareCommand("run-dry", "run --dry-run", STUDY);
    compareCommand("run-shard", "run --shard 1/1 --out", output, STUDY);
    compareCommand("run", "run --out", output, STUDY);
    compareCommand("report", "report", output);
    compareCommand("compare", "compare --methods lqr --out", directory.resolve("compare"), TASK);
    compareJson("file/study", List.of(Files.readString(output.resolve("study.json"))));
    compareJson("file/results", List.of(Files.readString(output.resolve("results.json"))));
    var records = new ArrayList<String>();
    try (Stream<Path> files = Files.list(output.resolve("records"))) {
      for (Path file : files.toList()) {
        records.add(Files.readString(file));
      }
    }
    compareJson("file/record", records);
    String header = Files.readAllLines(output.resolve("results.csv")).getFirst();
    compareSection("file/csv", new TreeMap<>(Map.of("header", header)));
    assertNoDifference();
  }

  private Path trainLqr() {
    Path model = directory.resolve("lqr.ctrl");
    CliRunner.runForJson("train --method lqr --out", model, TASK);
    return model;
  }

  private void compareCommand(String section, String commandLine, Object... arguments)
      throws IOException {
    var result = CliRunner.runCommand(commandLine.replaceFirst("^\\S+", "$0 --json"), arguments);
    compareJson("command/" + section, List.of(result.stdout()));
  }

  private void compareModelFile(String section, Path model) throws IOException {
    try (var zip = new ZipFile(model.toFile())) {
      List<String> names = zip.stream().map(ZipEntry::getName).sorted().toList();
      compareSection(section + "/zip", new TreeMap<>(Map.of("entries", String.join(" ", names))));
      byte[] manifest = zip.getInputStream(zip.getEntry("manifest.json")).readAllBytes();
      SortedMap<String, String> keys =
          collectJsonKeys(List.of(new String(manifest, StandardCharsets.UTF_8)));
      // The record's own keys are those of the train command.
      keys.keySet().removeIf(path -> path.startsWith("$.record"));
      compareSection(section, keys);
    }
  }

  private void compareJson(String section, List<String> documents) throws IOException {
    compareSection(section, collectJsonKeys(documents));
  }

  /// Maps the path of each object in `documents`, such as `$.rows[].counts`, to its sorted keys.
  private static SortedMap<String, String> collectJsonKeys(List<String> documents)
      throws IOException {
    var keysByPath = new TreeMap<String, TreeSet<String>>();
    for (String document : documents) {
      JsonValues.visitLeaves(
          "$",
          JsonValues.parseJson(document),
          (leafPath, value) -> {
            String parentPath = "";
            for (String segment : leafPath.replaceAll("\\[\\d+]", "[]").split("\\.", -1)) {
              if (!parentPath.isEmpty()) {
                keysByPath
                    .computeIfAbsent(parentPath, path -> new TreeSet<>())
                    .add(segment.replace("[]", ""));
              }
              parentPath = JsonValues.appendKey(parentPath, segment);
            }
          });
    }
    var joinedKeys = new TreeMap<String, String>();
    keysByPath.forEach((path, keys) -> joinedKeys.put(path, String.join(" ", keys)));
    return joinedKeys;
  }

  private void compareType(String section, Class<?> type) throws IOException {
    var keys = new TreeMap<String, String>();
    collectTypeKeys("$", type, keys);
    compareSection(section, keys);
  }

  /// Maps the path of each record below `type` to its keys, and that of each enum to its values.
  private static void collectTypeKeys(String path, Type type, SortedMap<String, String> keys)
      throws IOException {
    var names = new TreeSet<String>();
    if (type instanceof ParameterizedType container) {
      Type[] arguments = container.getActualTypeArguments();
      collectTypeKeys(path, arguments[arguments.length - 1], keys);
    } else if (type instanceof GenericArrayType array) {
      collectTypeKeys(path, array.getGenericComponentType(), keys);
    } else if (type instanceof Class<?> enumType && enumType.isEnum()) {
      for (Object constant : enumType.getEnumConstants()) {
        names.add(JsonValues.serializeValue(constant).toString());
      }
    } else if (type instanceof Class<?> recordType && recordType.isRecord()) {
      for (RecordComponent component : listSerializedComponents(recordType)) {
        names.add(getJsonKey(component));
        collectTypeKeys(path + "." + getJsonKey(component), component.getGenericType(), keys);
      }
    }
    if (!names.isEmpty()) {
      keys.put(path, String.join(" ", names));
    }
  }

  private static List<RecordComponent> listSerializedComponents(Class<?> recordType) {
    var components = new ArrayList<RecordComponent>();
    for (RecordComponent component : recordType.getRecordComponents()) {
      if (findAnnotation(component, JsonUnwrapped.class) != null) {
        components.addAll(listSerializedComponents(component.getType()));
      } else if (findAnnotation(component, JsonIgnore.class) == null) {
        components.add(component);
      }
    }
    return components;
  }

  private static String getJsonKey(RecordComponent component) {
    JsonProperty property = findAnnotation(component, JsonProperty.class);
    return property != null && !property.value().isEmpty()
        ? property.value()
        : component.getName().replaceAll("(?<=[a-z0-9])(?=[A-Z])", "_").toLowerCase(Locale.ROOT);
  }

  /// A component's annotations propagate to its field, but not to an explicitly declared accessor.
  private static <A extends Annotation> A findAnnotation(RecordComponent component, Class<A> type) {
    try {
      return component
          .getDeclaringRecord()
          .getDeclaredField(component.getName())
          .getAnnotation(type);
    } catch (NoSuchFieldException e) {
      throw new LinkageError("No field for the record component " + component, e);
    }
  }

  private void compareSection(String section, SortedMap<String, String> actual) throws IOException {
    if (Boolean.getBoolean("snapshot.update")) {
      SNAPSHOT_FILE.writeSection(section, actual);
    }
    SortedMap<String, String> expected = SNAPSHOT_FILE.readSection(section);
    var paths = new TreeSet<>(expected.keySet());
    paths.addAll(actual.keySet());
    for (String path : paths) {
      List<String> missing = subtractKeys(expected.get(path), actual.get(path));
      List<String> added = subtractKeys(actual.get(path), expected.get(path));
      if (!missing.isEmpty() || !added.isEmpty()) {
        differences.add("%s %s: missing %s, added %s".formatted(section, path, missing, added));
      }
    }
  }

  private static List<String> subtractKeys(String minuend, String subtrahend) {
    var keys = new ArrayList<String>();
    if (minuend != null) {
      Collections.addAll(keys, minuend.split(" "));
    }
    if (subtrahend != null) {
      keys.removeAll(List.of(subtrahend.split(" ")));
    }
    return keys;
  }

  private void assertNoDifference() {
    assertEquals(0, differences.size(), () -> "\n" + String.join("\n", differences) + "\n");
  }
}
