package org.ctrlbench.envs.expr;

/// The arithmetic operators and the functions of two arguments.
public enum BinaryOp {
  ADD("+"),
  SUBTRACT("-"),
  MULTIPLY("*"),
  DIVIDE("/"),
  POWER("pow"),
  ATAN2("atan2"),
  MIN("min"),
  MAX("max");

  private final String symbol;

  BinaryOp(String symbol) {
    this.symbol = symbol;
  }

  /// Returns the operator's symbol or the function's name.
  public String getSymbol() {
    return symbol;
  }

  /// Returns whether the symbol is written between the operands.
  public boolean isInfix() {
    return symbol.length() == 1;
  }

  double apply(double a, double b) {
    return switch (this) {
      case ADD -> a + b;
      case SUBTRACT -> a - b;
      case MULTIPLY -> a * b;
      case DIVIDE -> a / b;
      case POWER -> Math.pow(a, b);
      case ATAN2 -> Math.atan2(a, b);
      case MIN -> Math.min(a, b);
      case MAX -> Math.max(a, b);
    };
  }
}
