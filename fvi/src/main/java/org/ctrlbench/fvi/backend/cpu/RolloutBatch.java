package org.ctrlbench.fvi.backend.cpu;

import static org.ctrlbench.fvi.backend.RolloutSpec.MAX_DERIVATIVE_CHANGE;
import static org.ctrlbench.fvi.backend.RolloutSpec.MAX_STEP_GROWTH;
import static org.ctrlbench.fvi.backend.RolloutSpec.MAX_STEP_REDUCTION;
import static org.ctrlbench.fvi.backend.RolloutSpec.TARGET_DERIVATIVE_CHANGE;
import static org.ctrlbench.fvi.backend.cpu.kernel.FloatKernels.BLOCK_SIZE;

import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleSupplier;
import org.ctrlbench.envs.expr.CompiledFunction;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.fvi.backend.RolloutSpec;
import org.ctrlbench.fvi.problem.SymbolicClosedLoop;
import org.jspecify.annotations.Nullable;

/// Integrates one block of rollouts as [RolloutSpec] defines, with one network pass per stage for
/// the whole block. Not thread-safe.
final class RolloutBatch {
  /// The network's outputs at the current states.
  final ValueBatch values;

  private final RolloutSpec spec;
  private final CompiledFunction dynamics;
  private final @Nullable FastStateSolver fastStateSolver;
  private final int n;
  private final double dt;
  private final double[] inverseHalfRanges;
  private final double[] periods;
  private final double[] lowerBounds;
  private final double[] upperBounds;
  private final double[][] states;
  private final double[][] midpoints;
  private final NoiseSampler noise;
  private final double[] nextStepSizes = new double[BLOCK_SIZE];
  private final double[] stepSeconds = new double[BLOCK_SIZE];
  private final double[] stepCosts = new double[BLOCK_SIZE];
  // Each derivative array holds dx/dt followed by the cost rate.
  private final double[][] firstStageDerivatives;
  private final double[] derivatives;
  private int firstIndex;
  private int rolloutCount;

  /// @param dynamics the compiled [SymbolicClosedLoop#createDynamics] of the spec's perturbation
  /// @param fastStateSolver null if the loop has no fast states
  RolloutBatch(
      SymbolicClosedLoop loop,
      RolloutSpec spec,
      CompiledFunction dynamics,
      @Nullable FastStateSolver fastStateSolver,
      ValueBatch values) {
    this.fastStateSolver = fastStateSolver;
    this.spec = spec;
    this.dynamics = dynamics;
    this.values = values;
    n = loop.getStateCount();
    dt = spec.dt();
    inverseHalfRanges =
        spec.halfRanges().stream().mapToDouble(halfRange -> 1 / halfRange).toArray();
    periods = Arrays.copyOf(loop.getFeatureMap().periods(), n);
    lowerBounds = spec.clipBounds().stream().mapToDouble(Range::low).toArray();
    upperBounds = spec.clipBounds().stream().mapToDouble(Range::high).toArray();
    states = new double[BLOCK_SIZE][n];
    midpoints = new double[BLOCK_SIZE][n];
    noise = new NoiseSampler(spec.perturbation().createNoiseUpdate(loop));
    firstStageDerivatives = new double[BLOCK_SIZE][n + 1];
    derivatives = new double[n + 1];
  }

  /// Starts rollouts from up to one block of `initialStates`, beginning at `fromIndex`.
  void resetStates(List<double[]> initialStates, int fromIndex) {
    firstIndex = fromIndex;
    rolloutCount = Math.min(BLOCK_SIZE, initialStates.size() - fromIndex);
    for (int i = 0; i < rolloutCount; i++) {
      System.arraycopy(initialStates.get(fromIndex + i), 0, states[i], 0, n);
    }
    noise.resetStates();
    Arrays.fill(nextStepSizes, dt);
    values.evaluateStates(states, 0, rolloutCount);
  }

  /// Advances every rollout by one step.
  void advanceStep(DoubleSupplier gaussian) {
    for (int i = 0; i < rolloutCount; i++) {
      noise.sampleSignals(i, gaussian);
    }
    switch (spec.scheme()) {
      case EULER -> applyEulerStep();
      case MIDPOINT -> {
        computeMidpoints();
        values.evaluateStates(midpoints, 0, rolloutCount);
        applyMidpointStep();
      }
    }
    values.evaluateStates(states, 0, rolloutCount);
  }

