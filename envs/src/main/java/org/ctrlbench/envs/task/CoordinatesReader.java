package org.ctrlbench.envs.task;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ctrlbench.envs.NameSuggester;
import org.ctrlbench.envs.design.ControlLoop;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.IntegralState;
import org.ctrlbench.envs.expr.Differentiator;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.Substitution;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.toml.TomlNode;
import org.ctrlbench.envs.toml.TomlNode.TomlEntry;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ejml.simple.SimpleMatrix;

/// Reads `[design]`, `[integrators]` and `[[loops]]`.
final class CoordinatesReader {
  private static final int MAX_INTEGRATOR_COUNT = 32;
  private static final double MIN_GRAM_EIGENVALUE = 1e-14;

  /// A design coordinate: a weighted sum of deviations from the trim. An integrator's weights are
  /// 0.
  private record CoordinateDefinition(String name, double[] weights) {
    boolean isZero() {
      return Matrices.dot(weights, weights) == 0;
    }
  }

  private final TomlNode root;
  private final SymbolTable symbols;
  private final Equations equations;
  private final Optional<TomlNode> designSection;

  private CoordinatesReader(TomlNode root, SymbolTable symbols, Equations equations) {
    this.root = root;
    this.symbols = symbols;
    this.equations = equations;
    this.designSection = root.findChild("design");
    designSection.ifPresent(section -> section.requireKnownKeys("states", "inputs"));
  }

  static Coordinates readCoordinates(TomlNode root, SymbolTable symbols, Equations equations) {
    return new CoordinatesReader(root, symbols, equations).buildCoordinates();
  }

  private Coordinates buildCoordinates() {
    List<CoordinateDefinition> designStates = readDefinitions("states", equations.getStateNames());
    List<CoordinateDefinition> inputs = readDefinitions("inputs", equations.getInputNames());
    if (designStates.isEmpty() || inputs.size() != equations.getInputs().size()) {
      throw designSection
          .orElse(root)
          .createError(
              TaskError.WRONG_DESIGN_SIZE,
              equations.getInputs().size(),
              designStates.size(),
              inputs.size());
    }
    List<TomlEntry> integrators =
        root.findChild("integrators").map(TomlNode::getEntries).orElse(List.of());
    List<CoordinateDefinition> feedbackStates = appendIntegrators(designStates, integrators);
    var states = new ArrayList<CoordinateDefinition>();
    List<ControlLoop> loops = readLoops(feedbackStates, getNames(inputs), states);
    // Hidden states complete the basis, so that Sx is invertible.
    for (CoordinateDefinition candidate : createUnitDefinitions(equations.getStateNames())) {
      if (isIndependent(states, candidate)) {
        states.add(new CoordinateDefinition("(" + candidate.name() + ")", candidate.weights()));
      }
    }
    List<String> stateNames = getNames(states);
    return new Coordinates(
        stateNames,
        getNames(inputs),
        feedbackStates.size(),
        toMatrix(states),
        computeInverse(states),
        toMatrix(inputs),
        computeInverse(inputs),
        computePeriods(states, feedbackStates.size()),
        integrators.stream()
            .map(entry -> readIntegrator(entry, stateNames, getNames(designStates)))
            .toList(),
        loops);
  }

  /// Reads `[design.keyword]`. By default, each physical variable is a design coordinate.
  private List<CoordinateDefinition> readDefinitions(String keyword, List<String> physicalNames) {
    Optional<TomlNode> table = designSection.flatMap(section -> section.findChild(keyword));
    if (table.isEmpty()) {
      return createUnitDefinitions(physicalNames);
    }
    var definitions = new ArrayList<CoordinateDefinition>();
    for (TomlEntry entry : table.get().getEntries()) {
      SymbolTable.requireIdentifier(entry);
      if (!physicalNames.contains(entry.name())) {
        symbols.requireUndeclared(entry);
      }
      var definition =
          new CoordinateDefinition(entry.name(), readWeights(entry.node(), physicalNames));
      if (!isIndependent(definitions, definition)) {
        throw entry.node().createError(TaskError.COORDINATE_DEPENDENT, entry.name());
      }
      definitions.add(definition);
    }
    return definitions;
  }

