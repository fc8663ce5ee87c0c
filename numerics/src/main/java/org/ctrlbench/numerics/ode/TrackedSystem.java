package org.ctrlbench.numerics.ode;

/// A [SwitchedSystem] in which each trajectory follows the mode of its own [EventTracker]. A batch
/// stays a batch: it takes one call of the system for each corner of the sliding modes.
final class TrackedSystem implements OdeSystem {
  private final OdeSystem system;
  private final SwitchedSystem switchedSystem;

  // The arguments of one call of the switched system.
  private final double[] rowTimes;
  private final double[][] rowStates;
  private final double[][] rowBranches;
  private final double[][] rowDerivatives;

  TrackedSystem(OdeSystem system, SwitchedSystem switchedSystem, int trajectoryCount) {
    this.system = system;
    this.switchedSystem = switchedSystem;
    this.rowTimes = new double[trajectoryCount];
    this.rowStates = new double[trajectoryCount][];
    this.rowBranches = new double[trajectoryCount][];
    this.rowDerivatives = new double[trajectoryCount][];
  }

  @Override
  public int getDimension() {
    return system.getDimension();
  }

  /// Without a trajectory there is no mode, so this is the discontinuous right-hand side.
  @Override
  public void computeDerivative(double time, double[] state, double[] derivative) {
    system.computeDerivative(time, state, derivative);
  }

  @Override
  public OdeSystem bindTrajectory(TrajectoryState trajectory) {
    return trajectory.getEventTracker();
  }

  @Override
  public void computeTrajectoryDerivatives(
      TrajectoryState[] trajectories,
      double[] times,
      double[][] states,
      double[][] derivatives,
      int count) {
    int maxSurfaceCount = 0;
    for (int corner = 0; corner <= maxSurfaceCount; corner++) {
      int rowCount = 0;
      for (int k = 0; k < count; k++) {
        SlidingMode mode = trajectories[k].getEventTracker().mode;
        if (corner == 0) {
          maxSurfaceCount = Math.max(maxSurfaceCount, mode.surfaces.length);
          mode.updateBranches(times[k], states[k]);
        }
        if (corner <= mode.surfaces.length) {
          rowTimes[rowCount] = times[k];
          rowStates[rowCount] = states[k];
          rowBranches[rowCount] = mode.isSliding() ? mode.cornerBranches[corner] : mode.branches;
          rowDerivatives[rowCount++] =
              mode.isSliding() ? mode.cornerDerivatives[corner] : derivatives[k];
        }
      }
      switchedSystem.computeBranchDerivatives(
          rowTimes, rowStates, rowBranches, rowDerivatives, rowCount);
    }
    for (int k = 0; maxSurfaceCount > 0 && k < count; k++) {
      SlidingMode mode = trajectories[k].getEventTracker().mode;
      if (mode.isSliding()) {
        mode.solveWeights(times[k], states[k]);
        mode.combineCorners(derivatives[k]);
      }
    }
  }
}
