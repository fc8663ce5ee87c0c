package org.ctrlbench.experiments.identification;

import static org.ctrlbench.envs.NumberFormats.formatNumber;
import static org.ctrlbench.envs.NumberFormats.roundToDigits;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.design.DesignModel;
import org.ctrlbench.envs.design.ModelAccessGuard;
import org.ctrlbench.envs.expr.ExprPrinter;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.plant.PlantParameter;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.scenario.TomlValueWriter;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.envs.toml.TomlEditor;
import org.ctrlbench.envs.toml.TomlNode;
import org.ctrlbench.models.identification.IdentificationSummary;
import org.ctrlbench.models.identification.IdentificationSummary.CorrectionTerm;
import org.ctrlbench.models.identification.IdentificationSummary.Estimate;
import org.ctrlbench.models.identification.IdentificationSummary.ParameterEstimate;
import org.ctrlbench.models.identification.IdentificationSummary.SensorEstimate;

/// Writes an identified plant as a task file: the user's own text, with the parameters, the
/// equations, the equilibrium and the scenario changed where the identification changed them.
public final class IdentifiedTaskWriter {
  private static final int ESTIMATE_DIGIT_COUNT = 7;
  private static final int TRIM_DIGIT_COUNT = 12;

  /// Two trims are equal within this fraction of each state's half-range.
  static final double TRIM_TOLERANCE = 1e-6;

  private final Task task;
  private final Equations equations;
  private final IdentificationSummary summary;
  private final DesignModel model;
  private final TomlEditor editor;

  private IdentifiedTaskWriter(Task task, IdentificationSummary summary) {
    this.task = task;
    this.equations = task.equations();
    this.summary = roundEstimates(summary);
    this.model =
        this.summary
            .applyToModel(task.createNominalModel(new ModelAccessGuard()))
            .withEquilibriumTrim();
    this.editor = new TomlEditor(task.source());
  }

  /// Returns the text of the task whose nominal model is the identified plant.
  ///
  /// @param scenario the keys that replace the declared ones
  public static String formatTask(Task task, IdentificationSummary summary, ScenarioSpec scenario) {
    var writer = new IdentifiedTaskWriter(task, summary);
    writer.writeParameters();
    writer.writeDynamics();
    writer.writeScenario(scenario);
    new ObjectiveEditor(task, writer.getTrim(), writer.editor).moveToTrim();
    if (!writer.hasIdentifiedTrim()) {
      writer.writeEquilibrium();
    }
    return writer.editor.toText();
  }

  /// Returns the comment that introduces the file, with the standard errors.
  public static String formatHeader(IdentificationSummary summary, String logNames) {
    String errors =
        summary.parameters().stream()
            .filter(parameter -> parameter.standardError() > 0)
            .map(parameter ->
                "#   %s: %s%s\n"
                    .formatted(
                        parameter.name(),
                        formatNumber(parameter.standardError(), 2),
                        parameter.isDetermined() ? "" : " (poorly determined by the log)"))
            .collect(Collectors.joining());
    return "# Identified by ctrl identify from %s.%s\n%s\n"
        .formatted(
            logNames.replaceAll("\\p{Cntrl}", "?"),
            errors.isEmpty() ? "" : " Standard errors:",
            errors);
  }

  private void writeParameters() {
    for (int k = 0; k < summary.parameters().size(); k++) {
      ParameterEstimate estimate = summary.parameters().get(k);
      PlantParameter parameter = equations.getParameters().get(k);
      double value = estimate.value();
      Range range = parameter.range();
      if (value != parameter.value()) {
        editor.setEntry(
            "parameters",
            parameter.name(),
            range.hasFiniteBound()
                ? "{ value = %s, range = [%s, %s] }"
                    .formatted(
                        formatLiteral(value),
                        formatLiteral(Math.min(range.low(), value)),
                        formatLiteral(Math.max(range.high(), value)))
                : formatLiteral(value));
      }
    }
  }

  /// A term of one equation is appended to the user's text. A sensor offset or a term of an input
  /// changes every use of a name, so the equations are then printed with their terms expanded.
  private void writeDynamics() {
    List<String> stateNames = equations.getStateNames();
    boolean hasSubstitutions =
        summary.sensors().stream().anyMatch(sensor -> sensor.offset().value() != 0)
            || summary.corrections().stream().anyMatch(t -> !stateNames.contains(t.target()));
    if (!hasSubstitutions && summary.corrections().isEmpty()) {
      return;
    }
    Map<String, TomlNode> entries =
        task.document().getChild("dynamics", "").getEntries().stream()
            .collect(Collectors.toMap(TomlNode.TomlEntry::name, TomlNode.TomlEntry::node));
    boolean hasMatrices =
        !stateNames.containsAll(entries.keySet())
            || entries.values().stream().anyMatch(TomlNode::isList);
    if (hasMatrices) {
      editor.removeEntries("dynamics", _ -> true);
    }
    for (int i = 0; i < stateNames.size(); i++) {
      String name = stateNames.get(i);
      String corrected = ExprPrinter.printExpression(model.getEquations().getDerivatives().get(i));
      if (!hasMatrices
          && corrected.equals(ExprPrinter.printPrefix(equations.getDerivatives().get(i)))) {
        continue;
      }
      String text =
          Optional.ofNullable(entries.get(name))
              .filter(node -> !hasMatrices && !hasSubstitutions && node.isString())
              .map(node -> node.asString() + formatTerms(name))
              .orElse(corrected);
      editor.setEntry("dynamics", name, TomlValueWriter.formatValue(text));
    }
  }

