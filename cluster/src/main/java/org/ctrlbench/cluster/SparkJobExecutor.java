package org.ctrlbench.cluster;

import java.io.Serializable;
import java.util.List;
import java.util.function.Consumer;
import org.apache.spark.SparkConf;
import org.apache.spark.TaskContext;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.experiments.execution.JobBatch;
import org.ctrlbench.experiments.execution.JobExecutor;
import org.ctrlbench.experiments.execution.RemoteJobRunner;
import org.ctrlbench.experiments.trial.Job;
import org.ctrlbench.experiments.trial.TrialResult;
import scala.Function1;
import scala.collection.Iterator;
import scala.reflect.ClassTag;
import scala.runtime.BoxedUnit;

/// Runs each job as one Spark task. Spark schedules the tasks, retries those of a lost executor and
/// returns the results. Executors are allocated only during [#executeJobs].
final class SparkJobExecutor implements JobExecutor {
  /// The options of `bin/jvm.options` that training depends on. Spark adds the Vector API itself.
  private static final String JAVA_OPTIONS =
      "-Xss8m -Dfile.encoding=UTF-8 --add-exports=java.base/jdk.internal.module=ALL-UNNAMED"
          + " --enable-native-access=ALL-UNNAMED --sun-misc-unsafe-memory-access=allow"
          + " -XX:+UseCountedLoopSafepoints -XX:LoopStripMiningIter=1000";

  private static final String JAVA_OPTIONS_KEY = "spark.executor.extraJavaOptions";

  private final SparkConf conf;

  /// Adds defaults to a copy of `userConf`, whose settings take precedence.
  SparkJobExecutor(SparkConf userConf) {
    conf = userConf.clone();
    // Local mode must use the driver's classes: a JVM loads ND4J's native library only once.
    boolean localMode = conf.get("spark.master", "").matches("local(\\[.*)?");
    conf.setIfMissing("spark.executor.userClassPathFirst", String.valueOf(!localMode));
    // One task for each executor, so that the default heap of 1 GB suffices on a node of any size.
    int coreCount = (int) Math.ceil(conf.getDouble("spark.task.cpus", 1));
    conf.setIfMissing("spark.executor.cores", String.valueOf(coreCount));
    // Results are stored on arrival, so their total size needs no limit.
    conf.setIfMissing("spark.driver.maxResultSize", "0");
    conf.setIfMissing("spark.log.level", "WARN");
    conf.setIfMissing("spark.ui.showConsoleProgress", "false");
    conf.set(JAVA_OPTIONS_KEY, (JAVA_OPTIONS + " " + conf.get(JAVA_OPTIONS_KEY, "")).strip());
  }

  @Override
  public void executeJobs(JobBatch batch, Consumer<TrialResult> resultConsumer) {
    String trialCount = MessageFormats.formatCount(Job.countTrials(batch.jobs()), "trial");
    batch.listener().beginStage("Running %s on the cluster".formatted(trialCount));
    Consumer<TrialResult> reportingConsumer = batch.addProgressReporting(resultConsumer);
    List<String> encodedJobs = batch.jobs().stream().map(RemoteJobRunner::encodeJob).toList();
    try (var spark = new JavaSparkContext(conf)) {
      // Unlike collect, runJob passes each result to the handler on arrival and retains none.
      spark
          .sc()
          .runJob(
              spark.parallelize(encodedJobs, encodedJobs.size()).rdd(),
              new JobFunction(spark.broadcast(new RemoteJobRunner(batch.config()))),
              (_, response) -> {
                RemoteJobRunner.decodeResults(response).forEach(reportingConsumer);
                return BoxedUnit.UNIT;
              },
              ClassTag.<String>apply(String.class));
    } catch (Exception e) {
      // Scala throws checked exceptions without declaring them.
      if (e.getCause() instanceof BadInputException inputError) {
        throw inputError;
      }
      String reason = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
      throw new BadInputException(ClusterError.JOB_ABORTED, reason).withCause(e);
    }
  }

  /// Runs the one job of a partition on an executor.
  private record JobFunction(Broadcast<RemoteJobRunner> runner)
      implements Function1<Iterator<String>, String>, Serializable {
    @Override
    public String apply(Iterator<String> partition) {
      int threadCount = Math.max(1, TaskContext.get().cpuAmount().toInt());
      return runner.value().runJob(partition.next(), threadCount);
    }
  }
}
