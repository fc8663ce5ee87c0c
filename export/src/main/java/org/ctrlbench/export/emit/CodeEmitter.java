package org.ctrlbench.export.emit;

import java.util.Arrays;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.export.ir.CodeFunction;
import org.ctrlbench.export.ir.Program;
import org.ctrlbench.export.ir.Program.SelfTestCase;
import org.ctrlbench.models.program.ArrayVariable;
import org.ctrlbench.models.program.Statement.NetworkPass;

/// The syntax of one target language. A subclass emits the file's structure, and supplies the
/// tokens from which [StatementEmitter] emits function bodies.
public abstract sealed class CodeEmitter permits CEmitter, PythonEmitter, MatlabEmitter {
  static final String SELF_TEST_COMMENT =
      "Returns the number of results that differ from those computed by CtrlBench.";

  /// The name of a controller's main function, which the name prefix replaces.
  public static final String DEFAULT_PREFIX = "control";

  /// With the longest suffix, a name stays within the 63 significant characters of C and MATLAB.
  private static final int MAX_PREFIX_LENGTH = 36;

  private static final Pattern IDENTIFIER = Pattern.compile("[A-Za-z][A-Za-z0-9_]*");

  final String namePrefix;
  private final Syntax syntax;

  record Syntax(
      String commentPrefix,
      String infinityLiteral,
      String nanLiteral,
      String statementTerminator) {}

  /// @throws BadInputException if `namePrefix` is not an identifier, or satisfies `isReserved`
  CodeEmitter(Syntax syntax, String namePrefix, Predicate<String> isReserved) {
    if (!IDENTIFIER.matcher(namePrefix).matches() || namePrefix.length() > MAX_PREFIX_LENGTH) {
      throw new BadInputException(EmitError.INVALID_PREFIX, namePrefix, MAX_PREFIX_LENGTH);
    }
    if (isReserved.test(namePrefix)) {
      throw new BadInputException(EmitError.RESERVED_PREFIX, namePrefix);
    }
    this.syntax = syntax;
    this.namePrefix = namePrefix;
  }

  /// Returns the name of `function`, with the name prefix in place of [#DEFAULT_PREFIX].
  final String getFunctionName(CodeFunction function) {
    return function.name().equals(DEFAULT_PREFIX) ? namePrefix : function.name();
  }

  /// Returns the whole source file.
  public abstract String emitFile(Program program);

  /// Returns arbitrary text as one comment line. Line breaks and control characters become spaces.
  /// C joins the next line to one that ends in a backslash or its trigraph, so both are replaced.
  public final String emitComment(String text) {
    String sanitized =
        text.replaceAll("[\\p{C}\\p{Zl}\\p{Zp}]", " ")
            .replace('\\', '/')
            .replaceAll("\\?(?=\\?)", "? ");
    return (syntax.commentPrefix() + " " + sanitized).stripTrailing() + "\n";
  }

  /// Returns the reference to the element of a vector or matrix at a row-major `index`.
  abstract String emitElement(ArrayVariable array, int index);

  /// Returns the reference to the element of `vector` at the zero-based index `indexTerms` +
  /// `offset`.
  ///
  /// @param indexTerms a sum of multiples of loop indices; empty for none
  abstract String emitElement(ArrayVariable vector, String indexTerms, int offset);

  /// Returns the lines that run `body` with `indexName` from 0 to `count` − 1.
  abstract List<String> emitLoop(String indexName, int count, List<String> body);

  /// Returns the lines that run `body` if `condition` is true.
  abstract List<String> emitBranch(String condition, List<String> body);

  /// Returns this language's name for a function of the expression language.
  abstract String mapFunctionName(String name);

  /// Returns the statement that allocates `variable`, or an empty string if it needs none.
  abstract String emitDeclaration(ArrayVariable variable, boolean isResult);

  abstract List<String> emitNetworkPass(NetworkPass pass);

  /// Returns the reference through which a function assigns its scalar result `name`.
  String emitScalarResult(String name) {
    return name;
  }

  /// Returns the statement that defines a scalar temporary.
  String emitTemporary(String name, String value) {
    return emitAssignment(name, value);
  }

  final String emitAssignment(String target, String value) {
    return target + " = " + value + syntax.statementTerminator();
  }

  static String formatIndex(String indexTerms, int offset) {
    return indexTerms.isEmpty()
        ? Integer.toString(offset)
        : offset == 0 ? indexTerms : indexTerms + " + " + offset;
  }

  /// Returns `firstLine`, the indented `body`, and `lastLine` unless that is empty.
  static List<String> encloseLines(
      String firstLine, List<String> body, String indent, String lastLine) {
    return Stream.of(
            Stream.of(firstLine), body.stream().map(line -> indent + line), Stream.of(lastLine))
        .flatMap(lines -> lines)
        .filter(line -> !line.isEmpty())
        .toList();
  }

  final String emitComments(List<String> lines) {
    return lines.stream().map(this::emitComment).collect(Collectors.joining());
  }

  final String emitNumber(double value) {
    if (Double.isNaN(value)) {
      return syntax.nanLiteral();
    }
    return Double.isFinite(value)
        ? emitFiniteNumber(value)
        : (value < 0 ? "-" : "") + syntax.infinityLiteral();
  }

  String emitFiniteNumber(double value) {
    return Double.toString(value).replace('E', 'e');
  }

  /// Returns `values`, separated by commas.
  final String emitNumbers(double[] values) {
    return Arrays.stream(values).mapToObj(this::emitNumber).collect(Collectors.joining(", "));
  }

  /// Returns the arguments of a self-test call.
  ///
  /// @param toArrayLiteral encloses the comma-separated elements of a vector
  final String emitArguments(SelfTestCase testCase, UnaryOperator<String> toArrayLiteral) {
    List<ArrayVariable> parameters = testCase.function().parameters();
    return IntStream.range(0, parameters.size())
        .mapToObj(k -> {
          String numbers = emitNumbers(testCase.arguments().get(k));
          return parameters.get(k).isScalar() ? numbers : toArrayLiteral.apply(numbers);
        })
        .collect(Collectors.joining(", "));
  }
}
