package org.ctrlbench.envs.task;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.cost.Cost;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.plant.EquilibriumSpec;
import org.ctrlbench.envs.plant.InputVariable;
import org.ctrlbench.envs.plant.Linearization;
import org.ctrlbench.envs.plant.StateVariable;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.envs.plant.TrimNotFoundException;
import org.ctrlbench.envs.scenario.PlantFile;
import org.ctrlbench.envs.scenario.ScenarioReader;
import org.ctrlbench.envs.scenario.ScenarioResolver;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.scenario.TomlValueWriter;
import org.ctrlbench.envs.toml.TomlNode;
import org.ctrlbench.envs.toml.TomlNode.TomlEntry;
import org.ctrlbench.envs.toml.TomlSource;
import org.jspecify.annotations.Nullable;

/// Reads a task file's variables and equilibrium, and delegates the other sections.
final class TaskReader {
  private static final int FORMAT_VERSION = 1;

  /// A wider range for a wrapped angle indicates degrees.
  private static final double MAX_ANGLE_HALF_WIDTH = 4 * Math.PI;

  private final TomlNode root;
  private final SymbolTable symbols;
  private final TomlNode dynamicsSection;

  /// The base of a relative `scenario.plant`; null unless the task was read from a file.
  private @Nullable Path directory;

  /// The `[files]` section that makes the task's source independent of its `plant` file.
  private String embeddedFiles = "";

  private TaskReader(TomlNode root) {
    root.requireFormatVersion(FORMAT_VERSION);
    root.requireKnownKeys(
        "format_version",
        "description",
        "parameters",
        "states",
        "inputs",
        "terms",
        "dynamics",
        "equilibrium",
        "design",
        "integrators",
        "loops",
        "cost",
        "constraints",
        "starts",
        "scenario",
        "files",
        "settings",
        "paper");
    this.root = root;
    this.symbols = new SymbolTable(root);
    this.dynamicsSection = root.getChild("dynamics", "[dynamics] x = \"-x + u\"");
  }

  static Task readTask(String name, TomlSource source) {
    return new TaskReader(source.parseDocument()).buildTask(name, source);
  }

  /// Reads a task whose `scenario.plant` is relative to `directory`.
  static Task readTask(String name, TomlSource source, Path directory) {
    var reader = new TaskReader(source.parseDocument());
    reader.directory = directory;
    return reader.buildTask(name, source);
  }

  /// The sections of a task file that define its plant.
  record PlantDefinition(Equations equations, EquilibriumSpec equilibrium, Trim trim) {}

  /// Reads a scenario's `plant` file, whose other sections have no effect.
  static PlantDefinition readPlant(TomlSource source) {
    return new TaskReader(source.parseDocument()).buildPlant();
  }

  private PlantDefinition buildPlant() {
    List<InputVariable> inputs = symbols.inputs.stream().map(this::readInput).toList();
    List<Expr> declaredDerivatives = DynamicsReader.readDerivatives(dynamicsSection, symbols);
    EquilibriumSpec equilibrium = readEquilibrium();
    // A range may be centered on the trim, and solving for the trim needs only the widths.
    List<StateVariable> zeroCenteredStates = readStates(new double[declaredDerivatives.size()]);
    List<Expr> derivatives =
        SingularityRemover.removeSingularities(
            new Equations(zeroCenteredStates, inputs, symbols.parameters, declaredDerivatives),
            equilibrium);
    Trim trim =
        solveTrim(
            equilibrium,
            new Equations(zeroCenteredStates, inputs, symbols.parameters, derivatives));
    var equations =
        new Equations(readStates(trim.x()), inputs, symbols.parameters, derivatives, trim);
    requireTrimInsideBounds(trim, equations);
    requireFiniteJacobian(trim, equations);
    return new PlantDefinition(equations, equilibrium, trim);
  }

