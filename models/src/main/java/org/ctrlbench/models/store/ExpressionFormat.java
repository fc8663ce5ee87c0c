package org.ctrlbench.models.store;

import static org.ctrlbench.envs.expr.ExprFactory.createConstant;

import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.expr.BinaryOp;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprAnalysis;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.UnaryOp;
import org.ctrlbench.models.Json;
import org.ctrlbench.models.method.Require;
import tools.jackson.databind.JsonNode;

/// Converts expressions to JSON and back, exactly. Equal subexpressions are stored once, so the
/// size is linear in the number of operations, which the size of printed text is not.
///
/// ```
/// {"operations": [["sin", "theta"], ["*", 48.0, "#0"]], "outputs": ["omega", "#1"]}
/// ```
///
/// An operand is a number, a variable's name, or `#k` for the result of the earlier operation k.
final class ExpressionFormat {
  /// Expressions are traversed recursively, so a deeper one could overflow the stack.
  private static final int MAX_DEPTH = 1000;

  /// JSON has no literals for these. The `#` keeps them distinct from the names of variables.
  private static final List<String> NON_FINITE_OPERANDS =
      List.of("#Infinity", "#-Infinity", "#NaN");

  private final List<String> variableNames;
  private final Map<String, Expr> results = new HashMap<>();
  private final Map<String, Integer> depths = new HashMap<>();

  private ExpressionFormat(List<String> variableNames) {
    this.variableNames = variableNames;
  }

  static JsonNode writeExpressions(List<Expr> expressions) {
    var indices = new IdentityHashMap<Expr, Integer>();
    Function<Expr, Object> toOperand =
        expr ->
            switch (expr) {
              case Expr.Constant(double value) -> Double.isFinite(value) ? value : "#" + value;
              case Expr.Variable(String name) -> name;
              case Expr.Unary _, Expr.Binary _ -> "#" + indices.get(expr);
            };
    var operations = new LinkedHashMap<List<Object>, Integer>();
    for (Expr node : ExprAnalysis.collectOperations(expressions)) {
      List<Object> operation =
          switch (node) {
            case Expr.Unary(UnaryOp op, Expr argument) ->
                List.of(op.getSymbol(), toOperand.apply(argument));
            case Expr.Binary(BinaryOp op, Expr left, Expr right) ->
                List.of(op.getSymbol(), toOperand.apply(left), toOperand.apply(right));
            case Expr.Constant _, Expr.Variable _ ->
                throw new IllegalStateException(node + " is not an operation");
          };
      operations.putIfAbsent(operation, operations.size());
      indices.put(node, operations.get(operation));
    }
    return Json.MAPPER
        .createObjectNode()
        .set("operations", Json.toTree(List.copyOf(operations.keySet())))
        .set("outputs", Json.toTree(expressions.stream().map(toOperand).toList()));
  }

  /// Reads `count` expressions of `variableNames`.
  static List<Expr> readExpressions(JsonNode node, List<String> variableNames, int count) {
    var reader = new ExpressionFormat(variableNames);
    node.required("operations").forEach(reader::readOperation);
    List<Expr> outputs = node.required("outputs").valueStream().map(reader::readOperand).toList();
    Require.length("outputs", outputs.size(), count, "expression");
    return outputs;
  }

  private void readOperation(JsonNode operation) {
    String symbol = operation.path(0).asString("");
    Optional<Expr> result =
        operation.size() == 2
            ? Stream.of(UnaryOp.values())
                .filter(op -> op.getSymbol().equals(symbol))
                .findFirst()
                .map(op -> new Expr.Unary(op, readOperand(operation.path(1))))
            : Stream.of(BinaryOp.values())
                .filter(op -> op.getSymbol().equals(symbol) && operation.size() == 3)
                .findFirst()
                .map(op ->
                    new Expr.Binary(
                        op, readOperand(operation.path(1)), readOperand(operation.path(2))));
    int depth = 1 + Math.max(getDepth(operation.path(1)), getDepth(operation.path(2)));
    if (result.isEmpty() || depth > MAX_DEPTH) {
      throw new BadInputException(StoreError.INVALID_EXPRESSION, operation.toString());
    }
    String reference = "#" + results.size();
    results.put(reference, result.get());
    depths.put(reference, depth);
  }

  private int getDepth(JsonNode operand) {
    return depths.getOrDefault(operand.asString(""), 0);
  }

  private Expr readOperand(JsonNode operand) {
    if (operand.isNumber()) {
      return createConstant(operand.asDouble());
    }
    String text = operand.asString("");
    if (NON_FINITE_OPERANDS.contains(text)) {
      return createConstant(Double.parseDouble(text.substring(1)));
    }
    Expr result =
        variableNames.contains(text) ? ExprFactory.createVariable(text) : results.get(text);
    if (result == null) {
      throw new BadInputException(StoreError.INVALID_EXPRESSION, operand.toString());
    }
    return result;
  }
}
