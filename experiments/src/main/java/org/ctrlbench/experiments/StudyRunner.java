package org.ctrlbench.experiments;

import java.util.List;
import java.util.function.Consumer;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.experiments.analysis.Results;
import org.ctrlbench.experiments.analysis.ResultsBuilder;
import org.ctrlbench.experiments.execution.ExecutionOptions;
import org.ctrlbench.experiments.execution.JobScheduler;
import org.ctrlbench.experiments.report.ReportWriter;
import org.ctrlbench.experiments.storage.DirectoryLock;
import org.ctrlbench.experiments.storage.OutputDirectory;
import org.ctrlbench.experiments.storage.PlantResults;
import org.ctrlbench.experiments.storage.StorageError;
import org.ctrlbench.experiments.storage.TrialRepository;
import org.ctrlbench.experiments.storage.TrialSummary;
import org.ctrlbench.experiments.trial.Job;
import org.ctrlbench.experiments.trial.Shard;
import org.ctrlbench.experiments.trial.StudyContext;
import org.ctrlbench.experiments.trial.StudyListener;
import org.ctrlbench.experiments.trial.StudyManifest;
import org.ctrlbench.experiments.trial.TuningResult;
import org.ctrlbench.experiments.tuning.RandomSearch;
import org.ctrlbench.experiments.tuning.TunedStudyWriter;
import org.ctrlbench.numerics.Internal;

