package org.ctrlbench.export.emit;

import static org.ctrlbench.models.program.ArrayVariable.joinNames;

import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import org.ctrlbench.export.ir.CodeFunction;
import org.ctrlbench.export.ir.Program;
import org.ctrlbench.export.ir.Program.Constant;
import org.ctrlbench.export.ir.Program.ExpectedOutput;
import org.ctrlbench.export.ir.Program.SelfTestCase;
import org.ctrlbench.models.program.ArrayVariable;
import org.ctrlbench.models.program.Statement.NetworkPass;

/// Emits a Python module that needs only NumPy.
public final class PythonEmitter extends CodeEmitter {
  private static final String TOLERANCE_FUNCTION =
      """


      def _exceeds_tolerance(actual, expected, tolerance):
          return int(not np.all(np.abs(np.ravel(actual) - expected) <= tolerance))
      """;

  private static final String MAIN_BLOCK =
      """


      if __name__ == "__main__":
          if self_check():
              raise SystemExit("self-check failed")
          print("self-check passed")
      """;

  // NumPy's own functions differ from Java's for a negative zero, and for a base of 1.
  private static final List<HelperFunction> HELPERS =
      List.of(
          defineHelper("_sign", "a", "a if a == 0 else np.sign(a)"),
          defineHelper(
              "_min",
              "a, b",
              "np.float64(a if a < b or np.isnan(a) or (a == b and np.signbit(a)) else b)"),
          defineHelper(
              "_max",
              "a, b",
              "np.float64(a if a > b or np.isnan(a) or (a == b and np.signbit(b)) else b)"),
          defineHelper(
              "_pow",
              "a, b",
              "np.float64(np.nan) if abs(a) == 1 and not np.isfinite(b) else np.float_power(a, b)"));

  /// Creates an emitter whose control function is named `namePrefix`.
  public PythonEmitter(String namePrefix) {
    super(new Syntax("#", "np.inf", "np.nan", ""), namePrefix, ReservedNames::isReservedInPython);
  }

  private static HelperFunction defineHelper(String name, String parameters, String value) {
    return new HelperFunction(
        name, "\ndef %s(%s):\n    return %s\n".formatted(name, parameters, value));
  }

  @Override
  public String emitFile(Program program) {
    var code = new StringBuilder(emitComments(program.headerLines()) + "\nimport numpy as np\n");
    for (Constant constant : program.constants()) {
      String name = constant.variable().name().toUpperCase(Locale.ROOT);
      code.append("\n" + emitComment(constant.comment()))
          .append(emitAssignment(name, emitLiteral(constant)) + "\n");
    }
    String definitions =
        program.functions().stream().map(this::emitDefinition).collect(Collectors.joining());
    return code
        + definitions
        + HelperFunction.emitCalledHelpers(definitions, HELPERS)
        + TOLERANCE_FUNCTION
        + emitSelfTest(program.selfTestCases())
        + program.network().map(network -> NetworkTemplates.emitPython(network, this)).orElse("")
        + MAIN_BLOCK;
  }

  private String emitLiteral(Constant constant) {
    if (constant.variable().isMatrix()) {
      return constant.listRows().stream()
          .map(row -> "    [" + emitNumbers(row) + "],\n")
          .collect(Collectors.joining("", "np.array([\n", "])"));
    }
    String numbers = emitNumbers(constant.values());
    return constant.variable().isScalar() ? numbers : "np.array([" + numbers + "])";
  }

  /// The decorator makes an invalid operation return NaN, whatever the caller's error settings.
  private static String emitFunctionHeader(String name, String parameters, String docstring) {
    return "\n\n@np.errstate(all=\"ignore\")\ndef %s(%s):\n    \"\"\"%s\"\"\"\n"
        .formatted(name, parameters, docstring);
  }

  private String emitDefinition(CodeFunction function) {
    var code =
        new StringBuilder(
            emitFunctionHeader(
                getFunctionName(function), joinNames(function.parameters()), function.comment()));
    for (ArrayVariable parameter : function.parameters()) {
      if (!parameter.isScalar() && parameter.getElementCount() > 0) {
        code.append(
            "    %1$s = np.asarray(%1$s, dtype=float).reshape(%2$s)\n"
                .formatted(parameter.name(), parameter.getElementCount()));
      }
    }
    code.append(StatementEmitter.emitBody(function, this, 4));
    return code + "    return " + joinNames(function.results()) + "\n";
  }

  private String emitSelfTest(List<SelfTestCase> testCases) {
    var code = new StringBuilder(emitFunctionHeader("self_check", "", SELF_TEST_COMMENT));
    code.append("    failures = 0\n");
    for (SelfTestCase testCase : testCases) {
      List<ArrayVariable> results = testCase.function().results();
      String arguments = emitArguments(testCase, elements -> "[" + elements + "]");
      code.append(
          "    %s = %s(%s)\n"
              .formatted(joinNames(results), getFunctionName(testCase.function()), arguments));
      for (int k = 0; k < results.size(); k++) {
        ExpectedOutput expected = testCase.expectedOutputs().get(k);
        code.append(
            "    failures += _exceeds_tolerance(%s, [%s], %s)\n"
                .formatted(
                    results.get(k).name(),
                    emitNumbers(expected.values()),
                    emitNumber(expected.computeTolerance(0))));
      }
    }
    return code + "    return failures\n";
  }

  @Override
  String emitElement(ArrayVariable array, int index) {
    return array.name() + "[" + array.formatSubscripts(index, 0) + "]";
  }

  @Override
  String emitElement(ArrayVariable vector, String indexTerms, int offset) {
    return vector.name() + "[" + formatIndex(indexTerms, offset) + "]";
  }

  @Override
  List<String> emitBranch(String condition, List<String> body) {
    return encloseLines("if " + condition + ":", body, "    ", "");
  }

  @Override
  List<String> emitLoop(String indexName, int count, List<String> body) {
    return encloseLines("for %s in range(%s):".formatted(indexName, count), body, "    ", "");
  }

  @Override
  String mapFunctionName(String name) {
    return switch (name) {
      case "asin", "acos", "atan", "atan2" -> "np.arc" + name.substring(1);
      case "sign", "min", "max", "pow" -> "_" + name;
      default -> "np." + name;
    };
  }

  @Override
  String emitDeclaration(ArrayVariable variable, boolean isResult) {
    if (variable.isScalar()) {
      return "";
    }
    String shape =
        variable.isMatrix()
            ? "(%s, %s)".formatted(variable.shape().getFirst(), variable.getColumnCount())
            : Integer.toString(variable.getElementCount());
    return emitAssignment(variable.name(), "np.empty(" + shape + ")");
  }

  @Override
  List<String> emitNetworkPass(NetworkPass pass) {
    return List.of(
        emitAssignment(
            pass.target().name(), "_compute_network_gradient(" + pass.features().name() + ")"));
  }
}
