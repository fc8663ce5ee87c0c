package org.ctrlbench.benchmarks.ipa;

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

/// One IPA trial on the hypersonic vehicle, from resolving its settings to its policy.
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Fork(1)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 3, time = 1)
public class IpaBenchmark {
  private final Trainer trainer = new Trainer(Tasks.load("hsv"));

  @Param({"paper", "default"})
  public String preset = "paper";

  @Benchmark
  public Learned runTrial() {
    Request request =
        Request.of("ipa")
            .withPreset(Preset.parse(preset))
            .withActual("nu", 0.75)
            .withThreadCount(1);
    return trainer.trial(request).learn(ProgressListener.SILENT).outcome().getLearnedOrThrow();
  }
}
