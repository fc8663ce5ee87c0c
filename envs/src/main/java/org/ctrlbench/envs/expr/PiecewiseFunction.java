package org.ctrlbench.envs.expr;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.ctrlbench.numerics.ode.SwitchKind;
import org.jspecify.annotations.Nullable;

/// A vector of expressions as smooth pieces, with a switching function for each `sign`, `floor`,
/// `abs`, `min` and `max`. Threads may share it; each needs its own [Evaluator].
///
/// A piece can be undefined beyond its branch, as √(b x) is for √|x|. There the kinks are evaluated
/// without their branches, which continues the piece continuously.
public final class PiecewiseFunction {
  private final List<SwitchKind> kinds;
  private final LazyFunction outputs;
  private final LazyFunction switchingValues;
  private final LazyFunction fallbackOutputs;
  private final LazyFunction fallbackSwitchingValues;

  /// Analyzes `expressions`. Nothing is compiled until it is evaluated.
  ///
  /// @param argumentNames the names of two vectors of variables and one of constants
  public PiecewiseFunction(List<Expr> expressions, List<List<String>> argumentNames) {
    Tape tape = Tape.of(expressions, argumentNames);
    var pieces = new BranchExtractor(tape, argumentNames, true);
    var fallback =
        pieces.kinds.isEmpty() ? pieces : new BranchExtractor(tape, argumentNames, false);
    var names = new ArrayList<>(argumentNames);
    names.set(2, Stream.concat(names.get(2).stream(), pieces.branchNames.stream()).toList());
    this.kinds = List.copyOf(pieces.kinds);
    this.outputs = new LazyFunction(pieces.outputs, names);
    this.switchingValues = new LazyFunction(pieces.switchingFunctions, names);
    this.fallbackOutputs = new LazyFunction(fallback.outputs, names);
    this.fallbackSwitchingValues = new LazyFunction(fallback.switchingFunctions, names);
  }

  /// Returns the kind of each switching function; empty if the expressions are smooth.
  public List<SwitchKind> getSwitchKinds() {
    return kinds;
  }

  /// Returns an evaluator for these values of the constants.
  public Evaluator createEvaluator(double[] constants) {
    return new Evaluator(constants);
  }

  /// Evaluates the function as part of a larger system, in whose arrays its branches and switching
  /// values start at `offset`. Not thread-safe.
  public final class Evaluator {
    private final int switchCount = kinds.size();
    private final double[] values = new double[switchCount];

    /// The constants, followed by the branches.
    private final double[] parameters;

    private Evaluator(double[] constants) {
      this.parameters = Arrays.copyOf(constants, constants.length + switchCount);
    }

    /// Writes the expressions' values on `branches` to the first entries of `result`.
    public void computeOutputs(
        double[] a, double[] b, double[] branches, int offset, double[] result) {
      loadBranches(branches, offset);
      if (!outputs.evaluate(a, b, parameters, result)) {
        fallbackOutputs.evaluate(a, b, parameters, result);
      }
    }

    /// Writes the switching functions' values on `branches` to `result`.
    public void computeSwitchingValues(
        double[] a, double[] b, double[] branches, int offset, double[] result) {
      loadBranches(branches, offset);
      if (!switchingValues.evaluate(a, b, parameters, values)) {
        fallbackSwitchingValues.evaluate(a, b, parameters, values);
      }
      for (int i = 0; i < switchCount; i++) {
        result[offset + i] = values[i];
      }
    }

    private void loadBranches(double[] branches, int offset) {
      for (int i = 0; i < switchCount; i++) {
        parameters[parameters.length - switchCount + i] = branches[offset + i];
      }
    }
  }

  private static final class LazyFunction {
    private final List<Expr> expressions;
    private final List<List<String>> argumentNames;
    private final int outputCount;

    /// Threads may race to set this, because compiled functions are stateless.
    private @Nullable CompiledFunction function;

    LazyFunction(List<Expr> expressions, List<List<String>> argumentNames) {
      this.expressions = expressions;
      this.argumentNames = argumentNames;
      this.outputCount = expressions.size();
    }

    /// Returns whether all results are finite.
    boolean evaluate(double[] a, double[] b, double[] c, double[] result) {
      CompiledFunction compiled = function;
      if (compiled == null) {
        compiled = CompiledFunction.compile(expressions, argumentNames);
        function = compiled;
      }
      compiled.evaluate(a, b, c, result);
      double sum = 0;
      for (int i = 0; i < outputCount; i++) {
        sum += result[i];
      }
      return Double.isFinite(sum);
    }
  }
}
