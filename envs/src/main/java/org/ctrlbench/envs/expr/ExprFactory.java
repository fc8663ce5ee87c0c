package org.ctrlbench.envs.expr;

import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/// Builds expressions, with constant folding and the identities of 0 and 1.
public final class ExprFactory {
  public static final Expr ZERO = createConstant(0);
  public static final Expr ONE = createConstant(1);

  /// A longer sum is split in halves, so that its depth is logarithmic in its length.
  private static final int MAX_CHAIN_LENGTH = 8;

  /// The depth to which a product is searched for a factor. A DAG has exponentially many paths.
  private static final int MAX_FACTOR_DEPTH = 5;

  private ExprFactory() {}

  public static Expr createConstant(double value) {
    return new Expr.Constant(value);
  }

  public static Expr createVariable(String name) {
    return new Expr.Variable(name);
  }

  /// Returns whether `expr` is the constant `value`.
  public static boolean isConstant(Expr expr, double value) {
    return expr instanceof Expr.Constant(double actual) && actual == value;
  }

  static Expr negate(Expr a) {
    return apply(UnaryOp.NEGATE, a);
  }

  public static Expr add(Expr a, Expr b) {
    return apply(BinaryOp.ADD, a, b);
  }

  public static Expr subtract(Expr a, Expr b) {
    return apply(BinaryOp.SUBTRACT, a, b);
  }

  public static Expr multiply(Expr a, Expr b) {
    return apply(BinaryOp.MULTIPLY, a, b);
  }

  public static Expr divide(Expr a, Expr b) {
    return apply(BinaryOp.DIVIDE, a, b);
  }

  static Expr power(Expr base, double exponent) {
    return apply(BinaryOp.POWER, base, createConstant(exponent));
  }

  public static Expr sum(List<Expr> terms) {
    if (terms.size() <= MAX_CHAIN_LENGTH) {
      return terms.stream().reduce(ZERO, ExprFactory::add);
    }
    int middleIndex = terms.size() / 2;
    return add(sum(terms.subList(0, middleIndex)), sum(terms.subList(middleIndex, terms.size())));
  }

  /// Returns Σ `coefficients[i]` · `terms[i]`.
  public static Expr createLinearCombination(double[] coefficients, List<Expr> terms) {
    var products = new ArrayList<Expr>();
    for (int i = 0; i < coefficients.length; i++) {
      products.add(multiply(createConstant(coefficients[i]), terms.get(i)));
    }
    return sum(products);
  }

  public static Expr apply(UnaryOp op, Expr a) {
    if (a instanceof Expr.Constant(double value)) {
      return createConstant(op.apply(value));
    }
    if (op == UnaryOp.NEGATE && a instanceof Expr.Unary inner && inner.op() == UnaryOp.NEGATE) {
      return inner.argument();
    }
    return new Expr.Unary(op, a);
  }

  public static Expr apply(BinaryOp op, Expr a, Expr b) {
    if (a instanceof Expr.Constant(double left) && b instanceof Expr.Constant(double right)) {
      return createConstant(op.apply(left, right));
    }
    Expr unsimplified = new Expr.Binary(op, a, b);
    return switch (op) {
      case ADD -> {
        if (b instanceof Expr.Unary negation && negation.op() == UnaryOp.NEGATE) {
          yield subtract(a, negation.argument());
        }
        yield isConstant(a, 0) ? b : isConstant(b, 0) ? a : unsimplified;
      }
      case SUBTRACT -> isConstant(a, 0) ? negate(b) : isConstant(b, 0) ? a : unsimplified;
      case MULTIPLY ->
          isConstant(a, 0) || isConstant(b, 0)
              ? ZERO
              : isConstant(a, 1) ? b : isConstant(b, 1) ? a : unsimplified;
      case DIVIDE ->
          isConstant(a, 0) ? ZERO : isConstant(b, 1) ? a : simplifySign(a, b).orElse(unsimplified);
      case POWER -> isConstant(b, 0) ? ONE : isConstant(b, 1) ? a : unsimplified;
      case ATAN2, MIN, MAX -> unsimplified;
    };
  }

  /// Rewrites c x / |x| as c sign x, which is defined at 0 and is recognized as a jump.
  private static Optional<Expr> simplifySign(Expr numerator, Expr denominator) {
    return denominator instanceof Expr.Unary(UnaryOp op, Expr x) && op == UnaryOp.ABS
        ? replaceFactorBySign(numerator, x, MAX_FACTOR_DEPTH)
        : Optional.empty();
  }

  @SuppressWarnings("ReferenceEquality") // Comparing two DAGs by value takes exponential time.
  private static Optional<Expr> replaceFactorBySign(Expr product, Expr x, int depth) {
    if (product == x || (x instanceof Expr.Variable && x.equals(product))) {
      return Optional.of(apply(UnaryOp.SIGN, x));
    }
    if (depth > 0 && product instanceof Expr.Unary(UnaryOp op, Expr a) && op == UnaryOp.NEGATE) {
      return replaceFactorBySign(a, x, depth - 1).map(ExprFactory::negate);
    }
    if (depth > 0
        && product instanceof Expr.Binary(BinaryOp op, Expr a, Expr b)
        && op == BinaryOp.MULTIPLY) {
      return replaceFactorBySign(b, x, depth - 1)
          .map(factor -> multiply(a, factor))
          .or(() -> replaceFactorBySign(a, x, depth - 1).map(factor -> multiply(factor, b)));
    }
    return Optional.empty();
  }
}
