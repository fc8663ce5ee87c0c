package org.ctrlbench.experiments.execution;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.ctrlbench.experiments.trial.Job;
import org.ctrlbench.experiments.trial.StudyContext;
import org.ctrlbench.experiments.trial.StudyListener;
import org.ctrlbench.experiments.trial.TrialResult;
import org.jspecify.annotations.Nullable;

/// The node side of a cluster's [JobExecutor]. The executor sends a copy of this object to each
/// node, passes it encoded jobs, and decodes the responses, so nodes need no shared file system.
///
/// A copy is thread-safe and analyzes each task once. Its worker processes exit with the node's
/// JVM.
public final class RemoteJobRunner implements Serializable {
  private static final long serialVersionUID = 2L;

  private record NodeState(WorkerConfig config, StudyContext context, JobExecutor executor) {}

  private final String configJson;
  private transient @Nullable NodeState state;

  public RemoteJobRunner(WorkerConfig config) {
    this.configJson = WorkerProtocol.encodeValue(config);
  }

  /// Encodes `job` for [#runJob].
  public static String encodeJob(Job job) {
    return WorkerProtocol.encodeValue(job);
  }

  /// Decodes the return value of [#runJob].
  public static List<TrialResult> decodeResults(String response) {
    return WorkerProtocol.decodeValue(response, WorkerProtocol.JobResult.class).results();
  }

  /// Runs a job on this node, and returns the encoded records and models of its trials.
  ///
  /// @throws BadInputException if this node has other code than the study's process
  public String runJob(String encodedJob, int threadCount) {
    NodeState node = getState();
    List<Job> jobs = List.of(WorkerProtocol.decodeValue(encodedJob, Job.class));
    var results = new ArrayList<TrialResult>();
    node.executor()
        .executeJobs(
            new JobBatch(node.context(), node.config(), jobs, threadCount, StudyListener.NO_OP),
            results::add);
    return WorkerProtocol.encodeValue(new WorkerProtocol.JobResult(results));
  }

  private synchronized NodeState getState() {
    if (state == null) {
      WorkerConfig config = WorkerProtocol.decodeValue(configJson, WorkerConfig.class);
      state = new NodeState(config, config.createContext(), HostJobExecutor.of(config));
    }
    return state;
  }
}
