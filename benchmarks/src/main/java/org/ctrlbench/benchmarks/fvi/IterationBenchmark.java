package org.ctrlbench.benchmarks.fvi;

import java.util.concurrent.TimeUnit;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.method.Learned;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.method.ProgressListener;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.run.Trial;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/// One iteration at the published budget: rollouts, with any adversaries, and the fit.
@State(Scope.Benchmark)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.SECONDS)
@Fork(1)
@Warmup(iterations = 1)
@Measurement(iterations = 2)
@SuppressWarnings("NullAway.Init") // JMH calls setUp.
public class IterationBenchmark {
  @Param({"pendulum", "hsv"})
  public String task;

  @Param({"cfvi", "rfvi"})
  public String method;

  @Param({"1", "2"})
  public int threads;

  private Trial trial;

  @Setup
  public void setUp() {
    Request request =
        Request.of(method)
            .withPreset(Preset.PAPER)
            .withThreadCount(threads)
            .withSetting("iterations=1")
            .withSetting("warm_start.iterations=0")
            .withSetting("survey.every=0");
    trial = new Trainer(Tasks.load(task)).trial(request);
  }

  @Benchmark
  public Learned runIteration() {
    return trial.learn(ProgressListener.SILENT).outcome().getLearnedOrThrow();
  }
}
