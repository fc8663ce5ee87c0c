package org.ctrlbench.cluster;

import org.ctrlbench.envs.ErrorCode;

/// The errors of a Spark run.
enum ClusterError implements ErrorCode {
  JOB_ABORTED(
      "Spark aborted the job: {reason} The completed trials are stored, and the same command resumes the study.");

  private final String template;

  ClusterError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
