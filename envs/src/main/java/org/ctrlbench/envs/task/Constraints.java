package org.ctrlbench.envs.task;

import java.util.List;
import org.ctrlbench.envs.expr.CompiledFunction;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.plant.Equations;
import org.ctrlbench.numerics.Internal;

/// The path constraints c(x, u) ≤ 0 of a task, in the physical states and inputs. They are scored,
/// not enforced. Instances are immutable, so threads may share them.
public final class Constraints {
  /// The constraints of a task that declares none.
  static final Constraints EMPTY = new Constraints(List.of(), List.of(), (_, _, _, _) -> {});

  private final List<String> names;
  private final List<Expr> expressions;
  private final CompiledFunction function;

  private Constraints(List<String> names, List<Expr> expressions, CompiledFunction function) {
    this.names = List.copyOf(names);
    this.expressions = List.copyOf(expressions);
    this.function = function;
  }

  /// Compiles `expressions`, whose variables are the states and inputs of `equations`.
  static Constraints compile(List<String> names, List<Expr> expressions, Equations equations) {
    var argumentNames = List.of(equations.getStateNames(), equations.getInputNames());
    return new Constraints(
        names, expressions, CompiledFunction.compile(expressions, argumentNames));
  }

  /// Returns whether the task has no constraint.
  public boolean isEmpty() {
    return names.isEmpty();
  }

  /// Returns the number of constraints.
  public int size() {
    return names.size();
  }

  /// Returns the names, in the order of the task file.
  public List<String> getNames() {
    return names;
  }

  /// Returns c as expressions in the names of the states and inputs, including the angle wrap.
  @Internal
  public List<Expr> getExpressions() {
    return expressions;
  }

  /// Writes c(`x`, `u`) to `out`. A constraint holds if its value is at most 0, so NaN violates it.
  /// A wrapped angle in `x` is first reduced to within π of its nominal trim.
  public void evaluate(double[] x, double[] u, double[] out) {
    function.evaluate(x, u, CompiledFunction.UNUSED, out);
  }
}
