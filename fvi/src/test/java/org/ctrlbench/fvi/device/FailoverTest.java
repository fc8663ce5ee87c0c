package org.ctrlbench.fvi.device;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import org.ctrlbench.envs.math.Range;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.fvi.backend.FviBackend;
import org.ctrlbench.fvi.backend.FviSession;
import org.ctrlbench.fvi.backend.OptimizerSpec;
import org.ctrlbench.fvi.backend.RolloutSpec;
import org.ctrlbench.fvi.backend.TargetSpec;
import org.ctrlbench.fvi.backend.ValidationSpec;
import org.ctrlbench.fvi.backend.cpu.CpuBackend;
import org.ctrlbench.fvi.backend.opencl.OpenClBackend;
import org.ctrlbench.fvi.backend.opencl.driver.OpenClFunction;
import org.ctrlbench.fvi.network.NetworkArchitecture;
import org.ctrlbench.fvi.network.RandomNetworks;
import org.ctrlbench.fvi.problem.FeatureMap;
import org.ctrlbench.fvi.problem.RolloutPerturbation;
import org.ctrlbench.fvi.problem.SymbolicClosedLoop;
import org.ctrlbench.fvi.settings.IntegrationScheme;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.score.TerminationCriteria;
import org.junit.jupiter.api.Test;

/// A run whose device fails must end with the weights of an undisturbed run, up to rounding. A lost
/// or repeated optimizer step would move a weight by about the learning rate, 0.01.
class FailoverTest {
  private static final int ITERATION_COUNT = 3;

  private final Problem problem = Problem.of(Tasks.parseTask("scalar", SelfCheck.TASK));
  private final SymbolicClosedLoop loop =
      new SymbolicClosedLoop(
          problem, FeatureMap.createIdentity(problem.coordinates()), List.of(), true);
  private final MockDriver driver = new MockDriver();
  private final FviBackend backend =
      new FailoverBackend(new OpenClBackend(driver.listDevices().getFirst()), new CpuBackend());

  private record RunResult(float[] weights, Optional<String> warning) {}

  @Test
  void continuesOnCpuWheneverDeviceIsLost() {
    float[] expected = runIterations(new CpuBackend()).weights();
    assertEquals(Optional.empty(), runIterations(backend).warning());
    int warningCount = 0;
    // The stride is prime, so that the failures fall on different functions. The loop ends when a
    // run has finished before its failing call.
    for (int offset = 0; ; offset += 13) {
      driver.firstFailingCall = driver.callCount + offset;
      RunResult result = runIterations(backend);
      assertArrayEquals(expected, result.weights(), 1e-4f, "failure at call " + offset);
      assertEquals(0, driver.liveBufferCount, "failure at call " + offset);
      if (result.warning().isEmpty()) {
        break;
      }
      warningCount++;
    }
    assertTrue(warningCount > 20, "only %s runs failed".formatted(warningCount));
  }

  @Test
  void continuesOnCpuWhenAnyAllocationFails() {
    float[] expected = runIterations(new CpuBackend()).weights();
    runIterations(backend);
    driver.failingFunction = OpenClFunction.CREATE_BUFFER;
    driver.errorCode = MockDriver.CL_MEM_OBJECT_ALLOCATION_FAILURE;
    for (int offset : new int[] {0, 20, 100}) {
      driver.firstFailingCall = driver.callCount + offset;
      RunResult result = runIterations(backend);
      assertArrayEquals(expected, result.weights(), 1e-4f);
      assertTrue(result.warning().orElseThrow().contains("CL_MEM_OBJECT_ALLOCATION_FAILURE"));
      assertEquals(0, driver.liveBufferCount);
    }
  }

  private RunResult runIterations(FviBackend runBackend) {
    List<double[]> states =
        IntStream.range(0, 48).mapToObj(i -> new double[] {0.5 + i / 24.0}).toList();
    var rollout =
        new RolloutSpec(
            RolloutPerturbation.NONE,
            IntegrationScheme.EULER,
            0.05,
            List.of(Math.PI),
            List.of(Range.UNLIMITED));
    var weights =
        RandomNetworks.createWeights(new NetworkArchitecture(2, 2, 8, 1, false), 2, new Random(1));
    try (FviSession session = runBackend.openSession(loop, weights, 1)) {
      for (int iteration = 0; iteration < ITERATION_COUNT; iteration++) {
        session.fitNetwork(
            session.computeTargets(states, rollout, new TargetSpec(3, 0.8, 0, 100, false), 0),
            new OptimizerSpec(2, 48, 0.01),
            iteration);
        var validation = new ValidationSpec(TerminationCriteria.SCORING, 1, 2, 0, List.of(0));
        assertEquals(2, session.validatePolicy(states, rollout, validation).getFirst().stepCount());
      }
      return new RunResult(session.getWeights().members().getLast(), session.getWarning());
    }
  }
}
