package org.ctrlbench.envs.task;

import static org.ctrlbench.envs.expr.ExprFactory.add;
import static org.ctrlbench.envs.expr.ExprFactory.apply;
import static org.ctrlbench.envs.expr.ExprFactory.createConstant;
import static org.ctrlbench.envs.expr.ExprFactory.createVariable;
import static org.ctrlbench.envs.expr.ExprFactory.divide;
import static org.ctrlbench.envs.expr.ExprFactory.multiply;
import static org.ctrlbench.envs.expr.ExprFactory.subtract;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.Substitution;
import org.ctrlbench.envs.expr.UnaryOp;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.envs.plant.StateVariable;
import org.ctrlbench.envs.plant.Trim;
import org.ctrlbench.envs.toml.TomlNode;
import org.ctrlbench.envs.toml.TomlNode.TomlEntry;

/// Reads `[constraints]`.
final class ConstraintsReader {
  private static final int MAX_CONSTRAINT_COUNT = 256;

  private ConstraintsReader() {}

  static Constraints readConstraints(
      TomlNode section, SymbolTable symbols, Equations equations, Trim trim) {
    List<TomlEntry> entries = section.getEntries();
    if (entries.isEmpty()) {
      return Constraints.EMPTY;
    }
    if (entries.size() > MAX_CONSTRAINT_COUNT) {
      throw entries
          .get(MAX_CONSTRAINT_COUNT)
          .node()
          .createError(TaskError.TOO_MANY_SYMBOLS, MAX_CONSTRAINT_COUNT, "constraint");
    }
    var variableNames = new ArrayList<>(equations.getStateNames());
    variableNames.addAll(equations.getInputNames());
    Substitution angleWrap = createAngleWrap(equations.getStates(), trim);
    var expressions = new ArrayList<Expr>();
    for (TomlEntry entry : entries) {
      SymbolTable.requireIdentifier(entry);
      TomlNode node = entry.node();
      if (!node.isString() || node.asString().matches("(?s).*[<>=\u2264\u2265].*")) {
        throw node.createError(TaskError.CONSTRAINT_NOT_EXPRESSION, entry.name());
      }
      expressions.add(angleWrap.visit(symbols.readNominalExpression(node, variableNames)));
    }
    return section.computeAt(
        () -> Constraints.compile(SymbolTable.getNames(entries), expressions, equations));
  }

  /// Replaces each wrapped angle x by x − 2π ⌊(x − xe) / 2π + ½⌋.
  private static Substitution createAngleWrap(List<StateVariable> states, Trim trim) {
    var replacements = new HashMap<String, Expr>();
    Expr period = createConstant(2 * Math.PI);
    for (int i = 0; i < states.size(); i++) {
      if (states.get(i).angle()) {
        Expr x = createVariable(states.get(i).name());
        Expr turns = divide(subtract(x, createConstant(trim.getState(i))), period);
        Expr turnCount = apply(UnaryOp.FLOOR, add(turns, createConstant(0.5)));
        replacements.put(states.get(i).name(), subtract(x, multiply(period, turnCount)));
      }
    }
    return new Substitution(replacements);
  }
}
