package org.ctrlbench.export;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.DoubleStream;
import org.ctrlbench.envs.expr.BinaryOp;
import org.ctrlbench.envs.expr.CompiledFunction;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.ExprPrinter;
import org.ctrlbench.envs.expr.UnaryOp;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.export.SourceExporter.TargetLanguage;
import org.ctrlbench.export.emit.CEmitter;
import org.ctrlbench.export.emit.CodeEmitter;
import org.ctrlbench.export.emit.MatlabEmitter;
import org.ctrlbench.export.emit.PythonEmitter;
import org.ctrlbench.export.ir.CodeFunction;
import org.ctrlbench.export.ir.Program;
import org.ctrlbench.export.ir.Program.ExpectedOutput;
import org.ctrlbench.export.ir.Program.SelfTestCase;
import org.ctrlbench.models.program.ArrayVariable;
import org.ctrlbench.models.program.Statement.Assignment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.opentest4j.AssertionFailedError;

/// Exported code at zeros, infinities, NaN, the edges of domains and singular points.
class SpecialValuesTest {
  private static final double[] SPECIAL_VALUES =
      DoubleStream.of(0, 0.5, 1, Math.nextUp(1.0), 2, 3, 1e300, Double.POSITIVE_INFINITY)
          .flatMap(value -> DoubleStream.of(value, -value))
          .toArray();

  private static final ArrayVariable X = ArrayVariable.ofVector("x", 2);

  @TempDir Path directory;

  @ParameterizedTest
  @EnumSource(TargetLanguage.class)
  void computesJavaValueOfEveryOperation(TargetLanguage language) throws Exception {
    List<Expr> operations = listOperations();
    var function = CompiledFunction.compile(operations, List.of(X.listSymbols()));
    double[] arguments =
        DoubleStream.concat(Arrays.stream(SPECIAL_VALUES), DoubleStream.of(Double.NaN)).toArray();
    var rows = new ArrayList<double[]>();
    for (double a : arguments) {
      Arrays.stream(arguments).forEach(b -> rows.add(new double[] {a, b}));
    }
    double[] actual = runOperations(language, operations, new double[] {1, 1}, rows);
    assertEquals(rows.size() * operations.size(), actual.length);
    var mismatches = new ArrayList<String>();
    double[] expected = new double[operations.size()];
    for (int i = 0; i < rows.size(); i++) {
      function.evaluate(rows.get(i), CompiledFunction.UNUSED, CompiledFunction.UNUSED, expected);
      for (int k = 0; k < expected.length; k++) {
        double value = actual[i * expected.length + k];
        // Double.compare equates NaNs, and distinguishes the two zeros.
        if (Double.compare(expected[k], value) != 0
            && !(Math.abs(value / expected[k] - 1) < 1e-14)) {
          mismatches.add(
              "%s at %s: expected %s, actual %s"
                  .formatted(
                      ExprPrinter.printPrefix(operations.get(k)),
                      Arrays.toString(rows.get(i)),
                      expected[k],
                      value));
        }
      }
    }
    assertEquals(List.of(), mismatches);
  }

  @ParameterizedTest
  @EnumSource(TargetLanguage.class)
  @EnabledIfSystemProperty(named = "long", matches = "true")
  void failsSelfCheckOnNan(TargetLanguage language) {
    List<Expr> root = List.of(ExprFactory.apply(UnaryOp.SQRT, X.listElements().getFirst()));
    double[] x = {-1, 0};
    AssertionFailedError error =
        assertThrows(
            AssertionFailedError.class, () -> runOperations(language, root, x, List.of(x)));
    assertEquals(1.0, error.getActual().getValue());
  }

  @ParameterizedTest
  @EnumSource(TargetLanguage.class)
  void computesLimitAtRemovableSingularity(TargetLanguage language) throws Exception {
    Task task = ExportTestModels.loadTask("removable-singularity");
    String statements =
        switch (language) {
          case C -> "control_f(a, u); print_values(u, 2);";
          case PYTHON -> "print_values(m.f(a))";
          case MATLAB -> "print_values(m.f(a));";
        };
    double[] actual =
        new Toolchain(language, directory)
            .runStatements(
                SourceExporter.exportTask(task, Map.of(), language, Toolchain.FILE_STEM),
                statements,
                List.of(new double[] {0, 0}, new double[] {0.7, 0}, new double[] {0, 0.3}));
    assertArrayEquals(new double[] {0, 0, 0, 0, 2 * Math.sin(0.3), 0}, actual, 1e-15);
  }

