package org.ctrlbench.fvi.backend.cpu;

import static org.ctrlbench.fvi.backend.cpu.kernel.FloatKernels.BLOCK_SIZE;

import java.util.Arrays;
import java.util.function.DoubleSupplier;
import org.ctrlbench.envs.expr.CompiledFunction;
import org.ctrlbench.fvi.problem.SymbolicFunction;

/// The noise processes of one block of rollouts. Not thread-safe.
final class NoiseSampler {
  private final CompiledFunction update;
  private final double[] samples;
  private final double[] state;

  /// For each rollout, its signals followed by its noise state.
  private final double[][] outputs;

  /// @param update a [org.ctrlbench.fvi.problem.RolloutPerturbation#createNoiseUpdate]
  NoiseSampler(SymbolicFunction update) {
    this.update = update.compileFunction();
    state = new double[update.arguments().get(0).size()];
    samples = new double[update.arguments().get(1).size()];
    outputs = new double[BLOCK_SIZE][update.outputs().size()];
  }

  void resetStates() {
    for (double[] output : outputs) {
      Arrays.fill(output, 0);
    }
  }

  /// Draws the signals of the next step of rollout i.
  void sampleSignals(int i, DoubleSupplier gaussian) {
    double[] output = outputs[i];
    if (output.length > 0) {
      for (int k = 0; k < samples.length; k++) {
        samples[k] = gaussian.getAsDouble();
      }
      System.arraycopy(output, output.length - state.length, state, 0, state.length);
      update.evaluate(state, samples, CompiledFunction.UNUSED, output);
    }
  }

  /// Returns an array that starts with the current signals of rollout i.
  double[] getSignals(int i) {
    return outputs[i];
  }
}
