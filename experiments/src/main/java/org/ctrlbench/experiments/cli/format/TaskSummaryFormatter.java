package org.ctrlbench.experiments.cli.format;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.envs.cost.InputCost;
import org.ctrlbench.envs.cost.StateCost;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.IntegralState;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.ExprPrinter;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.InputVariable;
import org.ctrlbench.envs.plant.StateVariable;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.toml.TomlNode;
import org.ctrlbench.experiments.table.Cell;
import org.ctrlbench.experiments.table.Table;
import org.ctrlbench.experiments.table.TextEscaper;

/// Formats the output of `ctrl show`.
public final class TaskSummaryFormatter {
  private static final int MAX_EQUATION_LENGTH = 400;

  private TaskSummaryFormatter() {}

  public static String formatSummary(Task task, TaskSummary summary) {
    TaskSummary.PhysicalPlant plant = summary.plant();
    TaskSummary.LinearDesign design = summary.design();
    var blocks = new ArrayList<String>();
    String description = task.description().isEmpty() ? "" : ": " + task.description();
    blocks.add(TextEscaper.escapeTerminal(task.name() + description) + "\n");
    if (!plant.parameters().isEmpty()) {
      blocks.add("Parameters\n  " + MessageFormats.formatAssignments(plant.parameters()) + "\n");
    }
    blocks.add(formatVariables(task, plant.trim()));
    blocks.add(formatEquations(task));
    if (!plant.constraints().isEmpty()) {
      var constraints = new FieldList("Constraints, each at or below 0");
      plant.constraints().forEach((name, text) -> addEquation(constraints, name, text));
      blocks.add(constraints.toText());
    }
    if (!design.designStates().equals(plant.states())
        || task.document().findChild("design").isPresent()) {
      blocks.add(formatCoordinates(task));
    }
    blocks.addAll(formatMatrices(task, design, summary.baseline()));
    var poles = new FieldList("Poles");
    poles.addField("open loop", formatPoles(design.poles()));
    poles.addField("under LQR", formatPoles(summary.baseline().lqrPoles()));
    blocks.add(poles.toText());
    blocks.add(
        "Controllers are scored from %s%s."
            .formatted(
                MessageFormats.formatCount(summary.initialStateCount(), "start"),
                TerminalFormats.formatHorizon(
                    summary.horizonSeconds(), summary.isHorizonStated())));
    return String.join("\n", blocks);
  }

  private static List<String> formatMatrices(
      Task task, TaskSummary.LinearDesign design, TaskSummary.LqrBaseline baseline) {
    List<String> states = design.designStates();
    List<String> inputs = design.designInputs();
    boolean isQuadratic =
        task.cost().state() instanceof StateCost.Quadratic
            && task.cost().input() instanceof InputCost.Quadratic;
    String costNote = isQuadratic ? "" : ", near the trim";
    String gainNote = task.getCoordinates().loops().size() > 1 ? ", designed loop by loop" : "";
    String slopeNote =
        task.equations().hasSteepTerms() ? ", with the secant slopes of steep terms" : "";
    var blocks = new ArrayList<String>();
    blocks.add(
        TerminalFormats.formatMatrix(
            "A, the linearization at the trim" + slopeNote, design.A(), states, states));
    blocks.add(TerminalFormats.formatMatrix("B", design.B(), states, inputs));
    blocks.add(TerminalFormats.formatMatrix("Q" + costNote, design.Q(), states, states));
    blocks.add(TerminalFormats.formatMatrix("R" + costNote, design.R(), inputs, inputs));
    if (task.cost().hasCrossTerm()) {
      blocks.add(
          TerminalFormats.formatMatrix("N, of the cross term 2 x'N u", design.N(), states, inputs));
    }
    blocks.add(
        TerminalFormats.formatMatrix(
            "LQR gain K, with u = -K x" + gainNote, baseline.lqr().K(), inputs, states));
    blocks.add(
        TerminalFormats.formatMatrix("LQR cost-to-go P", baseline.lqr().P(), states, states));
    return blocks;
  }

  private static String formatVariables(Task task, Trim trim) {
    var rows = new ArrayList<List<Cell>>();
    List<StateVariable> states = task.equations().getStates();
    for (int i = 0; i < states.size(); i++) {
      StateVariable state = states.get(i);
      String range = formatRange(state.range()) + (state.angle() ? ", wrapped" : "");
      rows.add(createVariableRow("state", state.name(), trim.x()[i], state.unit(), range));
    }
    List<InputVariable> inputs = task.equations().getInputs();
    for (int j = 0; j < inputs.size(); j++) {
      InputVariable input = inputs.get(j);
      String limit = input.limit().hasFiniteBound() ? formatRange(input.limit()) : "unlimited";
      rows.add(createVariableRow("input", input.name(), trim.u()[j], input.unit(), limit));
    }
    return new Table("Variables", List.of("", "name", "trim", "unit", "range"), rows, List.of())
        .toText();
  }

