package org.ctrlbench.experiments.execution;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.ctrlbench.experiments.storage.OutputDirectory;
import org.ctrlbench.experiments.storage.TrialRepository;
import org.ctrlbench.experiments.storage.TrialSummary;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.experiments.trial.Job;
import org.ctrlbench.experiments.trial.StudyContext;
import org.ctrlbench.experiments.trial.StudyListener;
import org.ctrlbench.experiments.trial.TrialRecord;
import org.ctrlbench.experiments.trial.TrialResult;

/// Assigns a study's jobs to the cluster or to this machine, and stores each result on arrival.
public final class JobScheduler {
  /// In a larger study the JIT compiler is warm anyway, so short trainings are not repeated.
  private static final int MAX_JOBS_WITH_WARM_TIMING = 40;

  /// The thread of a GPU trial mostly waits, and the back end batches the concurrent trials of one
  /// process. Fewer jobs than the minimum run in sequence, so that each has its own training time.
  private static final int MIN_CONCURRENT_GPU_JOB_COUNT = 6;

  private static final int MAX_CONCURRENT_GPU_JOB_COUNT = 32;

  private final StudyContext context;
  private final OutputDirectory directory;
  private final ExecutionOptions options;
  private final StudyListener listener;
  private final Map<TrialSpec.TrialGroupKey, Boolean> remotableByGroup = new HashMap<>();

  private final Map<TrialSpec.TrialGroupKey, Boolean> usesGpuByGroup = new HashMap<>();

  public JobScheduler(
      StudyContext context,
      OutputDirectory directory,
      ExecutionOptions options,
      StudyListener listener) {
    this.context = context;
    this.directory = directory;
    this.options = options;
    this.listener = listener;
  }

  /// Runs and stores `jobs`, and returns the trials with the status `failed` in job order.
  ///
  /// @param threadCount the total for the jobs that run on this machine
  /// @throws BadInputException if the disk cannot hold the results
  public List<TrialSummary> runJobs(List<Job> jobs, int threadCount) {
    TrialRepository repository = directory.getTrials();
    var diskSpace = DiskSpaceEstimator.of(directory.path(), jobs);
    var failedRecords = new ConcurrentHashMap<String, TrialRecord>();
    Consumer<TrialResult> resultConsumer =
        result -> {
          String key = result.record().key();
          diskSpace.recordTrialSize(key, repository.storeResult(result));
          if (!result.isReusable()) {
            failedRecords.put(key, result.record());
          }
        };
    // The trials of a budget list measure data, not time. They are a batch of their own, so that
    // they change neither the thread count nor the timing repeats of the others.
    executeJobs(
        jobs.stream().filter(Job::hasBudgetList).toList(), false, threadCount, resultConsumer);
    List<Job> timedJobs = jobs.stream().filter(job -> !job.hasBudgetList()).toList();
    executeJobs(
        timedJobs, timedJobs.size() <= MAX_JOBS_WITH_WARM_TIMING, threadCount, resultConsumer);
    return jobs.stream()
        .flatMap(job -> job.trials().stream())
        .flatMap(trial ->
            Stream.ofNullable(failedRecords.get(trial.key()))
                .map(record -> TrialSummary.of(trial.spec(), repository, record)))
        .toList();
  }

  private void executeJobs(
      List<Job> jobs, boolean warmTiming, int threadCount, Consumer<TrialResult> resultConsumer) {
    if (jobs.isEmpty()) {
      return;
    }
    var config = WorkerConfig.of(context.getStudy(), warmTiming, options.timeLimit());
    var clusterJobs = new ArrayList<Job>();
    var hostJobs = new ArrayList<Job>();
    for (Job job : jobs) {
      (options.clusterExecutor().isPresent() && isRemotable(job) ? clusterJobs : hostJobs).add(job);
    }
    if (!clusterJobs.isEmpty()) {
      var batch = new JobBatch(context, config, clusterJobs, threadCount, listener);
      options.clusterExecutor().orElseThrow().executeJobs(batch, resultConsumer);
    }
    List<Job> gpuJobs = hostJobs.stream().filter(this::usesGpu).toList();
    try (var executor = HostJobExecutor.of(config)) {
      if (options.timeLimit().isEmpty() && gpuJobs.size() >= MIN_CONCURRENT_GPU_JOB_COUNT) {
        hostJobs.removeIf(this::usesGpu);
        executor.executeJobs(
            new JobBatch(context, config, gpuJobs, threadCount, listener),
            Math.min(gpuJobs.size(), MAX_CONCURRENT_GPU_JOB_COUNT),
            resultConsumer);
      }
      executor.executeJobs(
          new JobBatch(context, config, hostJobs, threadCount, listener), resultConsumer);
    }
  }

  private boolean usesGpu(Job job) {
    TrialSpec spec = job.getNextTrial().spec();
    return usesGpuByGroup.computeIfAbsent(spec.getGroupKey(), _ -> context.usesGpu(spec));
  }

  /// A job that reads a model file or uses an external controller must run on this machine.
  private boolean isRemotable(Job job) {
    TrialSpec spec = job.getNextTrial().spec();
    return remotableByGroup.computeIfAbsent(
        spec.getGroupKey(),
        _ ->
            !spec.isExternal()
                && spec.model() == null
                && context.findModelsInSettings(spec).isEmpty());
  }
}
