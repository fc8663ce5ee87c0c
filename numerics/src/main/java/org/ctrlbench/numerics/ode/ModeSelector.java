package org.ctrlbench.numerics.ode;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.ctrlbench.numerics.linalg.Matrices;
import org.ctrlbench.numerics.ode.SlidingMode.Surface;

/// Selects the [SlidingMode] in which a solution leaves one point. For the jump surfaces through
/// that point it solves the complementarity problem
///
/// ```
/// αᵢ = 0 and dgᵢ/dt ≤ 0,   or   αᵢ = 1 and dgᵢ/dt ≥ 0,   or   0 < αᵢ < 1 and dgᵢ/dt = 0
/// ```
///
/// by projected Gauss-Seidel iteration. An instance serves one selection.
final class ModeSelector {
  /// A point within this many tolerances of a surface is on it. An event overshoots by up to one.
  private static final double SURFACE_THICKNESS = 2;

  /// An oscillation about a surface becomes second-order sliding once its amplitude is below this
  /// many tolerances. Its frequency grows without bound as it decays.
  private static final double MAX_CHATTER_AMPLITUDE = 100;

  /// Reaching an amplitude takes a number of events proportional to its inverse square root. So the
  /// threshold grows with the square of the event count beyond this one, by at most
  /// `MAX_RELAXATION`².
  private static final double RELAXATION_EVENT_COUNT = 100;

  private static final double MAX_RELAXATION = 20;

  /// An oscillation's last excursion was about |dg/dt| · `quietSeconds` / 4. If that exceeds the
  /// threshold by this factor, d²g/dt² is not computed.
  private static final double MAX_EXCURSION_RATIO = 4;

  /// Below this excursion, in tolerances, a solution is tangent, and d²g/dt² decides its side.
  private static final double MAX_TANGENT_AMPLITUDE = 1e-3;

  /// An initial point with a larger |g| is not tested for sliding, which saves computing
  /// tolerances. If it is on the surface nevertheless, its first step finds an event.
  private static final double MAX_INITIAL_DISTANCE = 1e-3;

  private static final int MAX_SWEEP_COUNT = 10_000;
  private static final double WEIGHT_TOLERANCE = 1e-12;

  private final SwitchingGeometry geometry;
  private final SwitchKind[] kinds;
  private final double maxChatterAmplitude;
  private final double quietSeconds;
  private final double time;
  private final double[] state;
  private final double[] branches;
  private final double[] values;
  private double[] tolerances = {};

  /// Prepares a selection at `state`, which is moved onto the surfaces on which it will slide.
  ///
  /// @param eventCount the number of events that the solution has had
  /// @param quietSeconds the time since the previous event or the start
  ModeSelector(
      SwitchingGeometry geometry,
      double time,
      double[] state,
      long eventCount,
      double quietSeconds) {
    this.quietSeconds = quietSeconds;
    double relaxation = Math.clamp(eventCount / RELAXATION_EVENT_COUNT, 1, MAX_RELAXATION);
    this.maxChatterAmplitude = MAX_CHATTER_AMPLITUDE * relaxation * relaxation;
    this.geometry = geometry;
    this.kinds = geometry.kinds;
    this.time = time;
    this.state = state;
    this.branches = new double[kinds.length];
    this.values = new double[kinds.length];
  }

  /// Returns the mode at the start of a solution.
  SlidingMode selectInitialMode() {
    updateValues();
    boolean nearJump = false;
    for (int i = 0; i < kinds.length; i++) {
      setBranch(i, kinds[i].findBranch(values[i]));
      double distance = Math.abs(values[i] - kinds[i].findNearestSurface(values[i]));
      nearJump |= kinds[i].isJump() && distance < MAX_INITIAL_DISTANCE;
    }
    if (!nearJump) {
      return createMode(new Surface[0], new double[0]);
    }
    tolerances = geometry.computeValueTolerances(time, state, branches);
    return resolveSurfaces(new boolean[kinds.length]);
  }

