package org.ctrlbench.experiments.execution;

import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.ctrlbench.experiments.trial.Job;
import org.ctrlbench.experiments.trial.StudyContext;
import org.ctrlbench.experiments.trial.StudyListener;
import org.ctrlbench.experiments.trial.TrialResult;

/// The jobs of one study that are submitted to one [JobExecutor].
///
/// @param threadCount the total for all jobs that run on this machine
public record JobBatch(
    StudyContext context,
    WorkerConfig config,
    List<Job> jobs,
    int threadCount,
    StudyListener listener) {

  /// Returns a consumer that also reports the number of completed trials to the listener.
  public Consumer<TrialResult> addProgressReporting(Consumer<TrialResult> resultConsumer) {
    int totalCount = Job.countTrials(jobs);
    var completedCount = new AtomicInteger();
    return resultConsumer.andThen(
        _ -> listener.reportProgress(completedCount.incrementAndGet(), totalCount));
  }
}
