package org.ctrlbench.envs.sampling;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.ctrlbench.envs.scenario.Disturbance;
import org.ctrlbench.envs.scenario.Scenario;

/// Converts the command c that has arrived to the input that is applied to the plant:
///
/// ```
/// τ da/dt = (c − trim) − a,    or a = c − trim without a lag
/// applied = trim + gain · a + noise + disturbances(t)
/// ```
///
/// All vectors are in the loop's input coordinates. The set of active disturbances is selected for
/// each span between their edges, so the applied input is smooth within a span. Not thread-safe.
public final class Actuator {
  private final double[] trimInput;
  private final double[][] inputMatrix;
  private final int stateOffset;
  final double gain;
  final double lagRate;
  private final List<Disturbance> disturbances;
  private final double[] noiseLevels;
  private final boolean isIdeal;

  private final double[] constantDisturbance;
  private final double[] applied;

  /// In ascending order of their rows.
  private Sine[] activeSines = {};

  private double selectionTime = Double.POSITIVE_INFINITY;
  private double nextEdgeTime = Double.POSITIVE_INFINITY;

  /// Creates the actuator of `scenario`.
  ///
  /// @param inputMatrix converts a change of the physical input to the loop's coordinates
  /// @param stateOffset the index of a in the loop state
  public Actuator(Scenario scenario, double[] trimInput, double[][] inputMatrix, int stateOffset) {
    this.trimInput = trimInput.clone();
    this.inputMatrix = inputMatrix;
    this.stateOffset = stateOffset;
    this.gain = scenario.getInputGain();
    double timeConstant = scenario.getActuatorTimeConstant();
    this.lagRate = timeConstant > 0 ? 1 / timeConstant : 0;
    this.disturbances = scenario.getDisturbances();
    this.noiseLevels = new double[trimInput.length];
    Arrays.setAll(noiseLevels, scenario::getInputNoise);
    this.isIdeal =
        gain == 1
            && lagRate == 0
            && disturbances.isEmpty()
            && Arrays.equals(noiseLevels, new double[noiseLevels.length]);
    this.constantDisturbance = new double[trimInput.length];
    this.applied = new double[trimInput.length];
  }

  /// Returns the length of a, which starts at 0.
  public int getStateCount() {
    return lagRate == 0 ? 0 : trimInput.length;
  }

  public double[] getTrimInput() {
    return trimInput.clone();
  }

  /// Selects the disturbances that are active at `time`, and returns the next time at which one
  /// starts or ends; infinity if none does.
  public double selectDisturbances(double time) {
    if (disturbances.isEmpty() || (selectionTime <= time && time < nextEdgeTime)) {
      return nextEdgeTime;
    }
    selectionTime = time;
    nextEdgeTime = Double.POSITIVE_INFINITY;
    Arrays.fill(constantDisturbance, 0);
    for (Disturbance disturbance : disturbances) {
      double edge = time < disturbance.start() ? disturbance.start() : disturbance.end();
      nextEdgeTime = edge > time ? Math.min(nextEdgeTime, edge) : nextEdgeTime;
      if (disturbance.isActive(time) && disturbance.period() == 0) {
        addPhysicalInput(disturbance.inputIndex(), disturbance.amplitude(), constantDisturbance);
      }
    }
    var sines = new ArrayList<Sine>();
    for (int row = 0; row < inputMatrix.length; row++) {
      for (Disturbance disturbance : disturbances) {
        double weight = inputMatrix[row][disturbance.inputIndex()];
        if (disturbance.isActive(time) && disturbance.period() > 0 && weight != 0) {
          sines.add(new Sine(disturbance, row, weight));
        }
      }
    }
    activeSines = sines.toArray(Sine[]::new);
    return nextEdgeTime;
  }

  /// Writes the noise that is held with command `sampleIndex` to `noise`.
  public void drawNoise(NoiseStream stream, long sampleIndex, double[] noise) {
    for (int j = 0; j < noiseLevels.length; j++) {
      double value =
          noiseLevels[j] > 0 ? noiseLevels[j] * stream.drawInputNoise(sampleIndex, j) : 0;
      for (int row = 0; row < noise.length; row++) {
        noise[row] = (j == 0 ? 0 : noise[row]) + inputMatrix[row][j] * value;
      }
    }
  }

  /// Returns the applied input, in `command` itself or in an array that the next call overwrites.
  public double[] computeAppliedInput(
      double time, double[] loopState, double[] command, double[] noise) {
    if (isIdeal) {
      return command;
    }
    for (int j = 0; j < applied.length; j++) {
      double deviation = lagRate == 0 ? command[j] - trimInput[j] : loopState[stateOffset + j];
      applied[j] = gain * deviation + (trimInput[j] + noise[j] + constantDisturbance[j]);
    }
    for (Sine sine : activeSines) {
      applied[sine.row] += sine.computeValue(time);
    }
    return applied;
  }

  /// Writes the argument of a [FusedDerivative], without the sines.
  public void computeHeldInput(double[] command, double[] noise, double[] heldInput) {
    for (int j = 0; j < command.length; j++) {
      heldInput[j] = command[j];
      heldInput[command.length + j] = noise[j] + constantDisturbance[j];
    }
  }

  /// Adds the sines at `time` to a result of [#computeHeldInput], in place of any earlier ones.
  public void updateSines(double time, double[] noise, double[] heldInput) {
    int previousRow = -1;
    for (Sine sine : activeSines) {
      int row = sine.row;
      int index = noise.length + row;
      double sum = row == previousRow ? heldInput[index] : noise[row] + constantDisturbance[row];
      heldInput[index] = sum + sine.computeValue(time);
      previousRow = row;
    }
  }

  /// Writes da/dt to its entries of `derivative`.
  public void computeDerivative(double[] loopState, double[] command, double[] derivative) {
    for (int j = 0; lagRate != 0 && j < trimInput.length; j++) {
      derivative[stateOffset + j] =
          lagRate * (command[j] - trimInput[j] - loopState[stateOffset + j]);
    }
  }

  /// The part of an active sinusoidal disturbance in one entry of the loop's input.
  private static final class Sine {
    private static final int CACHE_BIT_COUNT = 6;
    private static final long HASH_MULTIPLIER = 0x9e3779b97f4a7c15L;

    private final int row;
    private final double amplitude;
    private final double start;
    private final double frequency;
    private final SineEvaluator evaluator = new SineEvaluator();

    // A direct-mapped cache, because the trajectories of a batch have the same stage times.
    private final double[] cachedTimes = new double[1 << CACHE_BIT_COUNT];
    private final double[] cachedValues = new double[1 << CACHE_BIT_COUNT];

    Sine(Disturbance disturbance, int row, double weight) {
      this.row = row;
      this.amplitude = weight * disturbance.amplitude();
      this.start = disturbance.start();
      this.frequency = 2 * Math.PI / disturbance.period();
      Arrays.fill(cachedTimes, Double.NaN);
    }

    double computeValue(double time) {
      int index =
          (int)
              ((Double.doubleToRawLongBits(time) * HASH_MULTIPLIER)
                  >>> (Long.SIZE - CACHE_BIT_COUNT));
      if (cachedTimes[index] != time) {
        cachedTimes[index] = time;
        cachedValues[index] = amplitude * evaluator.computeSine(frequency * (time - start));
      }
      return cachedValues[index];
    }
  }

  private void addPhysicalInput(int inputIndex, double value, double[] input) {
    for (int j = 0; j < input.length; j++) {
      input[j] += inputMatrix[j][inputIndex] * value;
    }
  }
}
