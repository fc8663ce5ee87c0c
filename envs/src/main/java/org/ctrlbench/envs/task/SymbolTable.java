package org.ctrlbench.envs.task;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToDoubleFunction;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprAnalysis;
import org.ctrlbench.envs.expr.ExprParser;
import org.ctrlbench.envs.expr.Substitution;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.plant.PlantParameter;
import org.ctrlbench.envs.toml.TomlNode;
import org.ctrlbench.envs.toml.TomlNode.TomlEntry;

/// Holds the names that a task file declares, and reads the values that use them.
final class SymbolTable {
  private static final double MIN_HALF_WIDTH = 1e-100;
  private static final double MAX_HALF_WIDTH = 1e100;

  private enum SymbolKind {
    STATE("state", 64),
    INPUT("input", 32),
    PARAMETER("parameter", 500),
    TERM("term", 1000);

    final String noun;
    final int maxCount;

    SymbolKind(String noun, int maxCount) {
      this.noun = noun;
      this.maxCount = maxCount;
    }
  }

  final List<TomlEntry> states;
  final List<TomlEntry> inputs;
  final List<PlantParameter> parameters;

  private final Map<String, SymbolKind> kindByName = new LinkedHashMap<>();
  private final Map<String, TomlNode> termNodes = new LinkedHashMap<>();
  private final Map<String, Expr> expandedTerms = new HashMap<>();
  private final Substitution termSubstitution = new Substitution(expandedTerms);
  private final Substitution nominalSubstitution;

  SymbolTable(TomlNode root) {
    TomlNode stateSection = root.getChild("states", "[states] x = { range = [-1, 1] }");
    TomlNode inputSection = root.getChild("inputs", "[inputs] u = {}");
    states = declareSymbols(Optional.of(stateSection), SymbolKind.STATE);
    inputs = declareSymbols(Optional.of(inputSection), SymbolKind.INPUT);
    if (states.isEmpty() || inputs.isEmpty()) {
      throw (states.isEmpty() ? stateSection : inputSection).createError(TaskError.EMPTY_SECTION);
    }
    List<TomlEntry> parameterEntries =
        declareSymbols(root.findChild("parameters"), SymbolKind.PARAMETER);
    declareSymbols(root.findChild("terms"), SymbolKind.TERM)
        .forEach(term -> termNodes.put(term.name(), term.node()));
    parameters = parameterEntries.stream().map(this::readParameter).toList();
    nominalSubstitution =
        Substitution.ofValues(
            getNames(parameterEntries),
            parameters.stream().mapToDouble(PlantParameter::value).toArray());
    termNodes.keySet().forEach(name -> resolveTerm(name, new ArrayList<>()));
  }

  static List<String> getNames(List<TomlEntry> entries) {
    return entries.stream().map(TomlEntry::name).toList();
  }

  static void requireIdentifier(TomlEntry entry) {
    if (!ExprParser.isIdentifier(entry.name())) {
      throw entry.node().createError(TaskError.INVALID_NAME, entry.name());
    }
  }

  /// Rejects an entry that has the name of a state, input, parameter or term.
  void requireUndeclared(TomlEntry entry) {
    SymbolKind kind = kindByName.get(entry.name());
    if (kind != null) {
      throw entry.node().createError(TaskError.DUPLICATE_NAME, entry.name(), kind.noun);
    }
  }

  /// Reads an expression in the parameters and `allowedNames`, with its terms expanded.
  Expr readExpression(TomlNode node, Collection<String> allowedNames) {
    var knownNames = new LinkedHashSet<>(kindByName.keySet());
    knownNames.addAll(allowedNames);
    Expr expr = expandTerms(node, node.parseExpression(knownNames));
    for (String name : ExprAnalysis.collectVariables(expr)) {
      SymbolKind kind = kindByName.get(name);
      if (kind != null && kind != SymbolKind.PARAMETER && !allowedNames.contains(name)) {
        throw node.createError(TaskError.FORBIDDEN_DEPENDENCY, kind.noun, name);
      }
    }
    return expr;
  }

  /// Reads an expression in `allowedNames`, with the parameters at their nominal values.
  Expr readNominalExpression(TomlNode node, Collection<String> allowedNames) {
    return nominalSubstitution.visit(readExpression(node, allowedNames));
  }

  /// Reads a finite number, which may be an expression in the parameters.
  double readNumber(TomlNode node) {
    double value =
        node.isString()
            ? nominalSubstitution.evaluate(readExpression(node, List.of()))
            : node.asDouble();
    if (!Double.isFinite(value)) {
      throw node.createError(TaskError.VALUE_NOT_FINITE, value);
    }
    return value;
  }

  double readPositiveNumber(TomlNode node) {
    double value = readNumber(node);
    if (value <= 0) {
      throw node.createError(TaskError.VALUE_NOT_POSITIVE, value);
    }
    return value;
  }

