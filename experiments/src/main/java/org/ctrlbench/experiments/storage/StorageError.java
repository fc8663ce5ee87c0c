package org.ctrlbench.experiments.storage;

import org.ctrlbench.envs.ErrorCode;

/// The errors of a study's output directory.
public enum StorageError implements ErrorCode {
  OTHER_STUDY(
      "holds the results of another study, '{title}'. Choose another output directory, or allow overwriting."),
  UNRELATED_FILE(
      "exists, and is not from a study. Choose another output directory, or allow overwriting."),
  DIRECTORY_LOCKED(
      "another run is using this directory. Wait until it exits, or choose another output directory."),
  LOCK_FILE_UNWRITABLE("cannot be opened for writing."),
  MANIFEST_UNREADABLE("not the output directory of a study: {fileName} is missing or damaged."),
  RECORD_UNREADABLE("not a trial record: the file is missing or damaged."),
  STALE_RESULTS_UNDELETABLE(
      "is out of date and cannot be deleted. Close any program that has the file open."),
  TRIALS_MISSING(
      "{missingCount} of {totalCount} trials are missing or damaged. Run the study again, or give"
          + " the output directories of all its shards."),
  SHARD_MISMATCH(
      "{directory} and {firstDirectory} are not shards of one study: their trials or their builds"
          + " of CtrlBench differ."),
  REPORT_NOT_WRITTEN(
      "{cause} If another program, such as a spreadsheet, has the file open, close it. All trials"
          + " are stored in {directory}, so the report can be written again without training.");

  private final String template;

  StorageError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