  /// Returns the mode after `previous`.
  ///
  /// @param eventIndex the switching function that left its branch; beyond the last one if a weight
  ///   left [0, 1]
  /// @param upward whether it left through its upper bound
  SlidingMode selectNextMode(SlidingMode previous, int eventIndex, boolean upward) {
    System.arraycopy(previous.branches, 0, branches, 0, kinds.length);
    geometry.updateUntrackedBranches(time, state, branches);
    boolean[] onSurface = new boolean[kinds.length];
    for (Surface surface : previous.surfaces) {
      onSurface[surface.index()] = true;
    }
    if (eventIndex < kinds.length && geometry.isTracked(eventIndex)) {
      SwitchKind kind = kinds[eventIndex];
      double branch = branches[eventIndex];
      branches[eventIndex] =
          upward
              ? kind.getBranchAbove(kind.getUpperBound(branch))
              : kind.getBranchBelow(kind.getLowerBound(branch));
      onSurface[eventIndex] = true;
    }
    tolerances = geometry.computeValueTolerances(time, state, branches);
    reclassifyBranches(onSurface);
    return resolveSurfaces(onSurface);
  }

  /// Returns the tolerance of each g after a selection; empty if the selection needed none.
  double[] getTolerances() {
    return tolerances;
  }

  /// Returns g at the selected branches, before any projection.
  double[] getValues() {
    return values;
  }

  /// Moves each g that is clearly outside its branch, because an inner function has jumped.
  private void reclassifyBranches(boolean[] excluded) {
    updateValues();
    for (int i = 0; i < kinds.length; i++) {
      double thickness = SURFACE_THICKNESS * tolerances[i];
      if (!excluded[i]
          && (values[i] < kinds[i].getLowerBound(branches[i]) - thickness
              || values[i] > kinds[i].getUpperBound(branches[i]) + thickness
              || (thickness == 0 && kinds[i].isJump()))) {
        setBranch(i, kinds[i].findBranch(values[i]));
      }
    }
  }

  private SlidingMode resolveSurfaces(boolean[] onSurface) {
    var candidates = new ArrayList<Surface>();
    for (int i = 0; i < kinds.length; i++) {
      double level = kinds[i].findNearestSurface(values[i]);
      onSurface[i] |= Math.abs(values[i] - level) < SURFACE_THICKNESS * tolerances[i];
      if (onSurface[i] && kinds[i].isJump() && geometry.isTracked(i)) {
        candidates.add(new Surface(i, level, false));
      }
    }
    Surface[] surfaces = candidates.toArray(new Surface[0]);
    double[] weights = new double[surfaces.length];
    if (surfaces.length == 0) {
      return createMode(surfaces, weights);
    }
    for (int j = 0; j < surfaces.length; j++) {
      // Branch 0 of a sign lies midway, and persists if both sides are tangent or repel.
      SwitchKind kind = kinds[surfaces[j].index()];
      double below = kind.getBranchBelow(surfaces[j].level());
      double above = kind.getBranchAbove(surfaces[j].level());
      weights[j] = Math.clamp((branches[surfaces[j].index()] - below) / (above - below), 0, 1);
    }
    SlidingMode candidate = createMode(surfaces, weights);
    candidate.updateBranches(time, state);
    candidate.updateCornerDerivatives(time, state);
    double[][] rates = candidate.computeCornerRates(time, state);
    if (markSecondOrderSurfaces(candidate, rates)) {
      rates = candidate.computeCornerRates(time, state);
    }
    boolean[] attracting = solveComplementarity(rates, weights);
    for (int j = 0; j < surfaces.length; j++) {
      SwitchKind kind = kinds[surfaces[j].index()];
      if (weights[j] == 1) {
        branches[surfaces[j].index()] = kind.getBranchAbove(surfaces[j].level());
      } else if (weights[j] == 0 || attracting[j]) {
        branches[surfaces[j].index()] = kind.getBranchBelow(surfaces[j].level());
      }
    }
    reclassifyBranches(onSurface);
    int[] sliding = IntStream.range(0, surfaces.length).filter(j -> attracting[j]).toArray();
    SlidingMode mode =
        createMode(
            Arrays.stream(sliding).mapToObj(j -> surfaces[j]).toArray(Surface[]::new),
            Arrays.stream(sliding).mapToDouble(j -> weights[j]).toArray());
    if (mode.isSliding()) {
      projectState(mode);
    }
    return mode;
  }

