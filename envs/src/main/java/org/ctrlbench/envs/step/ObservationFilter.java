package org.ctrlbench.envs.step;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.design.IntegralAction;
import org.ctrlbench.envs.design.IntegralState;
import org.ctrlbench.envs.plant.StateVariable;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.numerics.Internal;

/// Converts the measurements of one trajectory to observations, for training and for scoring alike.
/// It runs the task's integrators z and prefilters r about the nominal trim, with the sampled
/// equations of [IntegralAction]. The integrator of an output that has no sensor stays at 0. Not
/// thread-safe.
@Internal
public final class ObservationFilter {
  private final Frame frame;
  private final IntegralAction integralAction;
  private final double sampleTime;
  private final int[] measuredIndices;
  private final boolean[] isAngle;
  private final int[] prefilterIndices;
  private final List<String> names;

  private final double[] y;
  private final double[] zeroCommands;
  private final double[] integrals;
  private final double[] references;
  private final double[] nextValues;
  private final double[] integralRates;

  /// Creates a filter for the sensors that remain without `unmeasuredStates`.
  public ObservationFilter(Task task, List<Integer> unmeasuredStates, double sampleTime) {
    Coordinates coordinates = task.getCoordinates();
    List<StateVariable> states = task.equations().getStates();
    List<IntegralState> integrators = coordinates.integrators();
    this.frame = task.frame();
    this.integralAction = coordinates.getIntegralAction();
    this.sampleTime = sampleTime;
    this.measuredIndices =
        IntStream.range(0, states.size()).filter(i -> !unmeasuredStates.contains(i)).toArray();
    this.prefilterIndices =
        IntStream.range(0, integrators.size())
            .filter(k -> integrators.get(k).prefilterRate() > 0)
            .toArray();
    this.isAngle = new boolean[measuredIndices.length];
    var entryNames = new ArrayList<String>();
    for (int k = 0; k < measuredIndices.length; k++) {
      isAngle[k] = states.get(measuredIndices[k]).angle();
      entryNames.add(states.get(measuredIndices[k]).name());
    }
    integrators.forEach(z -> entryNames.add(coordinates.stateNames().get(z.index())));
    for (int k : prefilterIndices) {
      entryNames.add(coordinates.stateNames().get(integrators.get(k).outputIndex()) + "_reference");
    }
    this.names = List.copyOf(entryNames);
    this.y = new double[coordinates.size()];
    this.zeroCommands = new double[integrators.size()];
    this.integrals = zeroCommands.clone();
    this.references = zeroCommands.clone();
    this.nextValues = zeroCommands.clone();
    this.integralRates = zeroCommands.clone();
  }

  private ObservationFilter(ObservationFilter prototype) {
    this.frame = prototype.frame;
    this.integralAction = prototype.integralAction;
    this.sampleTime = prototype.sampleTime;
    this.measuredIndices = prototype.measuredIndices;
    this.isAngle = prototype.isAngle;
    this.prefilterIndices = prototype.prefilterIndices;
    this.names = prototype.names;
    this.y = new double[prototype.y.length];
    this.zeroCommands = prototype.zeroCommands;
    this.integrals = zeroCommands.clone();
    this.references = zeroCommands.clone();
    this.nextValues = zeroCommands.clone();
    this.integralRates = zeroCommands.clone();
  }

  /// Returns a filter for another trajectory, which shares the compiled equations.
  public ObservationFilter createSibling() {
    return new ObservationFilter(this);
  }

  /// See [StepPlant#getObservationNames].
  public List<String> getObservationNames() {
    return names;
  }

  /// Starts a trajectory at its first physical `measurement`, with all commands at 0.
  public void startTrajectory(double[] measurement) {
    startTrajectory(measurement, zeroCommands);
  }

  /// Starts a trajectory with `commands`, the commanded output of each integrator in design units.
  public void startTrajectory(double[] measurement, double[] commands) {
    frame.insertPhysicalState(measurement, y);
    integralAction.computeInitialReferences(y, commands, references);
    replaceUnmeasured(references);
    Arrays.fill(integrals, 0);
  }

  /// Returns a new array with the observation of the current sample's `measurement`.
  public double[] createObservation(double[] measurement) {
    double[] observation = new double[names.size()];
    int count = 0;
    for (int index : measuredIndices) {
      double value = measurement[index];
      if (isAngle[count]) {
        double deviation = value - frame.getTrim().getState(index);
        value -= 2 * Math.PI * Math.floor(deviation / (2 * Math.PI) + 0.5);
      }
      observation[count++] = value;
    }
    for (double integral : integrals) {
      observation[count++] = integral;
    }
    for (int k : prefilterIndices) {
      observation[count++] = references[k];
    }
    return observation;
  }

  /// Advances z and r by one sample, with all commands at 0.
  public double[] advanceSample(double[] measurement, double[] physicalInput) {
    return advanceSample(measurement, physicalInput, zeroCommands);
  }

  /// Advances z and r by one sample, in which `physicalInput`, limited or not, is commanded.
  ///
  /// @return dz/dt during that sample, in an array that the next call overwrites
  public double[] advanceSample(double[] measurement, double[] physicalInput, double[] commands) {
    if (integrals.length == 0) {
      return integralRates;
    }
    frame.insertPhysicalState(measurement, y);
    integralAction.computeOutputErrors(y, references, commands, integralRates);
    replaceUnmeasured(integralRates);
    double[] v = frame.toDesignInput(physicalInput);
    frame.saturateInput(v);
    frame.applyAntiWindup(integralRates, v);
    integralAction.computeNextIntegrals(integrals, integralRates, sampleTime, nextValues);
    System.arraycopy(nextValues, 0, integrals, 0, integrals.length);
    integralAction.computeNextReferences(references, commands, sampleTime, nextValues);
    System.arraycopy(nextValues, 0, references, 0, references.length);
    return integralRates;
  }

  private static void replaceUnmeasured(double[] values) {
    for (int k = 0; k < values.length; k++) {
      values[k] = Double.isNaN(values[k]) ? 0 : values[k];
    }
  }
}