  /// Reads `[low, high]`, or one number for the half-width about `center`.
  Range readFiniteRange(TomlNode node, double center) {
    Range range =
        node.isList()
            ? readBounds(node, this::readNumber)
            : Range.fromCenter(center, readPositiveNumber(node));
    double halfWidth = range.getHalfWidth();
    if (!(halfWidth > MIN_HALF_WIDTH && halfWidth < MAX_HALF_WIDTH)) {
      throw node.createError(
          TaskError.RANGE_WIDTH_UNSUPPORTED, MIN_HALF_WIDTH, MAX_HALF_WIDTH, halfWidth);
    }
    return range;
  }

  /// Reads `[low, high]`, where a bound may be infinite, or one number for the half-width about 0.
  Range readInputRange(TomlNode node) {
    return node.isList()
        ? readBounds(node, bound -> bound.isInfinite() ? bound.asDouble() : readNumber(bound))
        : Range.fromCenter(0, readPositiveNumber(node));
  }

  /// Reads the rows of a matrix. A scalar or a flat list is a matrix of one row or one column.
  static List<List<TomlNode>> readMatrixCells(TomlNode node, int rowCount, int columnCount) {
    List<TomlNode> items = node.getItemsOrSelf();
    boolean isFlatRow = rowCount == 1 && items.stream().noneMatch(TomlNode::isList);
    List<List<TomlNode>> cells =
        isFlatRow ? List.of(items) : items.stream().map(TomlNode::getItemsOrSelf).toList();
    if (cells.size() != rowCount) {
      throw node.createError(TaskError.WRONG_ROW_COUNT, rowCount, columnCount, cells.size());
    }
    for (int i = 0; i < rowCount; i++) {
      if (cells.get(i).size() != columnCount) {
        throw node.createError(
            TaskError.WRONG_ROW_LENGTH, rowCount, columnCount, cells.get(i).size(), i + 1);
      }
    }
    return cells;
  }

  private List<TomlEntry> declareSymbols(Optional<TomlNode> section, SymbolKind kind) {
    List<TomlEntry> entries = section.map(TomlNode::getEntries).orElse(List.of());
    if (entries.size() > kind.maxCount) {
      throw entries
          .get(kind.maxCount)
          .node()
          .createError(TaskError.TOO_MANY_SYMBOLS, kind.maxCount, kind.noun);
    }
    for (TomlEntry entry : entries) {
      requireIdentifier(entry);
      requireUndeclared(entry);
      kindByName.put(entry.name(), kind);
    }
    return entries;
  }

  private PlantParameter readParameter(TomlEntry entry) {
    TomlNode node = entry.node();
    if (!node.isTable()) {
      return new PlantParameter(entry.name(), readConstant(node), Range.UNLIMITED);
    }
    node.requireKnownKeys("value", "range");
    double value = readConstant(node.getChild("value", "{ value = 1, range = [0.5, 2] }"));
    Range range =
        node.findChild("range")
            .map(bounds -> readBounds(bounds, this::readConstant))
            .orElse(Range.UNLIMITED);
    if (!range.contains(value)) {
      throw node.createError(TaskError.PARAMETER_OUTSIDE_RANGE, value, range.low(), range.high());
    }
    return new PlantParameter(entry.name(), value, range);
  }

  private double readConstant(TomlNode node) {
    if (node.parseExpression(kindByName.keySet()) instanceof Expr.Constant(double value)) {
      return value;
    }
    throw node.createError(TaskError.PARAMETER_NOT_CONSTANT);
  }

  private static Range readBounds(TomlNode node, ToDoubleFunction<TomlNode> boundReader) {
    List<TomlNode> bounds = node.getItems();
    if (bounds.size() != 2) {
      throw node.createError(TaskError.WRONG_BOUND_COUNT, bounds.size());
    }
    double low = boundReader.applyAsDouble(bounds.getFirst());
    double high = boundReader.applyAsDouble(bounds.getLast());
    if (!(low < high)) {
      throw node.createError(TaskError.BOUNDS_NOT_ORDERED, low, high);
    }
    return new Range(low, high);
  }

  /// Expands the term `name` by depth-first search. `stack` holds the terms being expanded.
  private void resolveTerm(String name, List<String> stack) {
    TomlNode node = termNodes.get(name);
    if (node == null || expandedTerms.containsKey(name)) {
      return;
    }
    boolean isCyclic = stack.contains(name);
    stack.add(name);
    if (isCyclic) {
      throw node.createError(
          TaskError.CYCLIC_TERMS,
          String.join(" -> ", stack.subList(stack.indexOf(name), stack.size())));
    }
    Expr expr = node.parseExpression(kindByName.keySet());
    for (String dependency : ExprAnalysis.collectVariables(expr)) {
      resolveTerm(dependency, stack);
    }
    stack.removeLast();
    expandedTerms.put(name, expandTerms(node, expr));
  }

  private Expr expandTerms(TomlNode node, Expr expr) {
    Expr expanded = termSubstitution.visit(expr);
    if (ExprAnalysis.computeDepth(expanded) > ExprParser.MAX_DEPTH) {
      throw node.createError(TaskError.EXPANSION_TOO_DEEP, ExprParser.MAX_DEPTH);
    }
    return expanded;
  }
}