  @Test
  void keepsNanOfTermWhoseParameterIsZero() throws Exception {
    Task task =
        Tasks.parseTask(
            "zero",
            """
            parameters.k = 0
            states.x.range = 0.5
            inputs.u.unit = "N"
            dynamics.x = "k * log(1 + x) - x + u"
            cost = { Q = [1], R = [1] }
            """);
    double[] expected = new double[2];
    task.createPlant(Map.of()).computeAffineTerms(new double[] {-2}, expected);
    double[] actual =
        new Toolchain(TargetLanguage.C, directory)
            .runStatements(
                SourceExporter.exportTask(task, Map.of(), TargetLanguage.C, Toolchain.FILE_STEM),
                "control_f(a, u); control_g(a, u + 1); print_values(u, 2);",
                List.of(new double[] {-2}));
    assertArrayEquals(new double[] {Double.NaN, 1}, expected);
    assertArrayEquals(expected, actual);
  }

  @Test
  void checksItselfAtTrim() {
    Task task = ExportTestModels.loadTask("removable-singularity");
    List<SelfTestCase> testCases =
        new TaskProgramBuilder(task, Map.of()).buildProgram().selfTestCases();
    assertArrayEquals(task.frame().getTrim().x(), testCases.getFirst().arguments().getFirst());
    assertTrue(testCases.stream().allMatch(SelfTestCase::hasFiniteOutputs));
  }

  /// Returns every operation, and powers with the constant exponents that libraries special-case.
  private static List<Expr> listOperations() {
    Expr a = X.listElements().getFirst();
    Expr b = X.listElements().getLast();
    var operations = new ArrayList<Expr>();
    Arrays.stream(UnaryOp.values()).forEach(op -> operations.add(ExprFactory.apply(op, a)));
    Arrays.stream(BinaryOp.values()).forEach(op -> operations.add(ExprFactory.apply(op, a, b)));
    for (double exponent : new double[] {0.5, -0.5, 1.0 / 3, -3, 101}) {
      operations.add(ExprFactory.apply(BinaryOp.POWER, a, ExprFactory.createConstant(exponent)));
    }
    // Both operands are Python floats here unless the helpers convert their results.
    operations.add(
        ExprFactory.divide(ExprFactory.ONE, ExprFactory.apply(BinaryOp.MAX, a, ExprFactory.ZERO)));
    return operations;
  }

  /// Exports `operations` with one self-test case at `testPoint`, and evaluates them at `rows`.
  private double[] runOperations(
      TargetLanguage language, List<Expr> operations, double[] testPoint, List<double[]> rows)
      throws Exception {
    var u = ArrayVariable.ofVector("u", operations.size());
    var function =
        new CodeFunction(
            "control", "", List.of(X), List.of(new Assignment("", u, operations)), List.of(u));
    double[] values = new double[operations.size()];
    CompiledFunction.compile(operations, List.of(X.listSymbols()))
        .evaluate(testPoint, CompiledFunction.UNUSED, CompiledFunction.UNUSED, values);
    var testCase =
        new SelfTestCase(
            function, List.of(testPoint), List.of(ExpectedOutput.of(1e-12, 1, values)));
    var program =
        new Program(List.of(), List.of(), List.of(function), Optional.empty(), List.of(testCase));
    CodeEmitter emitter =
        switch (language) {
          case C -> new CEmitter("control");
          case PYTHON -> new PythonEmitter("control");
          case MATLAB -> new MatlabEmitter(Toolchain.FILE_STEM, "control");
        };
    String statements =
        switch (language) {
          case C -> "control(a, u); print_values(u, %d);".formatted(operations.size());
          case PYTHON -> "print_values(m.control(a))";
          case MATLAB -> "u = exported(a); assert(isreal(u)); print_values(u);";
        };
    return new Toolchain(language, directory)
        .runStatements(emitter.emitFile(program), statements, rows);
  }
}
