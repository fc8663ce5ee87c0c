package org.ctrlbench.export.emit;

import static org.ctrlbench.models.program.ArrayVariable.joinNames;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.export.ir.CodeFunction;
import org.ctrlbench.export.ir.Program;
import org.ctrlbench.export.ir.Program.Constant;
import org.ctrlbench.export.ir.Program.ExpectedOutput;
import org.ctrlbench.export.ir.Program.SelfTestCase;
import org.ctrlbench.models.program.ArrayVariable;
import org.ctrlbench.models.program.Statement.NetworkPass;

/// Emits one function file for MATLAB and GNU Octave. Only a file's main function is visible to
/// callers, so for a controller it dispatches on the number of arguments, and for a task it returns
/// a struct of function handles and constants.
public final class MatlabEmitter extends CodeEmitter {
  /// Keeps the names of local functions distinct from the file name.
  private static final String LOCAL_SUFFIX = "_local";

  private static final String SELF_TEST_NAME = "self_check" + LOCAL_SUFFIX;
  private static final Pattern IDENTIFIER = Pattern.compile("[A-Za-z][A-Za-z0-9_]{0,62}");

  private static final String TOLERANCE_FUNCTION =
      """

      function result = exceeds_tolerance(actual, expected, tolerance)
        result = ~all(abs(reshape(actual.', 1, []) - expected) <= tolerance);
      end
      """;

  private final String mainName;

  /// Creates an emitter for the file `mainName.m`, whose local control function is named after
  /// `namePrefix`.
  ///
  /// @throws BadInputException if `mainName` is not a valid function name
  public MatlabEmitter(String mainName, String namePrefix) {
    super(
        new Syntax("%", "Inf", "NaN", ";"),
        namePrefix,
        name ->
            ReservedNames.isReservedInMatlab(name) || SELF_TEST_NAME.equals(name + LOCAL_SUFFIX));
    if (!IDENTIFIER.matcher(mainName).matches() || ReservedNames.isReservedInMatlab(mainName)) {
      throw new BadInputException(EmitError.INVALID_MATLAB_NAME, mainName);
    }
    this.mainName = mainName;
  }

  @Override
  public String emitFile(Program program) {
    String definitions =
        program.functions().stream().map(this::emitDefinition).collect(Collectors.joining());
    String localFunctions =
        definitions
            + HelperFunction.emitCalledHelpers(definitions, MatlabHelpers.DEFINITIONS)
            + emitSelfTest(program.selfTestCases())
            + TOLERANCE_FUNCTION
            + program
                .network()
                .map(network -> NetworkTemplates.emitMatlab(network, this))
                .orElse("");
    if (Pattern.compile("\\b" + mainName + "\\(").matcher(localFunctions).find()) {
      throw new BadInputException(EmitError.MATLAB_NAME_COLLISION, mainName);
    }
    String mainFunction =
        program.constants().isEmpty() ? emitDispatcher(program) : emitStructConstructor(program);
    return mainFunction + localFunctions;
  }

  private String emitDispatcher(Program program) {
    var helpLines = new ArrayList<>(program.headerLines());
    helpLines.add("");
    var cases = new StringBuilder();
    for (CodeFunction function : program.functions()) {
      helpLines.add(emitCall(function, mainName, joinNames(function.parameters())));
      helpLines.add("  " + function.comment());
      String outputs =
          IntStream.rangeClosed(1, function.results().size())
              .mapToObj("varargout{%s}"::formatted)
              .collect(Collectors.joining(", "));
      cases.append(
          "    case %s\n      [%s] = %s(varargin{:});\n"
              .formatted(function.parameters().size(), outputs, toLocalName(function)));
    }
    helpLines.add("failures = " + mainName + "()");
    helpLines.add("  " + SELF_TEST_COMMENT);
    return """
    function varargout = %1$s(varargin)
    %2$s  switch nargin
        case 0
          varargout{1} = %3$s();
    %4$s    otherwise
          error('Wrong number of arguments. See: help %1$s');
      end
    end
    """
        .formatted(mainName, emitComments(helpLines), SELF_TEST_NAME, cases);
  }

