package org.ctrlbench.experiments.report;

import org.ctrlbench.envs.ErrorCode;

/// Errors in writing a report.

enum ReportError implements ErrorCode {
  STALE_FILES_NOT_DELETED("cannot delete the files of the previous report: {cause}");

  private final String template;

  ReportError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
