package org.ctrlbench.experiments.recording;

import java.util.List;
import java.util.function.DoubleFunction;
import org.ctrlbench.envs.plant.InputVariable;
import org.ctrlbench.envs.sim.Controller;
import org.ctrlbench.models.policy.ControllerBatch;
import org.ctrlbench.models.policy.MeasurementLaw;
import org.ctrlbench.models.problem.Problem;

/// Runs a [MeasurementLaw] with a probe for one sampled episode. The law is told the input that was
/// sent, so its estimator does not take the probe for a disturbance. Not thread-safe.
final class MeasurementLawController implements Controller {
  private static final int[] TRAJECTORY_INDICES = {0};

  private final ControllerBatch batch;
  private final DoubleFunction<double[]> probe;
  private final List<InputVariable> inputs;
  private final double[] zeroCommands;
  private boolean hasStarted;

  /// Creates the controller, where `probe` gives the addition to the physical input at each time.
  MeasurementLawController(
      MeasurementLaw law,
      Problem problem,
      List<InputVariable> inputs,
      DoubleFunction<double[]> probe) {
    this.batch = law.createBatch(1);
    this.probe = probe;
    this.inputs = inputs;
    this.zeroCommands = new double[problem.coordinates().integrators().size()];
  }

  @Override
  public void control(
      double time, double[] measurement, double[] noState, double[] input, double[] noDerivative) {
    if (!hasStarted) {
      batch.start(0, measurement);
      hasStarted = true;
    }
    batch.computeInputs(
        TRAJECTORY_INDICES, 1, new double[][] {measurement}, zeroCommands, new double[][] {input});
    double[] addition = probe.apply(time);
    for (int j = 0; j < input.length; j++) {
      input[j] = inputs.get(j).limit().clamp(input[j] + addition[j]);
    }
    batch.advance(0, input);
  }
}
