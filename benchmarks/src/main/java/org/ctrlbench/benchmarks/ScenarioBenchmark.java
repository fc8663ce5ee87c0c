package org.ctrlbench.benchmarks;

import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.budget.BudgetMeter;
import org.ctrlbench.envs.scenario.Scenario;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.envs.step.StepBatch;
import org.ctrlbench.envs.step.StepPlant;
import org.ctrlbench.envs.step.StepResult;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.policy.Policy;
import org.ctrlbench.models.problem.Problem;
import org.ctrlbench.models.problem.Scenarios;
import org.ctrlbench.models.score.Evaluator;
import org.ctrlbench.models.score.Score;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/// Samples per second on one core, for the four-state `cart-pendulum` with fractional delays, a
/// lag, a gain, both noises, quantization and two disturbances.
@State(Scope.Benchmark)
@BenchmarkMode(Mode.Throughput)
@OutputTimeUnit(TimeUnit.SECONDS)
@Fork(1)
@Warmup(iterations = 2, time = 2)
@Measurement(iterations = 3, time = 2)
public class ScenarioBenchmark {
  private static final int START_COUNT = 4;
  private static final int DRAW_COUNT = 32;

  /// The horizon of 60 s at 100 Hz. The runs without noise, and any beyond the horizon, are timed
  /// but not counted.
  private static final int SAMPLES_PER_DRAW = 6000;

  private static final int ENVIRONMENT_COUNT = 256;
  private static final int STEPS_PER_EPISODE = 200;

  private final Task task = Tasks.load("cart-pendulum");
  private final Problem problem = Problem.of(task);
  private final Scenario scenario =
      Scenarios.resolve(
          task,
          problem.scales(),
          ScenarioSpec.parse(
              "sample_time=0.01",
              "input_delay=0.013",
              "measurement_delay=0.004",
              "actuator_time_constant=0.02",
              "input_gain=0.9",
              "measurement_noise=0.002",
              "input_noise=0.002",
              "quantization.x1=0.001",
              "disturbances=[{input=u, shape=pulse, amplitude=1, start=2, duration=1},"
                  + " {input=u, shape=sine, amplitude=0.01, period=3}]"),
          Map.of());
  private final Policy policy = problem.createLqrPolicy();
  private final List<double[]> starts = problem.scales().initialStates().subList(0, START_COUNT);
  private final Evaluator evaluator =
      Evaluator.of(task, problem, scenario, 1).withDrawCount(DRAW_COUNT);
  private final StepBatch batch =
      new StepPlant(task, scenario, new BudgetMeter(Budget.UNLIMITED))
          .createBatch(ENVIRONMENT_COUNT);

  @Benchmark
  @OperationsPerInvocation(START_COUNT * DRAW_COUNT * SAMPLES_PER_DRAW)
  public Score scoreLinearController() {
    return evaluator.score(policy, starts);
  }

  @Benchmark
  @OperationsPerInvocation(ENVIRONMENT_COUNT * STEPS_PER_EPISODE)
  public double stepEnvironments() {
    double[][] inputs = new double[ENVIRONMENT_COUNT][];
    for (int index = 0; index < ENVIRONMENT_COUNT; index++) {
      inputs[index] = policy.control(batch.resetEpisode(index, index, starts.getFirst()));
    }
    double cost = 0;
    for (int step = 0; step < STEPS_PER_EPISODE; step++) {
      List<StepResult> results = batch.applyInputs(inputs);
      for (int index = 0; index < ENVIRONMENT_COUNT; index++) {
        inputs[index] = policy.control(results.get(index).observation());
        cost += results.get(index).cost();
      }
    }
    return cost;
  }
}