/// Runs the pending trials of a study and writes its report.
///
/// @param threadCount the threads for local trials and for the analysis
/// @param noticeConsumer receives warnings and notices that are not results
@Internal
public record StudyRunner(
    int threadCount,
    ExecutionOptions executionOptions,
    StudyListener listener,
    Consumer<String> noticeConsumer) {

  /// The outcome of [#runShard].
  ///
  /// @param executedTrialCount the shard's trials that had no reusable record
  /// @param failedTrials the shard's trials with the status `failed`
  public record ShardResult(int executedTrialCount, List<TrialSummary> failedTrials) {}

  /// Creates a runner for trials in this process, without a time limit.
  public StudyRunner(int threadCount, StudyListener listener, Consumer<String> noticeConsumer) {
    this(threadCount, ExecutionOptions.LOCAL, listener, noticeConsumer);
  }

  /// Runs the trials that `directory` has no reusable record of, and writes the report.
  ///
  /// @param overwrite whether `directory` may contain the report of another study
  public Results runStudy(StudyContext context, OutputDirectory directory, boolean overwrite) {
    StudyManifest manifest = StudyManifest.of(context);
    try (var _ = claimDirectory(directory, manifest, Shard.ALL, overwrite)) {
      StudyManifest tuned = tuneSettings(context, manifest, directory);
      StudyContext tunedContext = context.withStudy(tuned.study());
      runPendingTrials(tunedContext, tuned, directory, Shard.ALL);
      return writeResults(tunedContext, tuned, directory);
    }
  }

  /// Runs the pending trials of `shard`, and writes no report. Every shard needs the tuned
  /// settings, so each runs the whole search, unless `directory` has its records.
  public ShardResult runShard(
      StudyContext context, OutputDirectory directory, boolean overwrite, Shard shard) {
    StudyManifest manifest = StudyManifest.of(context);
    try (var _ = claimDirectory(directory, manifest, shard, overwrite)) {
      StudyManifest tuned = tuneSettings(context, manifest, directory);
      return runPendingTrials(context.withStudy(tuned.study()), tuned, directory, shard);
    }
  }

  /// Merges the trials of `shardDirectories` into `directory`, and writes the report.
  ///
  /// @throws BadInputException if the shards have different trial keys, or a trial is missing
  public Results writeReport(
      List<OutputDirectory> shardDirectories, OutputDirectory directory, boolean overwrite) {
    OutputDirectory firstShard = shardDirectories.getFirst();
    StudyManifest manifest = firstShard.readManifest();
    for (OutputDirectory shard : shardDirectories) {
      if (!shard.readManifest().keys().equals(manifest.keys())) {
        throw new BadInputException(StorageError.SHARD_MISMATCH, shard.path(), firstShard.path());
      }
    }
    try (var _ = claimDirectory(directory, manifest, Shard.ALL, overwrite)) {
      for (OutputDirectory shard : shardDirectories) {
        if (!shard.equals(directory)) {
          manifest.keys().forEach(key -> directory.getTrials().mergeTrial(shard.getTrials(), key));
        }
      }
      return writeResults(new StudyContext(manifest.study()), manifest, directory);
    }
  }

  private DirectoryLock claimDirectory(
      OutputDirectory directory, StudyManifest manifest, Shard shard, boolean overwrite) {
    DirectoryLock lock = directory.claimForStudy(manifest, shard, overwrite);
    if (!lock.isEnforced()) {
      noticeConsumer.accept(
          "%s: the file system does not support locks. Start no other run in this directory."
              .formatted(directory.path()));
    }
    return lock;
  }

  /// Runs the study's searches, and returns the manifest with the winning settings.
  private StudyManifest tuneSettings(
      StudyContext context, StudyManifest manifest, OutputDirectory directory) {
    if (context.getStudy().tunings().isEmpty()) {
      return manifest;
    }
    var search = new RandomSearch(context);
    List<TuningResult> results =
        search.runSearches(study -> {
          var searchContext = new StudyContext(study);
          StudyManifest searchManifest = StudyManifest.of(searchContext);
          int failedCount =
              runPendingTrials(searchContext, searchManifest, directory, Shard.ALL)
                  .failedTrials()
                  .size();
          if (failedCount > 0) {
            noticeConsumer.accept(
                "%s of the search failed, and cannot win."
                    .formatted(MessageFormats.formatCount(failedCount, "trial")));
          }
          return PlantResults.loadSummaries(searchContext, searchManifest, directory, threadCount);
        });
    StudyManifest tuned =
        StudyManifest.of(context.withStudy(search.applyResults(results)))
            .withTuningResults(results);
    directory.writeManifest(tuned);
    return tuned;
  }

  private ShardResult runPendingTrials(
      StudyContext context, StudyManifest manifest, OutputDirectory directory, Shard shard) {
    TrialRepository repository = directory.getTrials();
    List<Job> shardJobs = manifest.createJobs(shard);
    List<Job> pendingJobs =
        shardJobs.stream().flatMap(job -> repository.findPendingTrials(job).stream()).toList();
    List<TrialSummary> failedTrials =
        new JobScheduler(context, directory, executionOptions, listener)
            .runJobs(pendingJobs, threadCount);
    int totalCount = Job.countTrials(shardJobs);
    int executedCount = Job.countTrials(pendingJobs);
    if (executedCount < totalCount) {
      noticeConsumer.accept(
          "%s of %s trials needed no run: %s has their records."
              .formatted(totalCount - executedCount, totalCount, directory.path()));
    }
    return new ShardResult(executedCount, failedTrials);
  }

  private Results writeResults(
      StudyContext context, StudyManifest manifest, OutputDirectory directory) {
    Results results =
        directory
            .findCachedResults(Results.class, Results.FORMAT_VERSION)
            .filter(
                cached -> cached.fingerprint().equals(ResultsBuilder.computeFingerprint(manifest)))
            .orElseGet(() ->
                ResultsBuilder.buildResults(context, manifest, directory, threadCount, listener));
    try {
      directory.writeResults(results);
      if (!manifest.tuningResults().isEmpty()) {
        TunedStudyWriter.writeStudy(manifest.study(), directory.path(), noticeConsumer);
      }
      listener.beginStage("Drawing the report");
      ReportWriter.writeReport(results, directory.path(), noticeConsumer);
    } catch (BadInputException e) {
      // Windows cannot replace a file that another program has open.
      throw new BadInputException(StorageError.REPORT_NOT_WRITTEN, e, directory.path());
    }
    return results;
  }
}
