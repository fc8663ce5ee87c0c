package org.ctrlbench.envs.expr;

import java.util.List;

/// A vector of expressions compiled to bytecode. It is stateless, so threads may share it.
public interface CompiledFunction {
  /// Passed for an argument vector that the expressions do not read.
  double[] UNUSED = {};

  /// Writes the value of each expression to `out`, given the three argument vectors.
  void evaluate(double[] a, double[] b, double[] c, double[] out);

  /// Compiles `expressions`.
  ///
  /// @param argumentNames for each of up to three argument vectors, the variable name of each entry
  static CompiledFunction compile(List<Expr> expressions, List<List<String>> argumentNames) {
    return FunctionCompiler.compile(Tape.of(expressions, argumentNames));
  }
}
