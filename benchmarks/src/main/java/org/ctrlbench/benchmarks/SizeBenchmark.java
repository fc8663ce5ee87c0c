package org.ctrlbench.benchmarks;

import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.ctrlbench.envs.task.Tasks;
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

/// The time from a task file to a checked model through the Java API, by the number of states.
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Fork(1)
@Warmup(iterations = 1, time = 3)
@Measurement(iterations = 2, time = 1)
public class SizeBenchmark {
  @Param({"1", "6", "12", "20"})
  public int states;

  @Param({"lqr", "ipa", "radp", "cfvi"})
  public String method = "";

  @Benchmark
  public Model trainModel() {
    String taskFile = "benchmarks/plants/states-" + states + ".toml";
    var trainer =
        new Trainer(Tasks.readTask(Path.of(System.getProperty("ctrlbench.root"), taskFile)));
    return trainer.train(Request.of(method).withActual("gain", 0.8)).model().orElseThrow();
  }
}
