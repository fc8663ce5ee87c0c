package org.ctrlbench.experiments.identification;

import static org.ctrlbench.experiments.identification.IdentifiedTaskWriter.TRIM_TOLERANCE;
import static org.ctrlbench.experiments.identification.IdentifiedTaskWriter.formatTrimValue;

import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.ctrlbench.envs.cost.InputCost;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.InputVariable;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.envs.scenario.TomlValueWriter;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.toml.TomlEditor;
import org.ctrlbench.envs.toml.TomlNode;

/// Edits the parts of a task file's cost and limits that are valid only at the nominal trim.
public final class ObjectiveEditor {
  private static final Pattern IDENTIFIER = Pattern.compile("(?<![\\w.])[\\p{L}_][\\p{L}\\w]*");

  /// Bounds the text of nested terms, which can grow exponentially.
  private static final int MAX_TERM_LENGTH = 10_000;

  private final Task task;
  private final Trim trim;
  private final TomlEditor editor;
  private final Map<String, String> termTexts = new HashMap<>();
  private final Map<String, String> replacementsByName = new HashMap<>();

  /// @param trim that of the identified plant
  ObjectiveEditor(Task task, Trim trim, TomlEditor editor) {
    this.task = task;
    this.trim = trim;
    this.editor = editor;
    task.document().findChild("terms").map(TomlNode::getEntries).orElse(List.of()).stream()
        .filter(entry -> entry.node().isString())
        .forEach(entry -> termTexts.put(entry.name(), entry.node().asString()));
  }

  /// Returns whether `identified` has other limits, ranges or cost weights than `original`.
  public static boolean hasChangedObjective(Task original, Task identified) {
    return !original.equations().getInputs().equals(identified.equations().getInputs())
        || !isClose(original.cost().R(), identified.cost().R())
        || !isClose(original.cost().Q(), identified.cost().Q())
        || !isClose(getHalfWidths(original), getHalfWidths(identified));
  }

  /// Removes the closed-form optimum, which is that of the nominal equations, and shifts an
  /// expression for Q, which must vanish at the trim.
  void moveToTrim() {
    editor.removeEntries("cost", "optimal"::equalsIgnoreCase);
    for (TomlNode.TomlEntry entry : task.document().getChild("cost", "").getEntries()) {
      if (entry.name().equalsIgnoreCase("Q") && entry.node().isString()) {
        String shifted = shiftExpression(entry.node().asString());
        if (!shifted.equals(entry.node().asString())) {
          editor.setEntry("cost", entry.name(), TomlValueWriter.formatValue(shifted));
        }
      }
    }
    if (task.cost().input() instanceof InputCost.LogCos) {
      IntStream.range(0, trim.getInputCount()).forEach(this::centerLimit);
    }
  }

  /// The log-cos cost needs a limit that is symmetric about the trim, so the further bound moves
  /// in.
  private void centerLimit(int inputIndex) {
    InputVariable input = task.equations().getInputs().get(inputIndex);
    double center = trim.getInput(inputIndex);
    Range limit = input.limit();
    if (Math.abs(center - limit.mapUnitPoint(0)) <= 1e-12 * limit.getHalfWidth()) {
      return;
    }
    double halfWidth = Math.min(limit.high() - center, center - limit.low());
    var entry = new LinkedHashMap<String, Object>();
    entry.put("limit", List.of(center - halfWidth, center + halfWidth));
    if (input.range().hasFiniteBound()) {
      entry.put("range", List.of(input.range().low(), input.range().high()));
    }
    if (!input.unit().isEmpty()) {
      entry.put("unit", input.unit());
    }
    editor.setEntry("inputs", input.name(), TomlValueWriter.formatValue(entry));
  }

  private String shiftExpression(String expression) {
    return IDENTIFIER
        .matcher(expression)
        .replaceAll(match -> Matcher.quoteReplacement(getReplacement(match.group())));
  }

  private String getReplacement(String name) {
    String replacement = replacementsByName.get(name);
    if (replacement == null) {
      replacement = createReplacement(name);
      replacementsByName.put(name, replacement);
    }
    return replacement;
  }

  /// A term that depends on a shifted state is expanded, because the dynamics may use it too.
  private String createReplacement(String name) {
    String term = termTexts.get(name);
    if (term != null) {
      String shifted = shiftExpression(term);
      return shifted.equals(term) || shifted.length() > MAX_TERM_LENGTH
          ? name
          : "(" + shifted + ")";
    }
    int index = task.equations().getStateNames().indexOf(name);
    if (index < 0) {
      return name;
    }
    double shift = trim.getState(index) - task.frame().getTrim().getState(index);
    return Math.abs(shift) <= TRIM_TOLERANCE * getHalfWidths(task)[0][index]
        ? name
        : "(%s %s %s)".formatted(name, shift < 0 ? "+" : "-", formatTrimValue(Math.abs(shift)));
  }

  /// Returns the half-widths of the states' ranges, as one row.
  private static double[][] getHalfWidths(Task task) {
    return new double[][] {
      task.equations().getStates().stream().mapToDouble(s -> s.range().getHalfWidth()).toArray()
    };
  }

  private static boolean isClose(double[][] expected, double[][] actual) {
    double[] before = Arrays.stream(expected).flatMapToDouble(Arrays::stream).toArray();
    double[] after = Arrays.stream(actual).flatMapToDouble(Arrays::stream).toArray();
    double scale = Arrays.stream(before).map(Math::abs).max().orElse(0);
    return IntStream.range(0, before.length)
        .allMatch(k -> Math.abs(after[k] - before[k]) <= TRIM_TOLERANCE * scale);
  }
}
