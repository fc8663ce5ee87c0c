package org.ctrlbench.experiments.execution;

import org.ctrlbench.envs.ErrorCode;

/// The errors of job execution and replay.
public enum ExecutionError implements ErrorCode {
  INSUFFICIENT_DISK_SPACE(
      "insufficient disk space: {availableMegabytes:3} MB are available, but the report and"
          + " {remainingCount:remaining trial} require at least {requiredMegabytes:3} MB. Free some"
          + " space, or choose another output directory."),
  CODE_MISMATCH(
      "a worker process has another build of CtrlBench or of a plug-in than the study started with."),
  WORKER_REJECTED_STUDY("{reason} Run the study again."),
  WORKER_START_FAILED("a time limit requires a worker JVM, which did not start. {cause}"),
  TIME_LIMIT_EXCEEDED("The trial was stopped at the time limit of {timeLimitSeconds:9} s."),
  NOT_REPLAYABLE(
      "this run cannot be replayed, because a record contains neither a log nor an external"
          + " controller. Run the original command again.");

  private final String template;

  ExecutionError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
