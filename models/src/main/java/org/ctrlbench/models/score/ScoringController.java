package org.ctrlbench.models.score;

import org.ctrlbench.envs.sim.LoopController;

/// The controller of a scored loop. Its states are the references of the task's integrators, and
/// its signals are the integrators' rates.
interface ScoringController extends LoopController {
  /// Writes the initial references for the design state `y` to `loopState`.
  void initializeReferences(double[] y, double[] loopState);
}