  /// Marks each surface across which d²g/dt² jumps so as to restore g, if the excursion (dg/dt)² /
  /// (2 |d²g/dt²|) is negligible.
  ///
  /// @return whether any surface was marked
  private boolean markSecondOrderSurfaces(SlidingMode candidate, double[][] rates) {
    boolean marked = false;
    for (int i = 0; i < rates.length; i++) {
      Surface surface = candidate.surfaces[i];
      double rate = Math.max(Math.abs(rates[i][0]), Math.abs(rates[i][i + 1]));
      if (rate * quietSeconds / 4
          > MAX_EXCURSION_RATIO * maxChatterAmplitude * tolerances[surface.index()]) {
        continue;
      }
      double below = candidate.computeAcceleration(time, state, i, 0);
      double above = candidate.computeAcceleration(time, state, i, i + 1);
      // With several surfaces, the signs depend on the other weights and are decided later.
      boolean restoring = (below > 0 && above < 0) || rates.length > 1;
      double amplitude =
          (restoring ? maxChatterAmplitude : MAX_TANGENT_AMPLITUDE) * tolerances[surface.index()];
      if (rate * rate < amplitude * (below - above)) {
        candidate.surfaces[i] = new Surface(surface.index(), surface.level(), true);
        marked = true;
      }
    }
    return marked;
  }

  /// Overwrites `weights` with the solution, and returns which surfaces attract from both sides.
  private static boolean[] solveComplementarity(double[][] rates, double[] weights) {
    boolean[] attracting = new boolean[weights.length];
    double change = 1;
    for (int sweep = 0; sweep < MAX_SWEEP_COUNT && change > WEIGHT_TOLERANCE; sweep++) {
      change = 0;
      for (int i = 0; i < weights.length; i++) {
        double weight = weights[i];
        double slope = rates[i][i + 1] - rates[i][0];
        double below = SlidingMode.computeCombinedRate(rates[i], weights) - weight * slope;
        double above = below + slope;
        attracting[i] = below > 0 && above < 0;
        if (attracting[i]) {
          weights[i] = -below / slope;
        } else if (below >= 0 && above >= 0 && below + above > 0) {
          weights[i] = 1;
        } else if (below <= 0 && above <= 0 && below + above < 0) {
          weights[i] = 0;
        }
        change = Math.max(change, Math.abs(weights[i] - weight));
      }
    }
    return attracting;
  }

  /// Sets g to its level, or dg/dt to 0 on a second-order surface, by a displacement along the
  /// jumps fⱼ − f₀. That equals spending a little more time on one side of each surface.
  private void projectState(SlidingMode mode) {
    mode.updateBranches(time, state);
    mode.updateCornerDerivatives(time, state);
    double[] residuals = new double[mode.surfaces.length];
    for (int i = 0; i < residuals.length; i++) {
      Surface surface = mode.surfaces[i];
      residuals[i] =
          surface.secondOrder()
              ? mode.computeMeanRate(time, state, i)
              : values[surface.index()] - surface.level();
    }
    double[] durations =
        SlidingMode.solveCorrections(mode.computeCornerRates(time, state), residuals);
    double[] displacement = new double[state.length];
    for (int j = 0; j < durations.length; j++) {
      for (int k = 0; k < state.length; k++) {
        displacement[k] +=
            durations[j] * (mode.cornerDerivatives[j + 1][k] - mode.cornerDerivatives[0][k]);
      }
    }
    // Where the jump is nearly tangent, the displacement is large and the residual is harmless.
    if (Matrices.isFinite(displacement)
        && (Arrays.stream(mode.surfaces).anyMatch(Surface::secondOrder)
            || geometry.isSmallDisplacement(state, displacement))) {
      Arrays.setAll(state, k -> state[k] + displacement[k]);
    }
  }

  private SlidingMode createMode(Surface[] surfaces, double[] weights) {
    return new SlidingMode(geometry, branches, surfaces, weights);
  }

  private void setBranch(int index, double branch) {
    if (branch != branches[index] && !Double.isNaN(branch)) {
      branches[index] = branch;
      // No function depends on the branch of a saturation, or on that of the last function.
      if (kinds[index] != SwitchKind.SATURATION && index + 1 < kinds.length) {
        updateValues();
      }
    }
  }

  private void updateValues() {
    geometry.system.computeSwitchingValues(time, state, branches, values);
  }
}
