package org.ctrlbench.envs.expr;

import java.util.Locale;

/// Negation and the functions of one argument.
public enum UnaryOp {
  NEGATE,
  SIN,
  COS,
  TAN,
  ASIN,
  ACOS,
  ATAN,
  SINH,
  COSH,
  TANH,
  EXP,
  LOG,
  LOG10,
  SQRT,
  CBRT,
  ABS,
  SIGN,
  FLOOR;

  /// Returns the function's name in the expression language.
  public String getSymbol() {
    return name().toLowerCase(Locale.ROOT);
  }

  double apply(double x) {
    return switch (this) {
      case NEGATE -> -x;
      case SIN -> Math.sin(x);
      case COS -> Math.cos(x);
      case TAN -> Math.tan(x);
      case ASIN -> Math.asin(x);
      case ACOS -> Math.acos(x);
      case ATAN -> Math.atan(x);
      case SINH -> Math.sinh(x);
      case COSH -> Math.cosh(x);
      case TANH -> Math.tanh(x);
      case EXP -> Math.exp(x);
      case LOG -> Math.log(x);
      case LOG10 -> Math.log10(x);
      case SQRT -> Math.sqrt(x);
      case CBRT -> Math.cbrt(x);
      case ABS -> Math.abs(x);
      case SIGN -> Math.signum(x);
      case FLOOR -> Math.floor(x);
    };
  }
}
