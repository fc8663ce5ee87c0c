package org.ctrlbench.envs.expr;

import org.ctrlbench.envs.BadInputException;

/// Prints an expression as text that [ExprParser] parses back to the same value.
public final class ExprPrinter {
  // Precedence levels, from the loosest binding to the tightest.
  private static final int SUM = 1;
  private static final int PRODUCT = 2;
  private static final int UNARY = 3;
  private static final int POWER = 4;
  private static final int ATOM = 5;

  private final StringBuilder text = new StringBuilder();

  private ExprPrinter() {}

  /// Returns the text of `expr`.
  ///
  /// @throws BadInputException if the text exceeds the parser's length limit
  public static String printExpression(Expr expr) {
    String text = printPrefix(expr);
    if (text.length() > ExprParser.MAX_LENGTH) {
      throw new BadInputException(ExpressionError.TOO_LONG_TO_PRINT, ExprParser.MAX_LENGTH);
    }
    return text;
  }

  /// Returns the text of `expr`, cut off just after the parser's length limit. Shared nodes are
  /// printed at each use, so the full text can be exponentially long.
  public static String printPrefix(Expr expr) {
    var printer = new ExprPrinter();
    printer.appendExpression(expr, SUM);
    return printer.text.toString();
  }

  private void appendExpression(Expr expr, int minPrecedence) {
    if (text.length() > ExprParser.MAX_LENGTH) {
      return;
    }
    if (getPrecedence(expr) < minPrecedence) {
      appendCall("", expr);
      return;
    }
    switch (expr) {
      case Expr.Constant(double value) ->
          text.append(
              value == (int) value ? Integer.toString((int) value) : Double.toString(value));
      case Expr.Variable(String name) -> text.append(name);
      case Expr.Unary(UnaryOp op, Expr argument) when op == UnaryOp.NEGATE -> {
        text.append('-');
        appendExpression(argument, POWER);
      }
      case Expr.Unary(UnaryOp op, Expr argument) -> appendCall(op.getSymbol(), argument);
      case Expr.Binary binary -> appendBinary(binary);
    }
  }

  private void appendBinary(Expr.Binary node) {
    int precedence = getPrecedence(node);
    String symbol = node.op().getSymbol();
    switch (precedence) {
      case ATOM -> appendCall(symbol, node.left(), node.right());
      case POWER -> {
        appendExpression(node.left(), ATOM);
        text.append('^');
        appendExpression(node.right(), POWER);
      }
      default -> {
        appendExpression(node.left(), precedence);
        text.append(precedence == SUM ? " " + symbol + " " : symbol);
        appendExpression(node.right(), precedence + 1);
      }
    }
  }

  private void appendCall(String functionName, Expr... arguments) {
    text.append(functionName).append('(');
    for (int i = 0; i < arguments.length; i++) {
      text.append(i == 0 ? "" : ", ");
      appendExpression(arguments[i], SUM);
    }
    text.append(')');
  }

  private static int getPrecedence(Expr expr) {
    return switch (expr) {
      case Expr.Constant constant -> constant.value() < 0 ? UNARY : ATOM;
      case Expr.Variable _ -> ATOM;
      case Expr.Unary unary -> unary.op() == UnaryOp.NEGATE ? UNARY : ATOM;
      case Expr.Binary binary ->
          switch (binary.op()) {
            case ADD, SUBTRACT -> SUM;
            case MULTIPLY, DIVIDE -> PRODUCT;
            case POWER -> POWER;
            case ATAN2, MIN, MAX -> ATOM;
          };
    };
  }
}
