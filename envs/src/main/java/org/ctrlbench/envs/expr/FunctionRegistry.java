package org.ctrlbench.envs.expr;

import static org.ctrlbench.envs.expr.ExprFactory.ONE;
import static org.ctrlbench.envs.expr.ExprFactory.add;
import static org.ctrlbench.envs.expr.ExprFactory.apply;
import static org.ctrlbench.envs.expr.ExprFactory.createConstant;
import static org.ctrlbench.envs.expr.ExprFactory.divide;
import static org.ctrlbench.envs.expr.ExprFactory.multiply;
import static org.ctrlbench.envs.expr.ExprFactory.power;
import static org.ctrlbench.envs.expr.ExprFactory.subtract;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/// The functions that an expression may call, by name.
final class FunctionRegistry {
  record FunctionDefinition(int arity, Function<List<Expr>, Expr> factory) {}

  static final Map<String, FunctionDefinition> BY_NAME = createDefinitions();

  private FunctionRegistry() {}

  private static Map<String, FunctionDefinition> createDefinitions() {
    var definitions = new TreeMap<String, FunctionDefinition>();
    for (UnaryOp op : UnaryOp.values()) {
      if (op != UnaryOp.NEGATE) {
        definitions.put(op.getSymbol(), defineUnary(x -> apply(op, x)));
      }
    }
    for (BinaryOp op : BinaryOp.values()) {
      if (!op.isInfix()) {
        definitions.put(
            op.getSymbol(),
            new FunctionDefinition(
                2, arguments -> apply(op, arguments.getFirst(), arguments.getLast())));
      }
    }
    definitions.put("ln", defineUnary(FunctionRegistry::applyLog));
    definitions.put("sec", defineUnary(x -> divide(ONE, apply(UnaryOp.COS, x))));
    definitions.put(
        "asinh", defineUnary(x -> applyLog(add(x, apply(UnaryOp.SQRT, add(power(x, 2), ONE))))));
    definitions.put(
        "acosh",
        defineUnary(x -> applyLog(add(x, apply(UnaryOp.SQRT, subtract(power(x, 2), ONE))))));
    definitions.put(
        "atanh",
        defineUnary(
            x -> multiply(createConstant(0.5), applyLog(divide(add(ONE, x), subtract(ONE, x))))));
    return Collections.unmodifiableMap(definitions);
  }

  private static FunctionDefinition defineUnary(UnaryOperator<Expr> function) {
    return new FunctionDefinition(1, arguments -> function.apply(arguments.getFirst()));
  }

  private static Expr applyLog(Expr x) {
    return apply(UnaryOp.LOG, x);
  }
}
