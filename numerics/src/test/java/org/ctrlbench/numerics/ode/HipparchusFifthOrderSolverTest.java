package org.ctrlbench.numerics.ode;

class HipparchusFifthOrderSolverTest extends AdaptiveOdeSolverContract {
  @Override
  OdeSolver createSolver(double relativeTolerance, long maxStepCount) {
    return new HipparchusSolver(relativeTolerance, maxStepCount);
  }

  @Override
  double[] getTolerances() {
    return new double[] {1e-3, 1e-4, 1e-5, 1e-6};
  }

  @Override
  int getOrder() {
    return 5;
  }
}
