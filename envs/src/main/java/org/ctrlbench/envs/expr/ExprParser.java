package org.ctrlbench.envs.expr;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.ctrlbench.envs.CommonError;
import org.ctrlbench.envs.ErrorCode;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.envs.NameSuggester;
import org.ctrlbench.envs.expr.FunctionRegistry.FunctionDefinition;

/// A recursive-descent parser for the grammar
///
/// ```
/// sum     = product { ("+" | "-") product }
/// product = unary { ("*" | "/") unary }
/// unary   = ("+" | "-") unary | atom [ ("^" | "**") unary ]
/// atom    = number | name | name "(" sum { "," sum } ")" | "(" sum ")"
/// ```
public final class ExprParser {
  static final int MAX_LENGTH = 100_000;

  /// Bounds the recursion depth of visitors on an expression and its derivatives.
  public static final int MAX_DEPTH = 200;

  private static final Pattern IDENTIFIER = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_]*+");
  private static final Pattern NUMBER =
      Pattern.compile("(?:\\d++\\.?+\\d*+|\\.\\d++)(?:[eE][+-]?\\d++)?");

  private final String text;
  private final Collection<String> variableNames;
  private int position;
  private int depth;

  private ExprParser(String text, Collection<String> variableNames) {
    // Text pasted from a paper has typographic minus signs and no-break spaces.
    this.text = text.replace('\u2212', '-').replace('\u00a0', ' ');
    this.variableNames = variableNames;
  }

  /// Parses `text`, which may use `variableNames` and the constant `pi`.
  ///
  /// @throws ExpressionException at the first error
  public static Expr parseExpression(String text, Collection<String> variableNames) {
    var parser = new ExprParser(text, variableNames);
    if (text.length() > MAX_LENGTH) {
      throw parser.createError(0, ExpressionError.TOO_LONG, MAX_LENGTH);
    }
    Expr expr = parser.parseSum();
    if (parser.skipToNextToken()) {
      throw parser.createSyntaxError("an operator");
    }
    parser.requireDepthWithinLimit(ExprAnalysis.computeDepth(expr));
    return expr;
  }

  /// Returns whether `text` is a valid variable name.
  public static boolean isIdentifier(String text) {
    return IDENTIFIER.matcher(text).matches();
  }

  private Expr parseSum() {
    var terms = new ArrayList<>(List.of(parseProduct()));
    while (true) {
      if (acceptToken("+")) {
        terms.add(parseProduct());
      } else if (acceptToken("-")) {
        terms.add(ExprFactory.negate(parseProduct()));
      } else {
        return ExprFactory.sum(terms);
      }
    }
  }

  private Expr parseProduct() {
    int initialDepth = depth;
    Expr product = parseUnary();
    while (true) {
      int operatorOffset = position;
      boolean isMultiplication = acceptToken("*");
      if (!isMultiplication && !acceptToken("/")) {
        depth = initialDepth;
        return product;
      }
      // A product is left-associative, so each factor adds a level.
      depth++;
      Expr factor = parseUnary();
      if (!isMultiplication && ExprFactory.isConstant(factor, 0)) {
        throw createError(operatorOffset, ExpressionError.DIVISION_BY_ZERO);
      }
      BinaryOp op = isMultiplication ? BinaryOp.MULTIPLY : BinaryOp.DIVIDE;
      product = requireFinite(ExprFactory.apply(op, product, factor), operatorOffset);
    }
  }

  private Expr parseUnary() {
    requireDepthWithinLimit(++depth);
    int startOffset = position;
    Expr expr;
    if (acceptToken("-")) {
      expr = ExprFactory.negate(parseUnary());
    } else if (acceptToken("+")) {
      expr = parseUnary();
    } else {
      expr = parseAtom();
      if (acceptToken("^") || acceptToken("**")) {
        expr = ExprFactory.apply(BinaryOp.POWER, expr, parseUnary());
      }
    }
    depth--;
    return requireFinite(expr, startOffset);
  }

  private Expr parseAtom() {
    if (acceptToken("(")) {
      Expr inner = parseSum();
      expectClosingParenthesis();
      return inner;
    }
    int startOffset = position;
    if (acceptPattern(NUMBER)) {
      return ExprFactory.createConstant(Double.parseDouble(text.substring(startOffset, position)));
    }
    if (!acceptPattern(IDENTIFIER)) {
      throw createSyntaxError("a number, a name or '('");
    }
    String name = text.substring(startOffset, position);
    if (acceptToken("(")) {
      return parseCall(name, startOffset);
    }
    if (variableNames.contains(name)) {
      return ExprFactory.createVariable(name);
    }
    if (name.equals("pi")) {
      return ExprFactory.createConstant(Math.PI);
    }
    if (FunctionRegistry.BY_NAME.containsKey(name)) {
      throw createError(startOffset, ExpressionError.MISSING_ARGUMENTS, name);
    }
    throw createUnknownNameError(startOffset, "name", name, variableNames);
  }

  private Expr parseCall(String name, int startOffset) {
    FunctionDefinition function = FunctionRegistry.BY_NAME.get(name);
    if (function == null) {
      throw variableNames.contains(name)
          ? createError(startOffset, ExpressionError.NOT_A_FUNCTION, name)
          : createUnknownNameError(
              startOffset, "function", name, FunctionRegistry.BY_NAME.keySet());
    }
    var arguments = new ArrayList<Expr>();
    do {
      arguments.add(parseSum());
    } while (acceptToken(","));
    expectClosingParenthesis();
    if (arguments.size() != function.arity()) {
      throw createError(
          startOffset,
          ExpressionError.WRONG_ARGUMENT_COUNT,
          name,
          function.arity(),
          arguments.size());
    }
    return function.factory().apply(arguments);
  }

  private void expectClosingParenthesis() {
    if (!acceptToken(")")) {
      throw createSyntaxError("an operator or ')'");
    }
  }

  private Expr requireFinite(Expr expr, int offset) {
    if (expr instanceof Expr.Constant(double value) && !Double.isFinite(value)) {
      throw createError(offset, ExpressionError.CONSTANT_NOT_FINITE, value);
    }
    return expr;
  }

  private void requireDepthWithinLimit(int actualDepth) {
    if (actualDepth > MAX_DEPTH) {
      throw createError(position, ExpressionError.TOO_DEEP, MAX_DEPTH);
    }
  }

  /// Skips whitespace, and returns whether any text remains.
  private boolean skipToNextToken() {
    while (position < text.length() && Character.isWhitespace(text.charAt(position))) {
      position++;
    }
    return position < text.length();
  }

  private boolean acceptToken(String token) {
    boolean matches = skipToNextToken() && text.startsWith(token, position);
    position += matches ? token.length() : 0;
    return matches;
  }

  private boolean acceptPattern(Pattern pattern) {
    Matcher matcher = pattern.matcher(text).region(position, text.length());
    boolean matches = matcher.lookingAt();
    position = matches ? matcher.end() : position;
    return matches;
  }

  private ExpressionException createSyntaxError(String expected) {
    if (!skipToNextToken()) {
      return createError(position, ExpressionError.UNEXPECTED_END, expected);
    }
    int codePoint = text.codePointAt(position);
    String actual = Character.toString(codePoint);
    if (Character.isLetterOrDigit(codePoint) || codePoint == '(') {
      return createError(position, ExpressionError.MISSING_OPERATOR, expected, actual);
    }
    return codePoint == ','
        ? createError(position, ExpressionError.UNEXPECTED_COMMA, expected)
        : createError(position, ExpressionError.UNEXPECTED_CHARACTER, expected, actual);
  }

  private ExpressionException createUnknownNameError(
      int offset, String kind, String name, Collection<String> knownNames) {
    return createError(
        offset, CommonError.UNKNOWN_NAME, kind, name, NameSuggester.formatHint(name, knownNames));
  }

  private ExpressionException createError(int offset, ErrorCode code, Object... values) {
    return new ExpressionException(text, offset, ErrorDetail.of(code, values));
  }
}
