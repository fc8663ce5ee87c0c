package org.ctrlbench.benchmarks.fvi;

import static org.ctrlbench.fvi.backend.cpu.kernel.FloatKernels.BLOCK_SIZE;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.ctrlbench.fvi.backend.OptimizerSpec;
import org.ctrlbench.fvi.backend.cpu.EnsembleEvaluator;
import org.ctrlbench.fvi.backend.cpu.EnsembleTrainer;
import org.ctrlbench.fvi.backend.cpu.TrainingSet;
import org.ctrlbench.fvi.backend.cpu.kernel.KernelLoader;
import org.ctrlbench.fvi.network.EnsembleWeights;
import org.ctrlbench.fvi.network.NetworkArchitecture;
import org.ctrlbench.numerics.concurrent.ParallelExecutor;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/// The two hot operations of FVI. The default architecture is the published network of the HSV.
@State(Scope.Benchmark)
@BenchmarkMode(Mode.AverageTime)
@Fork(1)
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 4, time = 1)
@SuppressWarnings("NullAway.Init") // JMH calls setUp.
public class NetworkBenchmark {
  private static final int STATE_COUNT = 16384;
  private static final int STEP_COUNT = 200;

  @Param("6")
  public int features;

  @Param("4")
  public int members;

  @Param("96")
  public int width;

  @Param("3")
  public int depth;

  @Param("256")
  public int batch;

  @Param({"1", "2"})
  public int threads;

  private final SplittableRandom random = new SplittableRandom(0);
  private final float[] values = new float[STATE_COUNT];
  private EnsembleWeights weights;
  private EnsembleEvaluator prototype;
  private float[] states;
  private TrainingSet trainingSet;

  /// Samples the weights, states and targets.
  @Setup
  public void setUp() {
    var architecture = new NetworkArchitecture(features, depth, width, 1, false);
    weights =
        new EnsembleWeights(
            architecture,
            Stream.generate(
                    () -> sampleGaussian(architecture.getParameterCount(), 1 / Math.sqrt(width)))
                .limit(members)
                .toList());
    prototype = new EnsembleEvaluator(KernelLoader.getKernels(), weights);
    states = sampleGaussian(STATE_COUNT * features, 1);
    int trainingStateCount = STEP_COUNT * batch;
    float[] inputs = sampleGaussian(trainingStateCount * features, 1);
    float[] lossWeights = new float[trainingStateCount];
    Arrays.fill(lossWeights, 1);
    trainingSet =
        new TrainingSet(inputs, inputs.clone(), sampleGaussian(trainingStateCount, 1), lossWeights);
  }

  /// Measures the ensemble's value and gradient, per state.
  @Benchmark
  @OperationsPerInvocation(STATE_COUNT)
  @OutputTimeUnit(TimeUnit.MICROSECONDS)
  public float[] computeValueAndGradient() {
    int blockLength = features * BLOCK_SIZE;
    ParallelExecutor.runJobs(
        threads,
        STATE_COUNT / BLOCK_SIZE,
        () -> {
          EnsembleEvaluator evaluator = prototype.createCopy();
          return blockIndex -> {
            System.arraycopy(states, blockIndex * blockLength, evaluator.inputs, 0, blockLength);
            System.arraycopy(states, blockIndex * blockLength, evaluator.errors, 0, blockLength);
            evaluator.evaluateBlock(BLOCK_SIZE);
            System.arraycopy(evaluator.values, 0, values, blockIndex * BLOCK_SIZE, BLOCK_SIZE);
          };
        });
    return values;
  }

  /// Measures one optimizer step of all members, including amortized shuffling and gathering.
  @Benchmark
  @OperationsPerInvocation(STEP_COUNT)
  @OutputTimeUnit(TimeUnit.MILLISECONDS)
  public EnsembleTrainer.FittedEnsemble fitStep() {
    return new EnsembleTrainer(
            KernelLoader.getKernels(), new OptimizerSpec(1, batch, 1e-4), threads)
        .fitEnsemble(weights, trainingSet, 0);
  }

  private float[] sampleGaussian(int length, double sigma) {
    float[] samples = new float[length];
    for (int i = 0; i < length; i++) {
      samples[i] = (float) (sigma * random.nextGaussian());
    }
    return samples;
  }
}
