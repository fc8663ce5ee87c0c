package org.ctrlbench.fvi.backend;

import java.util.Collections;
import java.util.List;
import org.ctrlbench.envs.expr.Expr;
import org.ctrlbench.envs.expr.ExprFactory;
import org.ctrlbench.envs.expr.ExprVectors;
import org.ctrlbench.fvi.problem.RolloutPerturbation;
import org.ctrlbench.fvi.problem.SymbolicClosedLoop;
import org.ctrlbench.fvi.problem.SymbolicFunction;

/// Replaces every Gaussian sample by 1, so that results do not depend on a random stream.
public record UnitNoisePerturbation(RolloutPerturbation delegate) implements RolloutPerturbation {
  @Override
  public int getSignalCount() {
    return delegate.getSignalCount();
  }

  @Override
  public List<Expr> createDerivatives(SymbolicClosedLoop loop, List<Expr> signals) {
    return delegate.createDerivatives(loop, signals);
  }

  @Override
  public SymbolicFunction createNoiseUpdate(SymbolicClosedLoop loop) {
    SymbolicFunction update = delegate.createNoiseUpdate(loop);
    List<String> sampleNames = update.arguments().get(1);
    return new SymbolicFunction(
        ExprVectors.substituteVariables(
            update.outputs(),
            sampleNames,
            Collections.nCopies(sampleNames.size(), ExprFactory.ONE)),
        update.arguments());
  }
}
