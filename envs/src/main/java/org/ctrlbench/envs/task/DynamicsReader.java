package org.ctrlbench.envs.task;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprAnalysis;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.ExprPrinter;
import org.ctrlbench.envs.toml.TomlNode;
import org.ctrlbench.envs.toml.TomlNode.TomlEntry;

/// Reads `[dynamics]`: an equation for each state, or the matrices A and B.
final class DynamicsReader {
  private final SymbolTable symbols;
  private final List<String> stateNames;
  private final List<String> inputNames;
  private final List<String> variableNames;

  private DynamicsReader(SymbolTable symbols) {
    this.symbols = symbols;
    this.stateNames = SymbolTable.getNames(symbols.states);
    this.inputNames = SymbolTable.getNames(symbols.inputs);
    this.variableNames = Stream.concat(stateNames.stream(), inputNames.stream()).toList();
  }

  /// Returns the time derivative of each state.
  static List<Expr> readDerivatives(TomlNode section, SymbolTable symbols) {
    var reader = new DynamicsReader(symbols);
    return section.getEntries().stream().anyMatch(reader::isStateMatrix)
        ? reader.readMatrices(section)
        : reader.readEquations(section);
  }

  /// `A` may also be a state's name. It is the matrix if it is a list, or if the only state has
  /// another name.
  private boolean isStateMatrix(TomlEntry entry) {
    return entry.name().equalsIgnoreCase("A")
        && (entry.node().isList()
            || (stateNames.size() == 1 && !stateNames.contains(entry.name())));
  }

  private List<Expr> readEquations(TomlNode section) {
    Map<String, TomlNode> nodeByState =
        section.getEntries("state", stateNames).stream()
            .collect(Collectors.toMap(TomlEntry::name, TomlEntry::node));
    var derivatives = new ArrayList<Expr>();
    for (String stateName : stateNames) {
      TomlNode node = nodeByState.get(stateName);
      if (node == null) {
        throw section.createError(TaskError.MISSING_EQUATION, stateName);
      }
      Expr derivative = symbols.readExpression(node, variableNames);
      requireAffineInInputs(node, derivative);
      derivatives.add(derivative);
    }
    return derivatives;
  }

  private void requireAffineInInputs(TomlNode node, Expr derivative) {
    Expr subexpression =
        ExprAnalysis.findNonAffineSubexpression(derivative, inputNames).orElse(null);
    if (subexpression != null) {
      String quotedInputs =
          ExprAnalysis.collectVariables(subexpression).stream()
              .filter(inputNames::contains)
              .collect(Collectors.joining("' and '", "'", "'"));
      throw node.createError(
          TaskError.NOT_AFFINE, quotedInputs, ExprPrinter.printPrefix(subexpression));
    }
  }

  private List<Expr> readMatrices(TomlNode section) {
    section.requireKnownKeys("A", "B");
    int n = stateNames.size();
    List<List<TomlNode>> A =
        SymbolTable.readMatrixCells(section.getChild("A", "A = [[0, 1], [0, 0]]"), n, n);
    List<List<TomlNode>> B =
        SymbolTable.readMatrixCells(section.getChild("B", "B = [[0], [1]]"), n, inputNames.size());
    var derivatives = new ArrayList<Expr>();
    for (int i = 0; i < n; i++) {
      // dx/dt = A x + B u
      var terms = new ArrayList<Expr>();
      for (int j = 0; j < variableNames.size(); j++) {
        Expr coefficient =
            symbols.readExpression(j < n ? A.get(i).get(j) : B.get(i).get(j - n), List.of());
        terms.add(
            ExprFactory.multiply(coefficient, ExprFactory.createVariable(variableNames.get(j))));
      }
      derivatives.add(ExprFactory.sum(terms));
    }
    return derivatives;
  }
}