  /// Returns the index of rollout 0 in the list of initial states.
  int getFirstIndex() {
    return firstIndex;
  }

  int getRolloutCount() {
    return rolloutCount;
  }

  /// Returns the current state of rollout i, in an array that the next step overwrites.
  double[] getState(int i) {
    return states[i];
  }

  /// Returns the duration of the last step of rollout i; 0 if the step was rejected.
  double getStepSeconds(int i) {
    return stepSeconds[i];
  }

  double getStepCost(int i) {
    return stepCosts[i];
  }

  private void applyEulerStep() {
    for (int i = 0; i < rolloutCount; i++) {
      evaluateStage(i, states[i], dt, derivatives);
      commitStep(i, dt);
    }
  }

  private void computeMidpoints() {
    for (int i = 0; i < rolloutCount; i++) {
      evaluateStage(i, states[i], nextStepSizes[i] / 2, firstStageDerivatives[i]);
      extrapolateState(states[i], nextStepSizes[i] / 2, firstStageDerivatives[i], midpoints[i]);
    }
  }

  private void applyMidpointStep() {
    double minStepSize = dt / MAX_STEP_REDUCTION;
    for (int i = 0; i < rolloutCount; i++) {
      double stepSize = nextStepSizes[i];
      evaluateStage(i, midpoints[i], stepSize / 2, derivatives);
      if (fastStateSolver != null) {
        fastStateSolver.addLastDisplacement(states[i]);
      }
      double change = computeDerivativeChange(firstStageDerivatives[i]);
      commitStep(i, change > MAX_DERIVATIVE_CHANGE && stepSize > minStepSize ? 0 : stepSize);
      double factor =
          change * MAX_STEP_GROWTH > TARGET_DERIVATIVE_CHANGE
              ? TARGET_DERIVATIVE_CHANGE / change
              : MAX_STEP_GROWTH;
      nextStepSizes[i] = Math.clamp(stepSize * factor, minStepSize, dt);
    }
  }

  /// Writes the explicit part of dx/dt and the cost rate of rollout i at `state` to `result`. Any
  /// fast states of `state` are first advanced by `stageSeconds`.
  private void evaluateStage(int i, double[] state, double stageSeconds, double[] result) {
    double[] gradient = values.getFeatureGradient(i);
    if (fastStateSolver == null) {
      dynamics.evaluate(state, gradient, noise.getSignals(i), result);
    } else {
      fastStateSolver.advanceFastStates(state, gradient, noise.getSignals(i), stageSeconds, result);
    }
  }

  /// Returns |derivatives − firstStage| / |firstStage|, in half-ranges.
  private double computeDerivativeChange(double[] firstStage) {
    double squaredChange = 0;
    double squaredNorm = Double.MIN_NORMAL;
    for (int j = 0; j < inverseHalfRanges.length; j++) {
      double normalized = firstStage[j] * inverseHalfRanges[j];
      double difference = derivatives[j] * inverseHalfRanges[j] - normalized;
      squaredChange += difference * difference;
      squaredNorm += normalized * normalized;
    }
    return Math.sqrt(squaredChange / squaredNorm);
  }

  private void commitStep(int i, double stepSize) {
    stepSeconds[i] = stepSize;
    stepCosts[i] = stepSize * derivatives[n];
    extrapolateState(states[i], stepSize, derivatives, states[i]);
  }

  /// Computes result = state + stepSize × derivative, then wraps angles and clamps other states.
  private void extrapolateState(
      double[] state, double stepSize, double[] derivative, double[] result) {
    for (int j = 0; j < periods.length; j++) {
      double x = state[j] + stepSize * derivative[j];
      if (periods[j] > 0) {
        result[j] = x - periods[j] * Math.floor(x / periods[j] + 0.5);
      } else {
        // NaN fails both comparisons and propagates to the target.
        result[j] = x < lowerBounds[j] ? lowerBounds[j] : x > upperBounds[j] ? upperBounds[j] : x;
      }
    }
  }
}
