package org.ctrlbench.export.emit;

import java.util.List;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.export.ir.CodeFunction;
import org.ctrlbench.export.ir.Program;
import org.ctrlbench.export.ir.Program.Constant;
import org.ctrlbench.export.ir.Program.ExpectedOutput;
import org.ctrlbench.export.ir.Program.SelfTestCase;
import org.ctrlbench.models.program.ArrayVariable;
import org.ctrlbench.models.program.Statement.NetworkPass;

/// Emits C99 that needs only `math.h`, does not allocate, and has no global state. Every name at
/// file scope starts with the name prefix, so that two files can also share a translation unit.
public final class CEmitter extends CodeEmitter {
  /// The relative error that the self-check allows single-precision code.
  private static final double SINGLE_PRECISION_TOLERANCE = 1e-3;

  /// The functions of `math.h` that the templates call. Each has a variant with the suffix `f`.
  private static final Pattern TEMPLATE_FUNCTION =
      Pattern.compile("\\b(fabs|fmax|pow|tanh|exp|log1p)\\(");

  // fmin and fmax would turn a failed sensor's NaN into an input at its limit, and so would pow for
  // a base of 1.
  private static final List<HelperFunction> HELPERS =
      List.of(
          defineHelper("sign", "double a", "a > 0 ? 1 : a < 0 ? -1 : a"),
          defineHelper(
              "min", "double a, double b", "a < b || isnan(a) || (a == b && signbit(a)) ? a : b"),
          defineHelper(
              "max", "double a, double b", "a > b || isnan(a) || (a == b && signbit(b)) ? a : b"),
          defineHelper(
              "pow", "double a, double b", "fabs(a) == 1 && !isfinite(b) ? NAN : pow(a, b)"));

  private final boolean isSinglePrecision;

  /// The type of every real number.
  final String realType;

  /// Creates an emitter of double-precision code whose names start with `namePrefix`.
  public CEmitter(String namePrefix) {
    this(namePrefix, false);
  }

  /// Creates the same, with `float` for every value, literal and function if `isSinglePrecision`.
  public CEmitter(String namePrefix, boolean isSinglePrecision) {
    super(
        new Syntax("//", isSinglePrecision ? "HUGE_VALF" : "HUGE_VAL", "NAN", ";"),
        namePrefix,
        ReservedNames::isReservedInC);
    this.isSinglePrecision = isSinglePrecision;
    this.realType = isSinglePrecision ? "float" : "double";
  }

  /// The definition has `%s` for the name prefix.
  private static HelperFunction defineHelper(String name, String parameters, String value) {
    return new HelperFunction(
        name, "static double %%s_%s(%s) { return %s; }\n".formatted(name, parameters, value));
  }

  private List<HelperFunction> listHelpers() {
    return HELPERS.stream()
        .map(helper ->
            new HelperFunction(
                addPrefix(helper.name()),
                convertTemplate(helper.definition()).formatted(namePrefix)))
        .toList();
  }

  /// Converts `template`, which is double-precision code without fractional literals, to this
  /// emitter's precision.
  String convertTemplate(String template) {
    return isSinglePrecision
        ? TEMPLATE_FUNCTION.matcher(template.replace("double", "float")).replaceAll("$1f(")
        : template;
  }

  private String addPrefix(String name) {
    return namePrefix + "_" + name;
  }

  private String emitToleranceFunction() {
    return convertTemplate(
            """

            static int %s_exceeds_tolerance(const double *actual, const double *expected, int count, double tolerance) {
              for (int i = 0; i < count; i++) {
                if (!(fabs(actual[i] - expected[i]) <= tolerance)) return 1;
              }
              return 0;
            }
            """)
        .formatted(namePrefix);
  }

  private String emitSelfTestSignature() {
    return "int " + addPrefix("self_check") + "(void)";
  }

  private String emitConstant(Constant constant) {
    ArrayVariable variable = constant.variable();
    String numbers = emitNumbers(constant.values());
    String definition =
        variable.isScalar()
            ? " = " + numbers
            : variable.isMatrix()
                ? constant.listRows().stream()
                    .map(row -> "  {" + emitNumbers(row) + "},\n")
                    .collect(
                        Collectors.joining(
                            "",
                            "[%s][%s] = {\n"
                                .formatted(variable.shape().getFirst(), variable.getColumnCount()),
                            "}"))
                : "[%s] = {%s}".formatted(variable.getElementCount(), numbers);
    return emitComment(constant.comment())
        + "const %s %s%s;\n\n".formatted(realType, addPrefix(variable.name()), definition);
  }

