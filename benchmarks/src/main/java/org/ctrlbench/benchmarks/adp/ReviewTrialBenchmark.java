package org.ctrlbench.benchmarks.adp;

import java.util.concurrent.TimeUnit;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.method.Learned;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.method.ProgressListener;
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

/// Times one trial of the review's first evaluation from (1, 1), on one thread. It includes
/// resolving the settings, preparing, collecting data and learning.
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Fork(1)
@Warmup(iterations = 5, time = 1)
@Measurement(iterations = 4, time = 1)
public class ReviewTrialBenchmark {
  @Param({"irl", "spi", "radp", "ctvi"})
  public String method = "";

  private final Trainer trainer = new Trainer(Tasks.load("vrabie"));

  @Benchmark
  public Learned runTrial() {
    Request request =
        Request.of(method).withPreset(Preset.PAPER).withInitialState(1, 1).withThreadCount(1);
    return trainer.trial(request).learn(ProgressListener.SILENT).outcome().getLearnedOrThrow();
  }
}
