package org.ctrlbench.envs.sim;

import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.numerics.Internal;
import org.ctrlbench.numerics.ode.SwitchKind;

/// A switching function for each finite input limit: the excess of the command over that limit.
@Internal
public final class InputLimitSwitches {
  /// The surface lies this fraction inside the limit, so that a command which its controller has
  /// already clamped crosses it too.
  private static final double RELATIVE_MARGIN = 1e-9;

  /// Bound 2j is the lower limit of input j, and bound 2j + 1 the upper one.
  private final double[] bounds;

  private final int[] finiteBoundIndices;

  /// Creates the functions for the `limits` of the physical inputs.
  public InputLimitSwitches(List<Range> limits) {
    this.bounds =
        IntStream.range(0, 2 * limits.size())
            .mapToDouble(k -> k % 2 == 0 ? limits.get(k / 2).low() : limits.get(k / 2).high())
            .toArray();
    this.finiteBoundIndices =
        IntStream.range(0, bounds.length).filter(k -> Double.isFinite(bounds[k])).toArray();
  }

  public List<SwitchKind> getSwitchKinds() {
    return Collections.nCopies(finiteBoundIndices.length, SwitchKind.SATURATION);
  }

  public boolean isEmpty() {
    return finiteBoundIndices.length == 0;
  }

  int getInputCount() {
    return bounds.length / 2;
  }

  /// Writes the values for the physical `command` to `values`, starting at `offset`.
  public void computeSwitchingValues(double[] command, int offset, double[] values) {
    for (int i = 0; i < finiteBoundIndices.length; i++) {
      int k = finiteBoundIndices[i];
      double excess = k % 2 == 0 ? bounds[k] - command[k / 2] : command[k / 2] - bounds[k];
      values[offset + i] = excess + RELATIVE_MARGIN * Math.abs(bounds[k]);
    }
  }
}
