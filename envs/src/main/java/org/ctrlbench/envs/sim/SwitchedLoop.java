package org.ctrlbench.envs.sim;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.UnaryOperator;
import org.ctrlbench.numerics.ode.SwitchKind;
import org.ctrlbench.numerics.ode.SwitchedSystem;
import org.ctrlbench.numerics.ode.WeightedBranches;
import org.jspecify.annotations.Nullable;

/// The smooth pieces of a continuous-time [ClosedLoopSystem]. The switching functions are those of
/// the angle wraps, the controller, the plant, the cost and the detected relays, in that order. Not
/// thread-safe.
final class SwitchedLoop implements SwitchedSystem {
  private static final int MAX_PROJECTION_SWEEP_COUNT = 200;

  /// Within this relative distance of a surface, the outputs at the clamped state are used.
  private static final double MIN_MIRROR_DISTANCE = 1e-8;

  private final ClosedLoopSystem loop;
  private final LoopPlant plant;
  private final LoopController controller;
  private final ControllerSwitches controllerSwitches;
  private final SwitchedOpenLoop openLoop;
  private final AngleWrap[] angleWraps;
  private final List<SwitchKind> kinds = new ArrayList<>();
  private final RelaySurface[] relaySurfaces;
  private final int openLoopOffset;
  private final int relayOffset;

  // The controller's arguments and outputs, with one row for each trajectory of a batch.
  private double[][] measuredStates = {};
  private double[] @Nullable [] mirroredStates = {};
  private double[][] inputs = {};
  private double[][] signals = {};

  SwitchedLoop(
      ClosedLoopSystem loop,
      ControllerSwitches controllerSwitches,
      List<RelaySurface> relaySurfaces) {
    this.loop = loop;
    this.plant = loop.getPlant();
    this.controller = loop.getController();
    this.controllerSwitches = controllerSwitches;
    this.openLoop = loop.getSwitchedOpenLoop();
    this.angleWraps = controllerSwitches.getAngleWraps().toArray(new AngleWrap[0]);
    kinds.addAll(Collections.nCopies(angleWraps.length, SwitchKind.FLOOR));
    kinds.addAll(controllerSwitches.getSwitchKinds());
    this.openLoopOffset = kinds.size();
    kinds.addAll(openLoop.getSwitchKinds());
    this.relayOffset = kinds.size();
    this.relaySurfaces = relaySurfaces.toArray(new RelaySurface[0]);
    kinds.addAll(Collections.nCopies(relaySurfaces.size(), SwitchKind.SIGN));
  }

  @Override
  public List<SwitchKind> getSwitchKinds() {
    return kinds;
  }

  @Override
  public void computeSwitchingValues(
      double time, double[] state, double[] branches, double[] values) {
    for (int i = 0; i < angleWraps.length; i++) {
      values[i] = angleWraps[i].computeSwitchingValue(state);
    }
    controllerSwitches.computeSwitchingValues(
        time, clampToBranches(state, branches), branches, values);
    openLoop.computeSwitchingValues(state, branches, openLoopOffset, values);
    for (int i = 0; i < relaySurfaces.length; i++) {
      values[relayOffset + i] = relaySurfaces[i].computeSwitchingValue(state);
    }
  }

  @Override
  public void computeBranchDerivatives(
      double[] times, double[][] states, double[][] branches, double[][] derivatives, int count) {
    computeOutputs(times, states, branches, count);
    for (int k = 0; k < count; k++) {
      double[] input = loop.computeAppliedInput(times[k], states[k], inputs[k]);
      loop.getActuator().computeDerivative(states[k], inputs[k], derivatives[k]);
      openLoop.computeDerivative(
          states[k], input, signals[k], branches[k], openLoopOffset, derivatives[k]);
      double[] mirroredState = mirroredStates[k];
      if (mirroredState != null) {
        openLoop.extrapolateCostRate(measuredStates[k], mirroredState, input, derivatives[k]);
      }
    }
  }