  private Task buildTask(String name, TomlSource source) {
    PlantDefinition plant = buildPlant();
    Equations equations = plant.equations();
    EquilibriumSpec equilibrium = plant.equilibrium();
    Trim trim = plant.trim();
    var frame =
        new Frame(
            CoordinatesReader.readCoordinates(root, symbols, equations),
            equations.getInputs(),
            trim);
    TomlNode costSection = root.getChild("cost", "[cost] Q = [1, 1] and R = [1]");
    costSection.requireKnownKeys("Q", "R", "N", "input", "horizon", "optimal");
    root.findChild("settings").ifPresent(TaskReader::requireTableOfTables);
    root.findChild("paper").ifPresent(TaskReader::requireTableOfTables);
    Cost cost = CostReader.readCost(costSection, symbols, equations, frame);
    ScenarioSpec scenario =
        root.findChild("scenario")
            .map(node -> ScenarioReader.readTable(node, symbols::readNumber, this::loadPlantFile))
            .orElse(ScenarioSpec.EMPTY);
    ScenarioResolver.requireKnownNames(scenario, equations);
    return new Task(
        name,
        root.findChild("description").map(TomlNode::asString).orElse(""),
        new TomlSource(source.label(), source.text() + embeddedFiles),
        equations,
        equilibrium,
        AntiWindupDesigner.addAntiWindup(frame, equations, equilibrium, cost),
        cost,
        root.findChild("constraints")
            .map(node -> ConstraintsReader.readConstraints(node, symbols, equations, trim))
            .orElse(Constraints.EMPTY),
        scenario,
        costSection
            .findChild("horizon")
            .map(node -> OptionalDouble.of(symbols.readPositiveNumber(node)))
            .orElse(OptionalDouble.empty()),
        root.findChild("starts")
            .map(node -> InitialStatesReader.readInitialStates(node, symbols, trim))
            .orElse(List.of()),
        costSection
            .findChild("optimal")
            .map(node -> symbols.readExpression(node, equations.getStateNames())),
        root);
  }

  /// Returns the text of `path` from `[files]`, or else reads the file and embeds it there. Model
  /// files and trial keys hold the task's source, so they then cover the plant file too.
  private PlantFile loadPlantFile(String path) {
    Optional<TomlNode> files = root.findChild("files");
    if (files.isPresent()) {
      TomlNode entry = files.get().getChild(path, TomlValueWriter.formatEntry(path, "TEXT"));
      return new PlantFile(path.replaceAll("(?is)^.*[/\\\\]|\\.toml$", ""), entry.asString());
    }
    PlantFile file = ScenarioReader.loadPlantFile(directory, path);
    embeddedFiles = "\n[files]\n" + TomlValueWriter.formatEntry(path, file.text()) + "\n";
    return file;
  }

  /// `getEntries` rejects any value that is not a table.
  private static void requireTableOfTables(TomlNode section) {
    section.getEntries().forEach(entry -> entry.node().getEntries());
  }

  private List<StateVariable> readStates(double[] centers) {
    return IntStream.range(0, centers.length)
        .mapToObj(i -> readState(symbols.states.get(i), centers[i]))
        .toList();
  }

  private StateVariable readState(TomlEntry entry, double center) {
    TomlNode node = entry.node();
    if (!node.isTable()) {
      throw node.createError(TaskError.STATE_NOT_TABLE, entry.name());
    }
    node.requireKnownKeys("range", "unit", "angle");
    TomlNode rangeNode = node.getChild("range", entry.name() + " = { range = [-1, 1] }");
    String unit = node.findChild("unit").map(TomlNode::asString).orElse("");
    Range range = symbols.readFiniteRange(rangeNode, center);
    boolean isAngle = node.findChild("angle").map(TomlNode::asBoolean).orElse(false);
    if (isAngle
        && (unit.matches("(?i)deg.*|\u00b0") || range.getHalfWidth() > MAX_ANGLE_HALF_WIDTH)) {
      throw node.createError(TaskError.ANGLE_NOT_IN_RADIANS);
    }
    return new StateVariable(entry.name(), unit, range, isAngle);
  }

