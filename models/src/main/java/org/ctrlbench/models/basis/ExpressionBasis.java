package org.ctrlbench.models.basis;

import java.util.Arrays;
import java.util.List;
import org.ctrlbench.envs.expr.CompiledFunction;
import org.ctrlbench.envs.expr.Differentiator;
import org.ctrlbench.envs.expr.Expr;

/// A basis of arbitrary expressions, compiled together with their Jacobian.
final class ExpressionBasis implements Basis {
  private final List<String> terms;
  private final int variableCount;
  private final CompiledFunction valueFunction;
  private final CompiledFunction jacobianFunction;

  ExpressionBasis(List<String> terms, List<Expr> expressions, List<String> variableNames) {
    this.terms = terms;
    this.variableCount = variableNames.size();
    this.valueFunction = CompiledFunction.compile(expressions, List.of(variableNames));
    this.jacobianFunction =
        CompiledFunction.compile(
            Differentiator.computeJacobian(expressions, variableNames), List.of(variableNames));
  }

  @Override
  public List<String> getTerms() {
    return terms;
  }

  @Override
  public double[] computeValues(double[] x) {
    return evaluateFunction(valueFunction, x, size());
  }

  @Override
  public double[] computeDirectionalDerivatives(double[] x, double[] direction) {
    double[] jacobian = evaluateFunction(jacobianFunction, x, size() * variableCount);
    double[] derivatives = new double[size()];
    for (int k = 0; k < derivatives.length; k++) {
      for (int i = 0; i < variableCount; i++) {
        derivatives[k] += jacobian[k * variableCount + i] * direction[i];
      }
    }
    return derivatives;
  }

  @Override
  public void computeGradient(double[] x, double[] weights, double[] gradient) {
    double[] jacobian = evaluateFunction(jacobianFunction, x, size() * variableCount);
    Arrays.fill(gradient, 0, variableCount, 0);
    for (int k = 0; k < size(); k++) {
      for (int i = 0; i < variableCount; i++) {
        gradient[i] += weights[k] * jacobian[k * variableCount + i];
      }
    }
  }

  private static double[] evaluateFunction(CompiledFunction function, double[] x, int outputCount) {
    double[] outputs = new double[outputCount];
    function.evaluate(x, CompiledFunction.UNUSED, CompiledFunction.UNUSED, outputs);
    return outputs;
  }
}
