package org.ctrlbench.numerics.ode;

class HipparchusEighthOrderSolverTest extends AdaptiveOdeSolverContract {
  @Override
  OdeSolver createSolver(double relativeTolerance, long maxStepCount) {
    return new HipparchusSolver(relativeTolerance, maxStepCount);
  }

  @Override
  double[] getTolerances() {
    return new double[] {1e-7, 1e-8, 1e-9, 1e-10, 1e-11};
  }

  @Override
  int getOrder() {
    return 8;
  }
}
