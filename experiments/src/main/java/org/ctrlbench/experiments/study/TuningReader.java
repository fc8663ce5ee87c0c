package org.ctrlbench.experiments.study;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.ctrlbench.envs.toml.TomlNode;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.method.Require;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.SettingsBinder;
import org.ctrlbench.models.run.Trainer;
import tools.jackson.databind.JsonNode;

/// Reads the `tune` table of a method entry. Its counts default to those of the top-level `tune`.
final class TuningReader {
  private static final int MAX_CANDIDATE_COUNT = 10_000;
  private static final int DEFAULT_START_COUNT = 20;
  private static final String RANGES_EXAMPLE = "ranges = { iterations = [5, 40] }";
  private static final List<String> RANGE_KEYS = List.of("low", "high", "logarithmic", "values");

  private final TomlNode table;
  private final Optional<TomlNode> defaults;
  private final Trainer trainer;
  private final TrialSpec trial;

  /// @param trial any trial of the entry on the task of `trainer`
  TuningReader(TomlNode table, TomlNode root, Trainer trainer, TrialSpec trial) {
    table.requireKnownKeys("trials", "seeds", "starts", "ranges");
    this.table = table;
    this.defaults = root.findChild("tune");
    this.trainer = trainer;
    this.trial = trial;
  }

  /// @throws BadInputException if a bound or a choice is not a valid value of its setting
  TuningSpec readSpec() {
    if (trial.model() != null) {
      throw table.createError(StudyError.TUNING_WITH_MODEL);
    }
    TomlNode rangesTable = table.getChild("ranges", RANGES_EXAMPLE);
    var ranges = new ArrayList<SettingRange>();
    collectRanges("", rangesTable, ranges);
    if (ranges.isEmpty()) {
      throw rangesTable.createError(StudyError.EMPTY_SECTION, "ranges", RANGES_EXAMPLE);
    }
    return new TuningSpec(
        trial.task(),
        trial.baseLabel(),
        findCount("trials", MAX_CANDIDATE_COUNT)
            .orElseThrow(() -> table.createError(StudyError.MISSING_KEY, "trials")),
        findCount("seeds", 1000).orElse(1),
        findCount("starts", 10_000).orElse(DEFAULT_START_COUNT),
        ranges);
  }

  private Optional<Integer> findCount(String key, int maxCount) {
    return table
        .findChild(key)
        .or(() -> defaults.flatMap(node -> node.findChild(key)))
        .map(node -> {
          double count = node.asDouble();
          if (count != Math.rint(count)) {
            throw node.createError(StudyError.NOT_AN_INTEGER, count);
          }
          node.runAt(() -> Require.between(key, count, 1, maxCount));
          return (int) count;
        });
  }

  /// A table that has none of the keys of a range holds nested settings.
  private void collectRanges(String prefix, TomlNode parent, List<SettingRange> ranges) {
    for (TomlNode.TomlEntry entry : parent.getEntries()) {
      TomlNode node = entry.node();
      if (node.isTable() && RANGE_KEYS.stream().allMatch(key -> node.findChild(key).isEmpty())) {
        collectRanges(prefix + entry.name() + ".", node, ranges);
        continue;
      }
      String key = node.computeAt(() -> SettingsBinder.parseKey(prefix + entry.name() + "="));
      if (trial.sweptSettings().stream().map(SettingsBinder::parseKey).anyMatch(key::equals)) {
        throw node.createError(StudyError.SWEPT_AND_TUNED, key);
      }
      SettingRange range = readRange(key, node);
      for (String assignment : range.listBoundaryAssignments()) {
        node.computeAt(() -> trainer.trial(trial.createRequest(1).withSetting(assignment)));
      }
      ranges.add(range);
    }
  }

  private SettingRange readRange(String key, TomlNode node) {
    if (!node.isTable()) {
      if (!node.isList() || node.getItems().size() != 2) {
        throw node.createError(StudyError.INVALID_RANGE, key);
      }
      return createInterval(
          key, node, node.getItems().getFirst(), node.getItems().getLast(), false);
    }
    if (node.findChild("values").isEmpty()) {
      node.requireKnownKeys(RANGE_KEYS.toArray(String[]::new));
      return createInterval(
          key,
          node,
          node.getChild("low", "low = 0.001"),
          node.getChild("high", "high = 0.1"),
          node.findChild("logarithmic").map(TomlNode::asBoolean).orElse(false));
    }
    node.requireKnownKeys("values");
    JsonNode values = Json.parse(node.toJson()).valueStream().findFirst().orElseThrow();
    if (!values.isArray() || values.isEmpty()) {
      throw node.createError(StudyError.INVALID_RANGE, key);
    }
    List<String> choices = values.valueStream().map(SettingsTomlWriter::formatValue).toList();
    return new SettingRange(key, 0, 0, false, false, choices);
  }

  private SettingRange createInterval(
      String key, TomlNode node, TomlNode lowNode, TomlNode highNode, boolean logarithmic) {
    double low = lowNode.asDouble();
    double high = highNode.asDouble();
    if (!(low < high && Double.isFinite(high - low) && (low > 0 || !logarithmic))) {
      throw node.createError(StudyError.INVALID_RANGE_BOUNDS, key, low, high);
    }
    // The resolved value has the setting's type, also if the setting is absent by default. An
    // integer setting rejects a bound that is not whole.
    Request request = trial.createRequest(1).withSetting(key + "=" + high);
    node.computeAt(() -> trainer.trial(request.withSetting(key + "=" + low)));
    JsonNode value =
        node.computeAt(() -> trainer.trial(request).settings()).at("/" + key.replace('.', '/'));
    boolean integral = (value.isArray() ? value.path(0) : value).isIntegralNumber();
    return new SettingRange(key, low, high, logarithmic, integral, List.of());
  }
}
