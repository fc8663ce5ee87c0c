package org.ctrlbench.export.ir;

import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.ctrlbench.envs.NumberFormats;
import org.ctrlbench.models.policy.NeuralCritic;
import org.ctrlbench.models.program.ArrayVariable;

/// The content of one exported file.
///
/// @param headerLines the opening comment, which may contain arbitrary text from the task file
/// @param constants values for the caller's own code; a task has some, and a controller has none
/// @param network the weights for [CodeFunction.NetworkPass]
public record Program(
    List<String> headerLines,
    List<Constant> constants,
    List<CodeFunction> functions,
    Optional<NeuralCritic.Network> network,
    List<SelfTestCase> selfTestCases) {

  /// Returns the memory of a controller in the stepping form.
  public Optional<ArrayVariable> findMemory() {
    return functions.stream()
        .flatMap(function -> function.results().stream())
        .filter(result -> result.name().equals("memory"))
        .findFirst();
  }

  /// A variable with its values in row-major order.
  public record Constant(String comment, ArrayVariable variable, double[] values) {
    /// Returns the rows. A vector is one column.
    public List<double[]> listRows() {
      int columnCount = variable.getColumnCount();
      return IntStream.range(0, values.length / columnCount)
          .mapToObj(i -> Arrays.copyOfRange(values, i * columnCount, (i + 1) * columnCount))
          .toList();
    }
  }

  /// A call of `function`, with the outputs that CtrlBench computed. Arrays are in row-major order.
  public record SelfTestCase(
      CodeFunction function, List<double[]> arguments, List<ExpectedOutput> expectedOutputs) {
    /// Returns whether the case can pass. A self-test counts every NaN as a failure.
    public boolean hasFiniteOutputs() {
      return expectedOutputs.stream()
          .flatMapToDouble(output -> Arrays.stream(output.values()))
          .allMatch(Double::isFinite);
    }
  }

  /// The expected values of one result. Each may differ by `relativeTolerance` times `scale`.
  public record ExpectedOutput(double[] values, double relativeTolerance, double scale) {
    /// Covers rounding differences between compilers and math libraries.
    public static final double ROUNDING_TOLERANCE = 1e-9;

    /// Takes the largest magnitude among `minScale` and `values` as the scale.
    public static ExpectedOutput of(double relativeTolerance, double minScale, double... values) {
      double scale =
          Arrays.stream(values).filter(Double::isFinite).map(Math::abs).reduce(minScale, Math::max);
      return new ExpectedOutput(values, relativeTolerance, scale);
    }

    /// Returns the absolute tolerance for code that has the relative error `roundingError`.
    public double computeTolerance(double roundingError) {
      return NumberFormats.roundToDigits(Math.max(relativeTolerance, roundingError) * scale, 1);
    }
  }
}
