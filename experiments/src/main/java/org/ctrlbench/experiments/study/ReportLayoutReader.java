package org.ctrlbench.experiments.study;

import static org.ctrlbench.experiments.study.StudyNodes.requireKnownName;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.ctrlbench.envs.NameSuggester;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.toml.TomlNode;
import org.ctrlbench.experiments.study.TableSpec.CellSpec;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.method.Require;
import org.ctrlbench.models.run.RunRecord;
import org.ctrlbench.models.run.SettingsBinder;

/// Reads a study's own tables and figures, and checks their references against its trials.
final class ReportLayoutReader {
  /// The valid first segments of a path into a trial record.
  private static final List<String> RECORD_KEYS =
      Stream.concat(Stream.of("costs"), Json.getPropertyTypes(RunRecord.class).keySet().stream())
          .toList();

  private final List<Map<String, Double>> actualPlants;
  private final List<ScenarioSpec> scenarios;
  private final List<Budget> budgets;
  private final List<String> labels;
  private final List<String> taskNames;

  ReportLayoutReader(List<TrialSpec> trials) {
    this.actualPlants =
        trials.stream().map(trial -> trial.getScoredPlant().actual()).distinct().toList();
    this.scenarios =
        trials.stream().map(trial -> trial.getScoredPlant().scenario()).distinct().toList();
    this.budgets = trials.stream().map(TrialSpec::budget).distinct().toList();
    this.labels = trials.stream().map(TrialSpec::getLabel).distinct().toList();
    this.taskNames = trials.stream().map(TrialSpec::task).distinct().toList();
  }

  /// A column is a heading, or a table with `name` and `query`. A row is a list of cells, or a
  /// table with `cells` and `query`. A cell is a string, a number or a query, whose missing keys
  /// default to those of its row, its column and its table, in that order.
  TableSpec readTable(TomlNode table) {
    table.requireKnownKeys("title", "columns", "rows", "notes", "query");
    List<TomlNode> columns =
        table.getChild("columns", "columns = [\"method\", \"cost\"]").getItems();
    List<TomlNode> rowNodes =
        table
            .getChild("rows", "rows = [[\"IPA\", { label = \"ipa\", value = \"mean_cost\" }]]")
            .getItems();
    List<List<CellSpec>> rows = rowNodes.stream().map(row -> readRow(row, columns, table)).toList();
    return new TableSpec(
        table.getChild("title", "title = \"Costs\"").asString(),
        columns.stream().map(column -> getContent(column, "name").asString()).toList(),
        rows,
        StudyNodes.getStrings(table, "notes"));
  }

  FigureSpec readFigure(TomlNode figure) {
    figure.requireKnownKeys("title", "task", "labels", "value", "axis", "logarithmic");
    String task = figure.findChild("task").map(TomlNode::asString).orElse(taskNames.getFirst());
    List<String> plottedLabels = StudyNodes.getStrings(figure, "labels");
    requireKnownName(figure, "task", task, taskNames);
    plottedLabels.forEach(label -> requireKnownName(figure, "label", label, labels));
    String value =
        figure.getChild("value", "value = \"diagnostics.loops.0.*.condition\"").asString();
    return new FigureSpec(
        figure.getChild("title", "title = \"Condition numbers\"").asString(),
        task,
        plottedLabels.isEmpty() ? labels : plottedLabels,
        value,
        figure.findChild("axis").map(TomlNode::asString).orElse(value),
        figure.findChild("logarithmic").map(TomlNode::asBoolean).orElse(false));
  }

  private List<CellSpec> readRow(TomlNode row, List<TomlNode> columns, TomlNode table) {
    List<TomlNode> cellNodes = getContent(row, "cells").getItems();
    if (cellNodes.size() > columns.size()) {
      throw row.createError(StudyError.TOO_MANY_CELLS, cellNodes.size(), columns.size());
    }
    var cells = new ArrayList<CellSpec>();
    for (int index = 0; index < columns.size(); index++) {
      ResultQuery defaults =
          readQuery(row).withDefaults(readQuery(columns.get(index))).withDefaults(readQuery(table));
      // A cell omitted from the end of a row is the default query.
      cells.add(
          index < cellNodes.size()
              ? readCell(cellNodes.get(index), defaults)
              : createQueryCell(row, defaults));
    }
    return cells;
  }

  private CellSpec readCell(TomlNode cell, ResultQuery defaults) {
    if (cell.isTable()) {
      return createQueryCell(
          cell, SettingsBinder.readTable(cell, ResultQuery.class).withDefaults(defaults));
    }
    return cell.isString()
        ? new CellSpec(cell.asString(), null, null)
        : new CellSpec(null, cell.asDouble(), null);
  }

  /// Checks `query`, and reports any error at `node`.
  private CellSpec createQueryCell(TomlNode node, ResultQuery query) {
    if (query.label() == null || query.value() == null) {
      throw node.createError(StudyError.INCOMPLETE_QUERY);
    }
    requireKnownName(node, "label", query.label(), labels);
    requireKnownName(node, "label", query.divisorLabel(), labels);
    requireKnownName(node, "task", query.task(), taskNames);
    checkValuePath(node, query.value());
    checkValuePath(node, Objects.requireNonNullElse(query.divisorPath(), query.value()));
    int digitCount = Objects.requireNonNullElse(query.digits(), 1);
    node.runAt(() -> Require.between("digits", digitCount, 1, 17));
    if (query.actual() != null && !actualPlants.contains(query.actual())) {
      throw node.createError(StudyError.UNKNOWN_PLANT, query.actual());
    }
    if (query.scenario() != null && !scenarios.contains(query.scenario())) {
      throw node.createError(StudyError.UNKNOWN_CONDITION, "scenario", query.scenario());
    }
    if (query.budget() != null && !budgets.contains(query.budget())) {
      throw node.createError(StudyError.UNKNOWN_CONDITION, "budget", query.budget());
    }
    return new CellSpec(null, null, query);
  }

  private static void checkValuePath(TomlNode node, String path) {
    if (!RECORD_KEYS.contains(path.split("\\.", -1)[0]) && MetricKey.findByPath(path).isEmpty()) {
      Stream<String> metricPaths = MetricKey.listKeys("OUTPUT").stream().map(MetricKey::getPath);
      throw node.locateError(
          NameSuggester.createUnknownNameError(
              "value", path, Stream.concat(metricPaths, RECORD_KEYS.stream()).toList()));
    }
  }

  private static ResultQuery readQuery(TomlNode node) {
    return StudyNodes.findKey(node, "query")
        .map(table -> SettingsBinder.readTable(table, ResultQuery.class))
        .orElse(ResultQuery.EMPTY);
  }

  /// Returns `node` itself, or its `key` if it is a table that may also have a query.
  private static TomlNode getContent(TomlNode node, String key) {
    if (!node.isTable()) {
      return node;
    }
    node.requireKnownKeys(key, "query");
    return node.getChild(key, key + " = ...");
  }
}
