package org.ctrlbench.numerics.ode;

/// One term of the sliding motion dy/dt = Σ `weight` · f(t, y, `branches`). The weights sum to 1.
public record WeightedBranches(double weight, double[] branches) {}
