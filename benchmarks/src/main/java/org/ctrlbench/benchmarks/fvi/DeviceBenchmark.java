package org.ctrlbench.benchmarks.fvi;

import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.models.method.Device;
import org.ctrlbench.models.method.Learned;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.method.ProgressListener;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.Trainer;
import org.ctrlbench.models.run.Trial;
import org.ctrlbench.numerics.concurrent.ParallelExecutor;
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

/// Complete cFVI runs on one device, with all seeds at once. The set-up compiles the kernels. The
/// HSV starts from its pretrained network, in place of a warm start.
@State(Scope.Benchmark)
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.SECONDS)
@Fork(1)
@Warmup(iterations = 0)
@Measurement(iterations = 1)
@SuppressWarnings("NullAway.Init") // JMH calls setUp.
public class DeviceBenchmark {
  @Param({"hsv-paper", "pendulum-paper", "pendulum-default"})
  public String workload;

  @Param({"1", "20"})
  public int seeds;

  @Param("GPU")
  public Device device;

  private List<Trial> trials;

  @Setup
  public void setUp() {
    Request request = Request.of("cfvi").withDevice(device).withThreadCount(1);
    if (workload.endsWith("-paper")) {
      request = request.withPreset(Preset.PAPER);
    }
    if (workload.equals("hsv-paper")) {
      request = request.withSetting("start_from=hsv-cfvi");
    }
    trials = createTrials(request.withSetting("iterations=2").withSetting("fit.epochs=1"));
    trainSeeds();
    trials = createTrials(request);
  }

  @Benchmark
  public List<Learned> trainSeeds() {
    return ParallelExecutor.mapIndices(
        seeds,
        seeds,
        seed -> trials.get(seed).learn(ProgressListener.SILENT).outcome().getLearnedOrThrow());
  }

  private List<Trial> createTrials(Request request) {
    var trainer = new Trainer(Tasks.load(workload.substring(0, workload.indexOf('-'))));
    List<Trial> created =
        IntStream.range(0, seeds).mapToObj(seed -> trainer.trial(request.withSeed(seed))).toList();
    created.forEach(Trial::validateSettings);
    return created;
  }
}
