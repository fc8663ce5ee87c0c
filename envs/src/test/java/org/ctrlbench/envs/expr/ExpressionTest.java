package org.ctrlbench.envs.expr;

import static org.ctrlbench.envs.expr.RandomExpressions.NAMES;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import org.ctrlbench.envs.BadInputException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExpressionTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      value = {
        "-x^2; -9",
        "2^3^2; 512",
        "1/2; 0.5",
        "2**-1; 0.5",
        "x - y - 1; 0",
        "12 / x / y; 2",
        "2 * -x; -6",
        ".5e1 + 1.; 6",
        "cos(pi); -1",
        "max(x, y) * sign(-y); -3",
        "ln(exp(y)); 2",
        "x \u2212 y; 1"
      })
  void appliesStandardPrecedence(String text, double expected) {
    assertEquals(expected, evaluateAt(parseText(text), 3, 2), 1e-14);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ';',
      textBlock =
          """
          x + z;    4; UNKNOWN_NAME
          X;        0; UNKNOWN_NAME
          sine(x);  0; UNKNOWN_NAME
          2x;       1; MISSING_OPERATOR
          (x + y;   6; UNEXPECTED_END
          x % y;    2; UNEXPECTED_CHARACTER
          x(1);     0; NOT_A_FUNCTION
          sin + 1;  0; MISSING_ARGUMENTS
          atan2(x); 0; WRONG_ARGUMENT_COUNT
          0,5 * x;  1; UNEXPECTED_COMMA
          x / 0;    2; DIVISION_BY_ZERO
          1e999;    0; CONSTANT_NOT_FINITE
          """)
  void reportsErrorCodeAndOffset(String text, int expectedOffset, String expectedCode) {
    ExpressionException error = parseExpectingError(text);
    assertEquals(expectedCode, error.getCode().name());
    assertEquals(expectedOffset, error.getOffset());
  }

  @ParameterizedTest
  @CsvSource({"X, name, X, x", "sine(x), function, sine, sin"})
  void suggestsNameOfMatchingKind(String text, String kind, String name, String suggestion) {
    ExpressionException error = parseExpectingError(text);
    assertEquals(kind, error.getField("kind"));
    assertEquals(name, error.getField("name"));
    assertTrue(error.getField("hint").toString().contains("'" + suggestion + "'"));
  }

  @Test
  void matchesFiniteDifferencesOnRandomExpressions() {
    var random = new SplittableRandom(1);
    for (int trial = 0; trial < 2000; trial++) {
      String text = RandomExpressions.generateText(random, 1 + trial % 4);
      Expr expr = parseText(text);
      double x = random.nextDouble(0.2, 0.9);
      double y = random.nextDouble(0.2, 0.9);
      double h = 1e-6;
      double expected = (evaluateAt(expr, x + h, y) - evaluateAt(expr, x - h, y)) / (2 * h);
      double scale = 1 + Math.abs(expected) + Math.abs(evaluateAt(expr, x, y));
      assertEquals(
          expected, evaluateAt(new Differentiator("x").visit(expr), x, y), 1e-6 * scale, text);
    }
  }

  @Test
  void preservesValueWhenCompiledOrPrinted() {
    var random = new SplittableRandom(2);
    List<Expr> expressions =
        IntStream.range(0, 500)
            .mapToObj(k -> parseText(RandomExpressions.generateText(random, 1 + k % 4)))
            .toList();
    double[] compiledValues = new double[expressions.size()];
    CompiledFunction.compile(expressions, List.of(NAMES))
        .evaluate(
            new double[] {0.3, 0.8},
            CompiledFunction.UNUSED,
            CompiledFunction.UNUSED,
            compiledValues);
    for (int k = 0; k < compiledValues.length; k++) {
      double expected = evaluateAt(expressions.get(k), 0.3, 0.8);
      double tolerance = 1e-11 * (1 + Math.abs(expected));
      String text = ExprPrinter.printExpression(expressions.get(k));
      assertEquals(expected, compiledValues[k], tolerance, text);
      assertEquals(expected, evaluateAt(parseText(text), 0.3, 0.8), tolerance, text);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"x - (y - x)", "-(x*y)", "(-2)^x", "x^y^2", "(x^y)^2", "x/(y*2)", "max(x, -y)"})
  void printsOnlyNecessaryParentheses(String text) {
    assertEquals(text, ExprPrinter.printExpression(parseText(text)));
  }

  @Test
  void rejectsPrintingOfExponentiallyLongExpression() {
    Expr expr = ExprFactory.createVariable("x");
    for (int level = 0; level < 60; level++) {
      expr = ExprFactory.add(expr, expr);
    }
    Expr root = expr;
    var error = assertThrows(BadInputException.class, () -> ExprPrinter.printExpression(root));
    assertEquals(ExpressionError.TOO_LONG_TO_PRINT, error.getCode());
  }

  @Test
  void parsesOrRejectsRandomTokensAtValidOffset() {
    var random = new SplittableRandom(3);
    String[] tokens =
        "x|y|1|0|.|e|1e|(|)|+|-|*|/|^|**|,| |sin|max|pi|\u00e9|\ud83d\ude00|\"|\0".split("\\|", -1);
    int parsedCount = 0;
    for (int trial = 0; trial < 50_000; trial++) {
      var text = new StringBuilder();
      random.ints(random.nextInt(9), 0, tokens.length).forEach(k -> text.append(tokens[k]));
      try {
        parseText(text.toString());
        parsedCount++;
      } catch (ExpressionException error) {
        assertTrue(error.getOffset() >= 0 && error.getOffset() <= text.length(), text.toString());
      }
    }
    assertTrue(parsedCount > 500);
  }

  @ParameterizedTest
  @ValueSource(strings = {"(", "-", "x^", "x*"})
  void rejectsNestingBeforeStackOverflow(String prefix) {
    assertEquals(
        ExpressionError.TOO_DEEP, parseExpectingError(prefix.repeat(30_000) + "x").getCode());
  }

  @Test
  void parsesLongSumUpToLengthLimit() {
    assertEquals(20_001, evaluateAt(parseText("x+".repeat(20_000) + "x"), 1, 0));
    assertEquals(
        ExpressionError.TOO_LONG, parseExpectingError("x+".repeat(50_000) + "x").getCode());
  }

  private static Expr parseText(String text) {
    return ExprParser.parseExpression(text, NAMES);
  }

  private static ExpressionException parseExpectingError(String text) {
    return assertThrows(ExpressionException.class, () -> parseText(text));
  }

  private static double evaluateAt(Expr expr, double x, double y) {
    return Substitution.ofValues(NAMES, new double[] {x, y}).evaluate(expr);
  }
}
