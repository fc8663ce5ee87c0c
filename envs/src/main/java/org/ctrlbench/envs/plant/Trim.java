package org.ctrlbench.envs.plant;

/// An equilibrium in physical units: f(x) + g(x) u = 0.
///
/// [#x()] and [#u()] return copies. In a hot loop, use [#getState] and [#getInput].
public record Trim(double[] x, double[] u) {
  /// Copies both vectors.
  public Trim {
    x = x.clone();
    u = u.clone();
  }

  @Override
  public double[] x() {
    return x.clone();
  }

  @Override
  public double[] u() {
    return u.clone();
  }

  /// Returns the number of physical states.
  public int getStateCount() {
    return x.length;
  }

  /// Returns the number of physical inputs.
  public int getInputCount() {
    return u.length;
  }

  /// Returns the trim value of the state at `index`.
  public double getState(int index) {
    return x[index];
  }

  /// Returns the trim value of the input at `index`.
  public double getInput(int index) {
    return u[index];
  }
}