  /// Returns an opaque controller's applied input as a function of the loop state, on the branches
  /// of `state`. It has no jump on a surface that is already known.
  UnaryOperator<double[]> createInputFunction(double time, double[] state) {
    double[] branches = new double[kinds.size()];
    for (int i = 0; i < angleWraps.length; i++) {
      branches[i] = Math.floor(angleWraps[i].computeSwitchingValue(state));
    }
    for (int i = 0; i < relaySurfaces.length; i++) {
      branches[relayOffset + i] = Math.copySign(1, relaySurfaces[i].computeSwitchingValue(state));
    }
    List<WeightedBranches> terms = List.of(new WeightedBranches(1, branches));
    return point -> computeMeanInput(time, point, terms);
  }

  /// Returns the equivalent control of a sliding motion: the weighted mean of the applied inputs.
  double[] computeMeanInput(double time, double[] state, List<WeightedBranches> terms) {
    double[] meanInput = new double[plant.getInputCount()];
    for (WeightedBranches term : terms) {
      computeOutputs(
          new double[] {time}, new double[][] {state}, new double[][] {term.branches()}, 1);
      for (int j = 0; j < meanInput.length; j++) {
        meanInput[j] += term.weight() * inputs[0][j];
      }
    }
    return meanInput;
  }

  private void computeOutputs(double[] times, double[][] states, double[][] branches, int count) {
    if (inputs.length < count) {
      measuredStates = new double[count][];
      mirroredStates = new double[count][];
      inputs = new double[count][plant.getInputCount()];
      signals = new double[count][controller.getSignalCount()];
    }
    for (int k = 0; k < count; k++) {
      measuredStates[k] = clampToBranches(states[k], branches[k]);
    }
    controllerSwitches.selectBranches(branches);
    controller.computeOutputs(times, measuredStates, inputs, signals, count);
    for (int k = 0; k < count; k++) {
      double[] mirroredState = mirrorState(states[k], measuredStates[k], branches[k]);
      mirroredStates[k] = mirroredState;
      if (mirroredState != null) {
        extrapolateOutputs(times[k], mirroredState, branches[k], inputs[k], signals[k]);
      }
      plant.saturateInput(inputs[k]);
    }
    controllerSwitches.selectBranches(null);
  }

  /// Returns the reflection of `state` about `clampedState`; null if the two are nearly equal.
  @SuppressWarnings(
      "ReferenceEquality") // Clamping returns its argument if that is on the branches.
  private double @Nullable [] mirrorState(
      double[] state, double[] clampedState, double[] branches) {
    if (state == clampedState) {
      return null;
    }
    double[] mirrored = new double[state.length];
    boolean distinct = false;
    for (int i = 0; i < state.length; i++) {
      mirrored[i] = 2 * clampedState[i] - state[i];
      distinct |= Math.abs(clampedState[i] - state[i]) > MIN_MIRROR_DISTANCE * Math.abs(state[i]);
    }
    return distinct ? clampToBranches(mirrored, branches) : null;
  }

  /// Replaces the outputs at the clamped state by 2 u(clamped) − u(mirrored). That extension has a
  /// continuous slope, so the dense output of a step that passes the surface stays accurate.
  private void extrapolateOutputs(
      double time, double[] mirroredState, double[] branches, double[] input, double[] signal) {
    double[] mirroredInput = new double[input.length];
    double[] mirroredSignal = new double[signal.length];
    controllerSwitches.selectBranches(new double[][] {branches});
    controller.computeOutput(time, mirroredState, mirroredInput, mirroredSignal);
    Arrays.setAll(input, j -> 2 * input[j] - mirroredInput[j]);
    Arrays.setAll(signal, j -> 2 * signal[j] - mirroredSignal[j]);
  }

  private double[] clampToBranches(double[] state, double[] branches) {
    double[] clamped = state;
    for (int i = 0; i < angleWraps.length; i++) {
      clamped = angleWraps[i].clampToBranch(clamped, branches[i]);
    }
    // Alternating projections converge to a point on the required side of every plane.
    boolean moved = relaySurfaces.length > 0;
    for (int sweep = 0; moved && sweep < MAX_PROJECTION_SWEEP_COUNT; sweep++) {
      double[] previous = clamped;
      for (int i = 0; i < relaySurfaces.length; i++) {
        clamped = relaySurfaces[i].clampToBranch(clamped, branches[relayOffset + i]);
      }
      moved = !Arrays.equals(previous, clamped);
    }
    return clamped;
  }
}