  private String emitStructConstructor(Program program) {
    var fields = new StringBuilder();
    for (CodeFunction function : program.functions()) {
      String usage = "task.%s(%s)".formatted(function.name(), joinNames(function.parameters()));
      fields.append(
          emitField(
              usage + ": " + function.comment(), function.name(), "@" + toLocalName(function)));
    }
    fields.append(emitField(SELF_TEST_COMMENT, "self_check", "@" + SELF_TEST_NAME));
    for (Constant constant : program.constants()) {
      String rowSeparator = constant.variable().isMatrix() ? "\n  " : "; ";
      String literal =
          constant.listRows().stream()
              .map(this::emitNumbers)
              .collect(Collectors.joining(rowSeparator, "[", "]"));
      fields.append(emitField(constant.comment(), constant.variable().name(), literal));
    }
    return "function task = %s()\n%s\n%send\n"
        .formatted(mainName, emitComments(program.headerLines()), fields.toString().indent(2));
  }

  private String emitField(String comment, String name, String value) {
    return emitComment(comment) + emitAssignment("task." + name, value) + "\n";
  }

  private String toLocalName(CodeFunction function) {
    return getFunctionName(function) + LOCAL_SUFFIX;
  }

  /// Returns `results = name(arguments)`, which is also the syntax of a signature.
  private static String emitCall(CodeFunction function, String name, String arguments) {
    String results = joinNames(function.results());
    return "%s = %s(%s)"
        .formatted(function.results().size() == 1 ? results : "[" + results + "]", name, arguments);
  }

  private String emitDefinition(CodeFunction function) {
    String signature = emitCall(function, toLocalName(function), joinNames(function.parameters()));
    var code = new StringBuilder("\nfunction " + signature + "\n");
    for (ArrayVariable parameter : function.parameters()) {
      if (!parameter.isScalar() && parameter.getElementCount() > 0) {
        code.append(
            "  %1$s = reshape(double(%1$s), %2$s, 1);\n"
                .formatted(parameter.name(), parameter.getElementCount()));
      }
    }
    return code + StatementEmitter.emitBody(function, this, 2) + "end\n";
  }

  private String emitSelfTest(List<SelfTestCase> testCases) {
    var code =
        new StringBuilder("\nfunction failures = " + SELF_TEST_NAME + "()\n  failures = 0;\n");
    for (SelfTestCase testCase : testCases) {
      CodeFunction function = testCase.function();
      String arguments = emitArguments(testCase, elements -> "[" + elements + "]");
      code.append("  " + emitCall(function, toLocalName(function), arguments) + ";\n");
      for (int k = 0; k < function.results().size(); k++) {
        ExpectedOutput expected = testCase.expectedOutputs().get(k);
        code.append(
            "  failures = failures + exceeds_tolerance(%s, [%s], %s);\n"
                .formatted(
                    function.results().get(k).name(),
                    emitNumbers(expected.values()),
                    emitNumber(expected.computeTolerance(0))));
      }
    }
    return code + "end\n";
  }

  @Override
  String emitElement(ArrayVariable array, int index) {
    return array.name() + "(" + array.formatSubscripts(index, 1) + ")";
  }

  @Override
  String emitElement(ArrayVariable vector, String indexTerms, int offset) {
    return vector.name() + "(" + formatIndex(indexTerms, offset + 1) + ")";
  }

  @Override
  List<String> emitBranch(String condition, List<String> body) {
    return encloseLines("if " + condition, body, "  ", "end");
  }

  @Override
  List<String> emitLoop(String indexName, int count, List<String> body) {
    return encloseLines("for %s = 0:%s".formatted(indexName, count - 1), body, "  ", "end");
  }

  @Override
  String mapFunctionName(String name) {
    return MatlabHelpers.NAME_BY_FUNCTION.getOrDefault(name, name);
  }

  @Override
  String emitDeclaration(ArrayVariable variable, boolean isResult) {
    if (variable.isScalar()) {
      return "";
    }
    return emitAssignment(
        variable.name(),
        "zeros(%s, %s)".formatted(variable.shape().getFirst(), variable.getColumnCount()));
  }

  @Override
  List<String> emitNetworkPass(NetworkPass pass) {
    return List.of(
        emitAssignment(
            pass.target().name(), "compute_network_gradient(" + pass.features().name() + ")"));
  }
}