  @Override
  public String emitFile(Program program) {
    var prototypes = new StringBuilder();
    var definitions = new StringBuilder();
    program.constants().forEach(constant -> prototypes.append(emitConstant(constant)));
    program
        .findMemory()
        .ifPresent(memory ->
            prototypes
                .append(emitComment("The number of elements of memory and of next."))
                .append(
                    "enum { %s = %s };\n\n"
                        .formatted(addPrefix("memory_size"), memory.getElementCount())));
    for (CodeFunction function : program.functions()) {
      prototypes.append(emitComment(function.comment())).append(emitSignature(function) + ";\n\n");
      definitions.append(emitDefinition(function));
    }
    prototypes.append(emitComment(SELF_TEST_COMMENT)).append(emitSelfTestSignature() + ";\n");
    if (program.network().isPresent()) {
      prototypes.append("\n" + NetworkTemplates.emitCSignature(this) + ";\n");
    }
    return emitComments(program.headerLines())
        + "\n#include <math.h>\n\n"
        + prototypes
        + HelperFunction.emitCalledHelpers(definitions.toString(), listHelpers())
        + definitions
        + emitToleranceFunction()
        + emitSelfTest(program.selfTestCases())
        + program.network().map(network -> NetworkTemplates.emitC(network, this)).orElse("");
  }

  private String qualifyName(CodeFunction function) {
    return function.name().equals(DEFAULT_PREFIX) ? namePrefix : addPrefix(function.name());
  }

  private String emitSignature(CodeFunction function) {
    var signature = new StringJoiner(", ", "void " + qualifyName(function) + "(", ")");
    for (ArrayVariable parameter : function.parameters()) {
      signature.add(
          (parameter.isScalar() ? realType + " " : "const " + realType + " *") + parameter.name());
    }
    function.results().forEach(result -> signature.add(realType + " *" + result.name()));
    return signature.toString();
  }

  private String emitDefinition(CodeFunction function) {
    var code = new StringBuilder("\n" + emitSignature(function) + " {\n");
    for (ArrayVariable parameter : function.parameters()) {
      if (!function.readsVariable(parameter)) {
        code.append("  (void)" + parameter.name() + ";\n");
      }
    }
    return code + StatementEmitter.emitBody(function, this, 2) + "}\n";
  }

  private String emitSelfTest(List<SelfTestCase> testCases) {
    var code = new StringBuilder("\n" + emitSelfTestSignature() + " {\n  int failures = 0;\n");
    testCases.stream()
        .flatMap(testCase -> testCase.function().results().stream())
        .distinct()
        .forEach(result -> code.append("  " + emitDeclaration(result, false) + "\n"));
    for (SelfTestCase testCase : testCases) {
      List<ArrayVariable> results = testCase.function().results();
      code.append(
          "  %s(%s, %s);\n"
              .formatted(
                  qualifyName(testCase.function()),
                  emitArguments(testCase, this::toArrayLiteral),
                  ArrayVariable.joinNames(results)));
      for (int k = 0; k < results.size(); k++) {
        ExpectedOutput expected = testCase.expectedOutputs().get(k);
        code.append(
            "  failures += %s(%s, %s, %s, %s);\n"
                .formatted(
                    addPrefix("exceeds_tolerance"),
                    results.get(k).name(),
                    toArrayLiteral(emitNumbers(expected.values())),
                    expected.values().length,
                    emitNumber(
                        expected.computeTolerance(
                            isSinglePrecision ? SINGLE_PRECISION_TOLERANCE : 0))));
      }
    }
    return code + "  return failures;\n}\n";
  }

  /// C has no empty array, so a null pointer stands for one.
  private String toArrayLiteral(String elements) {
    return elements.isEmpty() ? "0" : "(const " + realType + "[]){" + elements + "}";
  }

  @Override
  String emitFiniteNumber(double value) {
    if (!isSinglePrecision) {
      return super.emitFiniteNumber(value);
    }
    if (Float.isInfinite((float) value)) {
      throw new BadInputException(EmitError.SINGLE_PRECISION_OVERFLOW, value);
    }
    return Float.toString((float) value).replace('E', 'e') + "f";
  }

  @Override
  String emitElement(ArrayVariable vector, String indexTerms, int offset) {
    return vector.name() + "[" + formatIndex(indexTerms, offset) + "]";
  }

  @Override
  List<String> emitBranch(String condition, List<String> body) {
    return encloseLines("if (" + condition + ") {", body, "  ", "}");
  }

  @Override
  List<String> emitLoop(String indexName, int count, List<String> body) {
    String header = "for (int %1$s = 0; %1$s < %2$s; %1$s++) ".formatted(indexName, count);
    return body.size() == 1
        ? List.of(header + body.getFirst())
        : encloseLines(header + "{", body, "  ", "}");
  }

  @Override
  String emitElement(ArrayVariable array, int index) {
    return array.name() + "[" + index + "]";
  }

  @Override
  String mapFunctionName(String name) {
    String suffix = isSinglePrecision ? "f" : "";
    return switch (name) {
      case "abs" -> "fabs" + suffix;
      case "sign", "min", "max", "pow" -> addPrefix(name);
      default -> name + suffix;
    };
  }

  @Override
  String emitDeclaration(ArrayVariable variable, boolean isResult) {
    return isResult
        ? ""
        : realType + " " + variable.name() + "[" + variable.getElementCount() + "];";
  }

  @Override
  String emitScalarResult(String name) {
    return "*" + name;
  }

  @Override
  String emitTemporary(String name, String value) {
    return "const " + realType + " " + emitAssignment(name, value);
  }

  @Override
  List<String> emitNetworkPass(NetworkPass pass) {
    return List.of(
        "%s_compute_network_gradient(%s, %s);"
            .formatted(namePrefix, pass.features().name(), pass.target().name()));
  }
}
