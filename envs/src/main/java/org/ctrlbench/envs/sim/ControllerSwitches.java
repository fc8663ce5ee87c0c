package org.ctrlbench.envs.sim;

import java.util.List;
import org.ctrlbench.numerics.Internal;
import org.ctrlbench.numerics.ode.SwitchKind;
import org.jspecify.annotations.Nullable;

/// Where a continuous-time [LoopController] is not smooth: at the wraps of its angles, and at
/// switching functions of its own. In the loop's arrays, its own functions follow the wraps.
@Internal
public interface ControllerSwitches {
  /// Declares a smooth controller.
  ControllerSwitches NONE = List::of;

  List<AngleWrap> getAngleWraps();

  /// Returns whether the controller's equations are unknown, so that it may have undeclared jumps.
  default boolean isOpaque() {
    return false;
  }

  /// Returns the kinds of the controller's own switching functions.
  default List<SwitchKind> getSwitchKinds() {
    return List.of();
  }

  /// Writes those functions' values, for a `loopState` whose angles are within their branches.
  default void computeSwitchingValues(
      double time, double[] loopState, double[] branches, double[] values) {}

  /// Makes the controller evaluate row k of a batch on `branches[k]`; null restores the
  /// discontinuous controller.
  default void selectBranches(double @Nullable [][] branches) {}
}
