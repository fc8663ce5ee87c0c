package org.ctrlbench.fvi.device;

import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.fvi.backend.FviBackend;
import org.ctrlbench.fvi.backend.FviSession;
import org.ctrlbench.fvi.backend.OptimizerSpec;
import org.ctrlbench.fvi.backend.RolloutSpec;
import org.ctrlbench.fvi.backend.TargetBatch;
import org.ctrlbench.fvi.backend.TargetSpec;
import org.ctrlbench.fvi.backend.cpu.CpuBackend;
import org.ctrlbench.fvi.backend.opencl.driver.DeviceException;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.network.NetworkArchitecture;
import org.ctrlbench.fvi.problem.FeatureMap;
import org.ctrlbench.fvi.problem.RolloutPerturbation;
import org.ctrlbench.fvi.problem.SymbolicClosedLoop;
import org.ctrlbench.fvi.settings.IntegrationScheme;
import org.ctrlbench.models.problem.Problem;

/// Runs one small iteration on a back end and on the CPU, and compares the targets and the loss.
final class SelfCheck {
  static final String TASK =
      """
      states.x = { range = "pi", angle = true }
      inputs.u.limit = 2
      dynamics.x = "sin(x) + u"
      cost = { Q = 1, R = 1 }
      """;

  /// Relative to the CPU's result. A correct device differs by about 10⁻⁶.
  private static final double TOLERANCE = 1e-3;

  private static final int STATE_COUNT = 48;

  /// @param loss the loss after two optimizer steps
  private record IterationResult(float[] targets, double loss) {}

  private SelfCheck() {}

  /// Returns the cause of a failure, or empty if `backend` agrees with the CPU.
  static Optional<String> findFailure(FviBackend backend) {
    Problem problem = Problem.of(Tasks.parseTask("self-check", TASK));
    var loop =
        new SymbolicClosedLoop(
            problem, FeatureMap.createIdentity(problem.coordinates()), List.of(), true);
    IterationResult expected = runIteration(new CpuBackend(), loop);
    try {
      IterationResult actual = runIteration(backend, loop);
      Optional<String> failure = Optional.empty();
      for (int i = 0; i < STATE_COUNT && failure.isEmpty(); i++) {
        failure = compareValues("target " + i, expected.targets()[i], actual.targets()[i]);
      }
      return failure.or(() -> compareValues("the loss", expected.loss(), actual.loss()));
    } catch (DeviceException e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }

  private static Optional<String> compareValues(String name, double expected, double actual) {
    return Math.abs(actual - expected) <= TOLERANCE * Math.abs(expected)
        ? Optional.empty()
        : Optional.of(
            "%s is %s, and %s on the CPU".formatted(name, (float) actual, (float) expected));
  }

  private static IterationResult runIteration(FviBackend backend, SymbolicClosedLoop loop) {
    var random = new SplittableRandom(1);
    var architecture = new NetworkArchitecture(2, 2, 8, 1, false);
    float[][] members = new float[2][architecture.getParameterCount()];
    for (float[] member : members) {
      for (int k = 0; k < member.length; k++) {
        member[k] = random.nextFloat(-0.5f, 0.5f);
      }
    }
    List<double[]> states =
        Stream.generate(() -> new double[] {random.nextDouble(0.5, 2.5)})
            .limit(STATE_COUNT)
            .toList();
    var rollout =
        new RolloutSpec(
            RolloutPerturbation.NONE,
            IntegrationScheme.EULER,
            0.05,
            List.of(Math.PI),
            List.of(Range.UNLIMITED));
    try (FviSession session =
        backend.openSession(loop, new EnsembleWeights(architecture, List.of(members)), 1)) {
      TargetBatch batch =
          session.computeTargets(states, rollout, new TargetSpec(4, 0.8, 0.1, 100, true), 0);
      double loss =
          session.fitNetwork(batch, new OptimizerSpec(3, STATE_COUNT, 0.01), 0).meanLoss();
      return new IterationResult(batch.getTargets(), loss);
    }
  }
}
