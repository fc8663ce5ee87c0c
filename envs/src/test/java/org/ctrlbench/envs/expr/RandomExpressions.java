package org.ctrlbench.envs.expr;

import java.util.List;
import java.util.SplittableRandom;

/// Generates the text of random expressions that are smooth for x and y in [0.2, 0.9].
final class RandomExpressions {
  static final List<String> NAMES = List.of("x", "y");

  private static final List<String> TEMPLATES =
      List.of(
          "(A + B)",
          "(A - B)",
          "A * B",
          "A / (2 + (B)^2)",
          "-(A)",
          "(A)^3",
          "(2 + sin(A))^-2",
          "(2 + cos(A))^(sin(B))",
          "sin(A)",
          "cos(A)",
          "tan(sin(A))",
          "tanh(A)",
          "sinh(sin(A))",
          "cosh(sin(A))",
          "atan(A)",
          "exp(sin(A))",
          "log(1 + (A)^2)",
          "log10(2 + sin(A))",
          "sqrt(1 + (A)^2)",
          "cbrt(2 + sin(A))",
          "asin(sin(A) / 2)",
          "acos(sin(A) / 2)",
          "asinh(sin(A))",
          "atanh(sin(A) / 2)",
          "acosh(3 + sin(A))",
          "abs(sin(A) - 2)",
          "atan2(A, 2 + sin(B))",
          "min(sin(A), 2 + sin(B))",
          "max(sin(A), 3 + sin(B))",
          "sec(sin(A))");

  private RandomExpressions() {}

  static String generateText(SplittableRandom random, int depth) {
    if (depth == 0) {
      return List.of("x", "y", "x", "y", "0.7", "pi").get(random.nextInt(6));
    }
    String template = TEMPLATES.get(random.nextInt(TEMPLATES.size()));
    return template
        .replace("A", generateText(random, depth - 1))
        .replace("B", generateText(random, random.nextInt(depth)));
  }
}