  private double[] readWeights(TomlNode node, List<String> physicalNames) {
    Expr expr = symbols.readNominalExpression(node, physicalNames);
    double[] weights =
        Differentiator.computeJacobian(List.of(expr), physicalNames).stream()
            .mapToDouble(derivative ->
                derivative instanceof Expr.Constant(double value) ? value : Double.NaN)
            .toArray();
    if (!Matrices.isFinite(weights)
        || Substitution.ofValues(physicalNames, new double[weights.length]).evaluate(expr) != 0) {
      throw node.createError(TaskError.COORDINATE_NOT_LINEAR);
    }
    return weights;
  }

  private List<CoordinateDefinition> appendIntegrators(
      List<CoordinateDefinition> designStates, List<TomlEntry> integrators) {
    if (integrators.size() > MAX_INTEGRATOR_COUNT) {
      throw integrators
          .get(MAX_INTEGRATOR_COUNT)
          .node()
          .createError(TaskError.TOO_MANY_SYMBOLS, MAX_INTEGRATOR_COUNT, "integrator");
    }
    var definitions = new ArrayList<>(designStates);
    for (TomlEntry entry : integrators) {
      SymbolTable.requireIdentifier(entry);
      symbols.requireUndeclared(entry);
      if (getNames(designStates).contains(entry.name())) {
        throw entry.node().createError(TaskError.DUPLICATE_NAME, entry.name(), "design state");
      }
      definitions.add(
          new CoordinateDefinition(entry.name(), new double[equations.getStates().size()]));
    }
    return definitions;
  }

  /// Reads the loops, and appends `feedbackStates` to `orderedStates` in the order of the loops.
  private List<ControlLoop> readLoops(
      List<CoordinateDefinition> feedbackStates,
      List<String> inputNames,
      List<CoordinateDefinition> orderedStates) {
    Optional<TomlNode> section = root.findChild("loops");
    if (section.isEmpty()) {
      orderedStates.addAll(feedbackStates);
      return List.of(
          new ControlLoop(
              createIndices(0, feedbackStates.size()), createIndices(0, inputNames.size())));
    }
    List<String> stateNames = getNames(feedbackStates);
    var unassignedStates = new ArrayList<>(stateNames);
    var unassignedInputs = new ArrayList<>(inputNames);
    var loops = new ArrayList<ControlLoop>();
    for (TomlNode loop : section.get().getItems()) {
      loop.requireKnownKeys("states", "inputs");
      int firstIndex = orderedStates.size();
      for (int index : assignToLoop(loop, "states", stateNames, unassignedStates)) {
        orderedStates.add(feedbackStates.get(index));
      }
      loops.add(
          new ControlLoop(
              createIndices(firstIndex, orderedStates.size()),
              assignToLoop(loop, "inputs", inputNames, unassignedInputs)));
    }
    List<String> unassignedNames =
        Stream.concat(unassignedStates.stream(), unassignedInputs.stream()).toList();
    if (!unassignedNames.isEmpty()) {
      throw section.get().createError(TaskError.NOT_IN_LOOP, unassignedNames);
    }
    return List.copyOf(loops);
  }

  /// Removes the names listed under `keyword` from `unassignedNames`, and returns their indices in
  /// `allNames`.
  private static int[] assignToLoop(
      TomlNode loop, String keyword, List<String> allNames, List<String> unassignedNames) {
    TomlNode list = loop.getChild(keyword, "%s = [\"%s\"]".formatted(keyword, allNames.getFirst()));
    List<TomlNode> items = list.getItemsOrSelf();
    if (items.isEmpty()) {
      throw list.createError(TaskError.EMPTY_LOOP);
    }
    for (TomlNode item : items) {
      String name = item.asString();
      if (!allNames.contains(name)) {
        throw item.locateError(
            NameSuggester.createUnknownNameError("design coordinate", name, allNames));
      }
      if (!unassignedNames.remove(name)) {
        throw item.createError(TaskError.ALREADY_IN_LOOP, name);
      }
    }
    return items.stream().mapToInt(item -> allNames.indexOf(item.asString())).toArray();
  }

