package org.ctrlbench.experiments.protocol;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.design.Coordinates;
import org.ctrlbench.envs.design.Frame;
import org.ctrlbench.envs.design.IntegralAction;
import org.ctrlbench.envs.design.IntegralState;
import org.ctrlbench.envs.step.ObservationFilter;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.models.policy.ControlSession;
import org.ctrlbench.models.policy.ControllerBatch;
import org.ctrlbench.models.policy.MeasurementLaw;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.policy.SampledLaw;
import org.ctrlbench.models.run.Model;
import org.jspecify.annotations.Nullable;

/// A saved controller as a function of the observations of its task's step environment. If it has
/// state, each row of a request is one trajectory. Not thread-safe.
final class ServedPolicy {
  private final Task task;
  private final Policy policy;
  private final List<String> observationNames;
  private final int[] measuredIndices;
  private final double[] zeroCommands;
  private @Nullable ControllerBatch batch;
  private List<ControlSession> sessions = List.of();
  private int trajectoryCount;
  private long sampleIndex;

  ServedPolicy(Model model) {
    task = model.task();
    policy = model.policy();
    List<Integer> unmeasuredStates =
        policy.law() instanceof MeasurementLaw law
            ? IntStream.range(0, task.equations().getStates().size())
                .boxed()
                .filter(i -> !law.getMeasuredIndices().contains(i))
                .toList()
            : List.of();
    observationNames = new ObservationFilter(task, unmeasuredStates, 0).getObservationNames();
    measuredIndices =
        IntStream.range(0, task.equations().getStates().size())
            .filter(i -> !unmeasuredStates.contains(i))
            .toArray();
    zeroCommands = new double[task.getCoordinates().integrators().size()];
  }

  List<String> getObservationNames() {
    return observationNames;
  }

  List<String> getActionNames() {
    return task.equations().getInputNames();
  }

  /// Returns null if the controller has no state.
  @Nullable Double getSampleTime() {
    return policy.law() instanceof SampledLaw law ? law.getSamplePeriodSeconds() : null;
  }

  /// Reads whether this is the first sample, and the observations. Returns the actions.
  byte[] computeActions(ByteBuffer payload) {
    boolean isFirstSample = payload.getInt() != 0;
    double[][] observations = Payloads.readRows("An observation", payload, observationNames.size());
    if (isFirstSample) {
      trajectoryCount = observations.length;
      sampleIndex = 0;
    } else if (policy.law() instanceof SampledLaw && observations.length != trajectoryCount) {
      throw new BadInputException(
          ProtocolError.BATCH_SIZE_CHANGED, trajectoryCount, observations.length);
    }
    double[][] actions =
        policy.law() instanceof MeasurementLaw law
            ? stepMeasurementLaw(law, observations)
            : applyStateFeedback(observations);
    sampleIndex++;
    return Payloads.writeRows(actions);
  }

  /// Such a law has its own integrators, so it reads only the measured states.
  private double[][] stepMeasurementLaw(MeasurementLaw law, double[][] observations) {
    int count = observations.length;
    double[][] measurements =
        Arrays.stream(observations).map(this::extractState).toArray(double[][]::new);
    if (batch == null || sampleIndex == 0) {
      batch = law.createBatch(count);
      for (int k = 0; k < count; k++) {
        batch.start(k, measurements[k]);
      }
    }
    double[][] inputs = new double[count][getActionNames().size()];
    batch.computeInputs(
        IntStream.range(0, count).toArray(), count, measurements, zeroCommands, inputs);
    for (int k = 0; k < count; k++) {
      batch.advance(k, inputs[k]);
    }
    return inputs;
  }

  private double[][] applyStateFeedback(double[][] observations) {
    Frame frame = policy.frame();
    int count = observations.length;
    double[][] y = new double[count][];
    double[][] e = new double[count][frame.getCoordinates().size()];
    double[][] v = new double[count][getActionNames().size()];
    Arrays.setAll(y, k -> convertObservation(observations[k], e[k]));
    if (policy.law() instanceof SampledLaw law) {
      if (sampleIndex == 0) {
        sessions = IntStream.range(0, count).mapToObj(_ -> law.createSession()).toList();
      }
      for (int k = 0; k < count; k++) {
        sessions.get(k).computeInput(sampleIndex * law.getSamplePeriodSeconds(), e[k], y[k], v[k]);
        frame.saturateInput(v[k]);
      }
    } else {
      policy.act(e, y, v, count);
    }
    return Arrays.stream(v).map(frame::toPhysicalInput).toArray(double[][]::new);
  }

  /// Returns the design state, and writes the error that the law sees.
  private double[] convertObservation(double[] observation, double[] error) {
    Coordinates coordinates = policy.frame().getCoordinates();
    List<IntegralState> integrators = coordinates.integrators();
    double[] y = policy.frame().toDesignState(extractState(observation));
    double[] references = new double[integrators.size()];
    int referenceIndex = measuredIndices.length + integrators.size();
    for (int k = 0; k < integrators.size(); k++) {
      y[integrators.get(k).index()] = observation[measuredIndices.length + k];
      references[k] = integrators.get(k).prefilterRate() > 0 ? observation[referenceIndex++] : 0;
    }
    IntegralAction integralAction = coordinates.getIntegralAction();
    double[] outputErrors = new double[integrators.size()];
    integralAction.computeOutputErrors(y, references, zeroCommands, outputErrors);
    integralAction.computeStateError(y, outputErrors, error);
    return y;
  }

  /// Returns the physical state, with NaN where there is no sensor.
  private double[] extractState(double[] observation) {
    double[] x = new double[task.equations().getStates().size()];
    Arrays.fill(x, Double.NaN);
    for (int k = 0; k < measuredIndices.length; k++) {
      x[measuredIndices[k]] = observation[k];
    }
    return x;
  }
}
