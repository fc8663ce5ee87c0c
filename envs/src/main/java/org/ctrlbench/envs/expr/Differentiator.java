package org.ctrlbench.envs.expr;

import static org.ctrlbench.envs.expr.ExprFactory.ONE;
import static org.ctrlbench.envs.expr.ExprFactory.ZERO;
import static org.ctrlbench.envs.expr.ExprFactory.add;
import static org.ctrlbench.envs.expr.ExprFactory.apply;
import static org.ctrlbench.envs.expr.ExprFactory.createConstant;
import static org.ctrlbench.envs.expr.ExprFactory.divide;
import static org.ctrlbench.envs.expr.ExprFactory.multiply;
import static org.ctrlbench.envs.expr.ExprFactory.negate;
import static org.ctrlbench.envs.expr.ExprFactory.power;
import static org.ctrlbench.envs.expr.ExprFactory.subtract;

import java.util.ArrayList;
import java.util.List;

/// Computes the partial derivative with respect to one variable. Where `abs`, `min` or `max` is not
/// differentiable, the result is the mean of the one-sided derivatives.
public final class Differentiator extends MemoizingVisitor<Expr> {
  private final String variableName;

  /// Creates a differentiator with respect to `variableName`.
  public Differentiator(String variableName) {
    this.variableName = variableName;
  }

  /// Returns the Jacobian in row-major order: entry i · n + j is the derivative of `functions[i]`
  /// with respect to `variableNames[j]`, where n is the number of variables.
  public static List<Expr> computeJacobian(List<Expr> functions, List<String> variableNames) {
    List<Differentiator> columns = variableNames.stream().map(Differentiator::new).toList();
    var entries = new ArrayList<Expr>();
    for (Expr function : functions) {
      columns.forEach(column -> entries.add(column.visit(function)));
    }
    return entries;
  }

  @Override
  protected Expr visitConstant(Expr.Constant node) {
    return ZERO;
  }

  @Override
  protected Expr visitVariable(Expr.Variable node) {
    return node.name().equals(variableName) ? ONE : ZERO;
  }

  @Override
  protected Expr visitUnary(Expr.Unary node, Expr dx) {
    Expr x = node.argument();
    return switch (node.op()) {
      case NEGATE -> negate(dx);
      case SIN -> multiply(apply(UnaryOp.COS, x), dx);
      case COS -> negate(multiply(apply(UnaryOp.SIN, x), dx));
      case TAN -> multiply(add(ONE, power(node, 2)), dx);
      case ASIN -> divide(dx, apply(UnaryOp.SQRT, subtract(ONE, power(x, 2))));
      case ACOS -> negate(divide(dx, apply(UnaryOp.SQRT, subtract(ONE, power(x, 2)))));
      case ATAN -> divide(dx, add(ONE, power(x, 2)));
      case SINH -> multiply(apply(UnaryOp.COSH, x), dx);
      case COSH -> multiply(apply(UnaryOp.SINH, x), dx);
      case TANH -> multiply(subtract(ONE, power(node, 2)), dx);
      case EXP -> multiply(node, dx);
      case LOG -> divide(dx, x);
      case LOG10 -> divide(dx, multiply(createConstant(Math.log(10)), x));
      case SQRT -> divide(dx, multiply(createConstant(2), node));
      case CBRT -> divide(dx, multiply(createConstant(3), power(node, 2)));
      case ABS -> multiply(apply(UnaryOp.SIGN, x), dx);
      case SIGN, FLOOR -> ZERO;
    };
  }

  @Override
  protected Expr visitBinary(Expr.Binary node, Expr da, Expr db) {
    Expr a = node.left();
    Expr b = node.right();
    return switch (node.op()) {
      case ADD -> add(da, db);
      case SUBTRACT -> subtract(da, db);
      case MULTIPLY -> add(multiply(da, b), multiply(a, db));
      // d(a/b) = (da − (a/b) db) / b
      case DIVIDE -> divide(subtract(da, multiply(node, db)), b);
      // d(aᵇ) = b aᵇ⁻¹ da + aᵇ ln(a) db
      case POWER ->
          add(
              multiply(multiply(b, apply(BinaryOp.POWER, a, subtract(b, ONE))), da),
              multiply(multiply(node, apply(UnaryOp.LOG, a)), db));
      // d atan2(a, b) = (b da − a db) / (a² + b²)
      case ATAN2 ->
          divide(subtract(multiply(b, da), multiply(a, db)), add(power(a, 2), power(b, 2)));
      // d max(a, b) = (da + db + sign(a − b) (da − db)) / 2, and min likewise with sign(b − a)
      case MIN, MAX -> {
        Expr difference = node.op() == BinaryOp.MAX ? subtract(a, b) : subtract(b, a);
        Expr signedTerm = multiply(apply(UnaryOp.SIGN, difference), subtract(da, db));
        yield multiply(createConstant(0.5), add(add(da, db), signedTerm));
      }
    };
  }
}
