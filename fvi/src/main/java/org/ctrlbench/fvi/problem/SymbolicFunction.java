package org.ctrlbench.fvi.problem;

import java.util.List;
import org.ctrlbench.envs.expr.CompiledFunction;
import org.ctrlbench.envs.expr.Expr;

/// A vector function in symbolic form. The CPU back end compiles it to bytecode; another back end
/// can generate its own code from the same `Tape`.
///
/// @param arguments the variable names in each of up to three argument vectors

public record SymbolicFunction(List<Expr> outputs, List<List<String>> arguments) {
  public SymbolicFunction {
    outputs = List.copyOf(outputs);
    arguments = List.copyOf(arguments);
  }

  public CompiledFunction compileFunction() {
    return CompiledFunction.compile(outputs, arguments);
  }
}