  private String formatTerms(String stateName) {
    var text = new StringBuilder();
    for (CorrectionTerm term : summary.corrections()) {
      if (term.target().equals(stateName)) {
        double coefficient = term.coefficient().value();
        text.append(coefficient < 0 ? " - " : " + ").append(formatLiteral(Math.abs(coefficient)));
        text.append(term.feature().equals("1") ? "" : " * " + formatFactor(term.feature()));
      }
    }
    return text.toString();
  }

  /// Returns a feature in a form that can follow `*`.
  private static String formatFactor(String feature) {
    return feature.matches("\\w+(\\([^()]*\\))?") ? feature : "(" + feature + ")";
  }

  /// The identified equations replace those of a declared `plant` file.
  private void writeScenario(ScenarioSpec scenario) {
    if (scenario.isIdeal()) {
      editor.removeTable("scenario");
    }
    editor.removeTable("files");
    editor.removeEntries("scenario", ScenarioSpec.PLANT::equalsIgnoreCase);
    Map<String, Object> values = scenario.toMap();
    for (String key : values.keySet()) {
      // The only Boolean is the marker of the ideal scenario.
      if (!(values.get(key) instanceof Boolean)) {
        editor.removeEntries("scenario", name -> name.equalsIgnoreCase(key) && !name.equals(key));
        editor.setEntry("scenario", key, TomlValueWriter.formatValue(values.get(key)));
      }
    }
  }

  /// Returns whether the user's own `[equilibrium]` gives the trim of the identified plant.
  private boolean hasIdentifiedTrim() {
    try {
      Trim trim = Tasks.parseTask(task.name(), editor.toText()).frame().getTrim();
      return IntStream.range(0, trim.getStateCount()).allMatch(i -> isStateAtTrim(trim, i));
    } catch (BadInputException _) {
      return false;
    }
  }

  private void writeEquilibrium() {
    Trim trim = getTrim();
    for (int i = 0; i < trim.getStateCount(); i++) {
      boolean isFree = task.equilibrium().constraints().get(i).free();
      if (isFree || trim.getState(i) != 0 || task.frame().getTrim().getState(i) != 0) {
        String value = formatTrimValue(trim.getState(i));
        editor.setEntry(
            "equilibrium",
            equations.getStateNames().get(i),
            isFree ? "{ guess = " + value + " }" : value);
      }
    }
    for (int j = 0; j < trim.getInputCount(); j++) {
      editor.setEntry(
          "equilibrium",
          equations.getInputNames().get(j),
          "{ guess = " + formatTrimValue(trim.getInput(j)) + " }");
    }
  }

  private Trim getTrim() {
    return model.getFrame().getTrim();
  }

  private boolean isStateAtTrim(Trim trim, int stateIndex) {
    return Math.abs(trim.getState(stateIndex) - getTrim().getState(stateIndex))
        <= TRIM_TOLERANCE * equations.getStates().get(stateIndex).range().getHalfWidth();
  }

  static String formatTrimValue(double value) {
    return formatLiteral(roundToDigits(value, TRIM_DIGIT_COUNT));
  }

  private static String formatLiteral(double value) {
    return Math.abs(value) >= 1e-5 && Math.abs(value) < 1e9
        ? BigDecimal.valueOf(value).stripTrailingZeros().toPlainString()
        : Double.toString(value);
  }

  /// Rounds the fitted numbers, so that the equations and their trim agree as they are written.
  private static IdentificationSummary roundEstimates(IdentificationSummary summary) {
    return new IdentificationSummary(
        summary.parameters().stream()
            .map(p ->
                p.standardError() == 0
                    ? p
                    : new ParameterEstimate(
                        p.name(),
                        roundToDigits(p.value(), ESTIMATE_DIGIT_COUNT),
                        p.standardError(),
                        p.isDetermined()))
            .toList(),
        summary.corrections().stream()
            .map(term ->
                new CorrectionTerm(
                    term.target(),
                    term.feature(),
                    roundValue(term.coefficient()),
                    term.isFriction()))
            .toList(),
        summary.sensors().stream()
            .map(s -> new SensorEstimate(s.state(), s.noise(), roundValue(s.offset())))
            .toList(),
        summary.inputDelay(),
        summary.interpolation(),
        summary.rowSeconds(),
        summary.processNoise(),
        summary.excludedStretches(),
        summary.fittedRowCount(),
        summary.validation());
  }

  private static Estimate roundValue(Estimate estimate) {
    return new Estimate(
        roundToDigits(estimate.value(), ESTIMATE_DIGIT_COUNT), estimate.standardError());
  }
}
