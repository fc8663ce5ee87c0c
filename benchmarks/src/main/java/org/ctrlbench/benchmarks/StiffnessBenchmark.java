package org.ctrlbench.benchmarks;

import java.util.List;
import java.util.concurrent.TimeUnit;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.optimum.OptimalCostEstimator;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Trainer;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/// The time from a task to a checked model, and to its best known cost, by the ratio of an
/// actuator's rate to that of the loop.
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Fork(1)
@Warmup(iterations = 1, time = 3)
@Measurement(iterations = 2, time = 1)
public class StiffnessBenchmark {
  @Param({"10", "1e6"})
  public double stiffnessRatio;

  @Benchmark
  public Model trainLqr() {
    return trainModel("lqr");
  }

  @Benchmark
  public Model trainIpa() {
    return trainModel("ipa");
  }

  @Benchmark
  public double[] estimateBestCosts() {
    Problem problem = Problem.of(createTask());
    return new OptimalCostEstimator(problem, problem.model())
        .estimateCosts(problem.scales().initialStates(), List.of(), 1);
  }

  private Model trainModel(String method) {
    return new Trainer(createTask()).train(Request.of(method)).model().orElseThrow();
  }

  private Task createTask() {
    return Tasks.parseTask(
        "stiff",
        """
        states = { x.range = 1, v.range = 1 }
        inputs.u = {}
        dynamics = { x = "v", v = "%s * (u - v)" }
        cost = { Q = [1, 1], R = [1] }
        """
            .formatted(stiffnessRatio));
  }
}