  private IntegralState readIntegrator(
      TomlEntry entry, List<String> stateNames, List<String> outputNames) {
    TomlNode node = entry.node();
    node.requireKnownKeys("of", "range", "prefilter");
    TomlNode outputNode =
        node.getChild("of", "%s = { of = \"%s\" }".formatted(entry.name(), outputNames.getFirst()));
    String outputName = outputNode.asString();
    if (!outputNames.contains(outputName)) {
      throw outputNode.locateError(
          NameSuggester.createUnknownNameError("design state", outputName, outputNames));
    }
    return new IntegralState(
        stateNames.indexOf(entry.name()),
        stateNames.indexOf(outputName),
        node.findChild("range")
            .map(range -> symbols.readFiniteRange(range, 0).getHalfWidth())
            .orElse(0.0),
        node.findChild("prefilter").map(symbols::readPositiveNumber).orElse(0.0));
  }

  /// Returns 2π |weight| for each feedback state that is a scaled angle, and 0 for the others.
  private double[] computePeriods(List<CoordinateDefinition> states, int feedbackStateCount) {
    double[] periods = new double[states.size()];
    for (int i = 0; i < equations.getStates().size(); i++) {
      if (!equations.getStates().get(i).angle()) {
        continue;
      }
      for (int k = 0; k < feedbackStateCount; k++) {
        double[] weights = states.get(k).weights();
        if (weights[i] != 0 && Arrays.stream(weights).filter(weight -> weight != 0).count() > 1) {
          throw symbols
              .states
              .get(i)
              .node()
              .createError(TaskError.ANGLE_MIXED, states.get(k).name());
        }
        periods[k] += 2 * Math.PI * Math.abs(weights[i]);
      }
    }
    return periods;
  }

  /// Returns whether `candidate` is linearly independent of the nonzero `definitions`.
  private static boolean isIndependent(
      List<CoordinateDefinition> definitions, CoordinateDefinition candidate) {
    List<CoordinateDefinition> rows =
        Stream.concat(
                definitions.stream().filter(definition -> !definition.isZero()),
                Stream.of(candidate))
            .toList();
    if (candidate.isZero() || rows.size() > candidate.weights().length) {
      return false;
    }
    SimpleMatrix S = Matrices.fromRows(toMatrix(rows));
    return Matrices.computeMinScaledEigenvalue(S.mult(S.transpose())) > MIN_GRAM_EIGENVALUE;
  }

  /// Returns the inverse of the coordinate map, with zero columns for the integrators.
  private static double[][] computeInverse(List<CoordinateDefinition> definitions) {
    int[] nonzeroIndices =
        IntStream.range(0, definitions.size()).filter(k -> !definitions.get(k).isZero()).toArray();
    int[] physicalIndices = createIndices(0, nonzeroIndices.length);
    var inverse = new SimpleMatrix(nonzeroIndices.length, definitions.size());
    SimpleMatrix square =
        Matrices.extractBlock(
            Matrices.fromRows(toMatrix(definitions)), nonzeroIndices, physicalIndices);
    Matrices.insertBlock(square.invert(), inverse, physicalIndices, nonzeroIndices);
    return inverse.toArray2();
  }

  private static List<CoordinateDefinition> createUnitDefinitions(List<String> names) {
    double[][] identity = SimpleMatrix.identity(names.size()).toArray2();
    return IntStream.range(0, names.size())
        .mapToObj(i -> new CoordinateDefinition(names.get(i), identity[i]))
        .toList();
  }

  private static List<String> getNames(List<CoordinateDefinition> definitions) {
    return definitions.stream().map(CoordinateDefinition::name).toList();
  }

  private static double[][] toMatrix(List<CoordinateDefinition> definitions) {
    return definitions.stream().map(CoordinateDefinition::weights).toArray(double[][]::new);
  }

  private static int[] createIndices(int fromIndex, int toIndex) {
    return IntStream.range(fromIndex, toIndex).toArray();
  }
}