  private static List<Cell> createVariableRow(
      String kind, String name, double trimValue, String unit, String range) {
    return List.of(
        Cell.of("  " + kind),
        Cell.of(name),
        TerminalFormats.createNumberCell(trimValue, 9),
        Cell.of(unit),
        Cell.of(range));
  }

  private static String formatRange(Range range) {
    return NumberFormats.formatNumber(range.low(), 6)
        + " to "
        + NumberFormats.formatNumber(range.high(), 6);
  }

  /// Prints the source text of the dynamics and the terms. Dynamics that the file gives as matrices
  /// are printed from the expression graph.
  private static String formatEquations(Task task) {
    var fields = new FieldList("Equations");
    List<String> stateNames = task.equations().getStateNames();
    List<TomlNode.TomlEntry> dynamics = task.document().getChild("dynamics", "").getEntries();
    for (int i = 0; i < stateNames.size(); i++) {
      String name = stateNames.get(i);
      String expression =
          dynamics.stream()
              .filter(entry -> entry.name().equals(name) && entry.node().isString())
              .map(entry -> entry.node().asString())
              .findFirst()
              .orElse(ExprPrinter.printPrefix(task.equations().getDerivatives().get(i)));
      addEquation(fields, "d" + name + "/dt", expression);
    }
    for (TomlNode.TomlEntry term :
        task.document().findChild("terms").map(TomlNode::getEntries).orElse(List.of())) {
      addEquation(fields, term.name(), formatSourceExpression(term.node()));
    }
    return fields.toText();
  }

  /// Returns the text of an expression that the task file gives as a string or a number.
  static String formatSourceExpression(TomlNode node) {
    return node.isString() ? node.asString() : NumberFormats.formatNumber(node.asDouble(), 12);
  }

  private static String formatCoordinates(Task task) {
    Coordinates coordinates = task.getCoordinates();
    List<String> names = coordinates.stateNames();
    String[] definitions = new String[coordinates.feedbackStateCount()];
    Arrays.setAll(
        definitions,
        k -> formatLinearCombination(coordinates.Sx()[k], task.equations().getStateNames()));
    for (IntegralState integrator : coordinates.integrators()) {
      definitions[integrator.index()] = "integral of " + names.get(integrator.outputIndex());
    }
    var fields = new FieldList("Design coordinates, as deviations from the trim");
    for (int k = 0; k < definitions.length; k++) {
      addEquation(fields, names.get(k), definitions[k]);
    }
    for (int j = 0; j < coordinates.getInputCount(); j++) {
      addEquation(
          fields,
          coordinates.inputNames().get(j),
          formatLinearCombination(coordinates.Su()[j], task.equations().getInputNames()));
    }
    return fields.toText();
  }

  private static void addEquation(FieldList fields, String name, String expression) {
    String line = expression.strip().replaceAll("\\s+", " ");
    fields.addField(
        name,
        line.length() > MAX_EQUATION_LENGTH
            ? "= " + line.substring(0, MAX_EQUATION_LENGTH) + "..."
            : "= " + line);
  }

  private static String formatLinearCombination(double[] coefficients, List<String> names) {
    double[] rounded =
        Arrays.stream(coefficients).map(c -> NumberFormats.roundToDigits(c, 6)).toArray();
    return ExprPrinter.printPrefix(
        ExprFactory.createLinearCombination(
            rounded, names.stream().map(ExprFactory::createVariable).toList()));
  }

  /// Prints a conjugate pair once, and a real part below 1e-12 of the spectral radius as 0.
  private static String formatPoles(List<double[]> poles) {
    double zeroTolerance =
        1e-12 * poles.stream().mapToDouble(s -> Math.hypot(s[0], s[1])).max().orElse(0);
    return poles.stream()
        .filter(s -> s[1] >= 0)
        .map(s ->
            NumberFormats.formatNumber(Math.abs(s[0]) < zeroTolerance ? 0 : s[0])
                + (s[1] > 0 ? " +/- " + NumberFormats.formatNumber(s[1]) + "j" : ""))
        .collect(Collectors.joining(", "));
  }
}