  private InputVariable readInput(TomlEntry entry) {
    TomlNode node = entry.node();
    node.requireKnownKeys("unit", "limit", "range");
    return new InputVariable(
        entry.name(),
        node.findChild("unit").map(TomlNode::asString).orElse(""),
        node.findChild("limit").map(symbols::readInputRange).orElse(Range.UNLIMITED),
        node.findChild("range").map(symbols::readInputRange).orElse(Range.UNLIMITED));
  }

  private EquilibriumSpec readEquilibrium() {
    Optional<TomlNode> section = root.findChild("equilibrium");
    List<String> names =
        Stream.concat(symbols.states.stream(), symbols.inputs.stream())
            .map(TomlEntry::name)
            .toList();
    var constraints = new ArrayList<EquilibriumSpec.Constraint>();
    for (int i = 0; i < names.size(); i++) {
      // An omitted variable is 0, but an input omitted from the section is solved for.
      boolean isFree = section.isPresent() && i >= symbols.states.size();
      constraints.add(
          new EquilibriumSpec.Constraint(ExprFactory.ZERO, isFree, /* declared= */ false));
    }
    for (TomlEntry entry :
        section.map(table -> table.getEntries("state or input", names)).orElse(List.of())) {
      TomlNode node = entry.node();
      boolean isFree = node.isTable();
      if (isFree) {
        node.requireKnownKeys("guess");
        node = node.getChild("guess", entry.name() + " = { guess = 0.1 }");
      }
      constraints.set(
          names.indexOf(entry.name()),
          new EquilibriumSpec.Constraint(
              symbols.readExpression(node, List.of()), isFree, /* declared= */ true));
    }
    return new EquilibriumSpec(constraints);
  }

  private Trim solveTrim(EquilibriumSpec equilibrium, Equations equations) {

    try {
      return equilibrium.solveNominalTrim(equations.createNominalPlant());
    } catch (TrimNotFoundException e) {
      throw root.findChild("equilibrium")
          .map(section -> section.createError(TaskError.INVALID_EQUILIBRIUM, e))
          .orElseGet(() -> dynamicsSection.createError(TaskError.ORIGIN_NOT_EQUILIBRIUM, e));
    } catch (BadInputException e) {
      // The solver compiles the dynamics, which can exceed the size limit.
      throw dynamicsSection.locateError(e);
    }
  }

  private void requireTrimInsideBounds(Trim trim, Equations equations) {
    for (int i = 0; i < trim.getStateCount(); i++) {
      Range range = equations.getStates().get(i).range();
      if (!range.contains(trim.getState(i))) {
        throw symbols
            .states
            .get(i)
            .node()
            .createError(TaskError.TRIM_OUTSIDE_RANGE, range.low(), range.high(), trim.getState(i));
      }
    }
    for (int j = 0; j < trim.getInputCount(); j++) {
      InputVariable input = equations.getInputs().get(j);
      double trimValue = trim.getInput(j);
      symbols.inputs.get(j).node().runAt(() -> input.requireTrimInsideLimit(trimValue));
    }
  }

  private void requireFiniteJacobian(Trim trim, Equations equations) {
    Linearization linearization = equations.createNominalPlant().linearize(trim.x(), trim.u());
    List<String> variableNames =
        Stream.concat(equations.getStateNames().stream(), equations.getInputNames().stream())
            .toList();
    for (int i = 0; i < trim.getStateCount(); i++) {
      String stateName = variableNames.get(i);
      for (int j = 0; j < variableNames.size(); j++) {
        if (!Double.isFinite(linearization.getJacobianEntry(i, j))) {
          throw dynamicsSection.getEntries().stream()
              .filter(equation -> equation.name().equals(stateName))
              .map(TomlEntry::node)
              .findFirst()
              .orElse(dynamicsSection)
              .createError(TaskError.NOT_DIFFERENTIABLE, stateName, variableNames.get(j));
        }
      }
    }
  }
}
