package org.ctrlbench.models.store;

import org.ctrlbench.envs.ErrorCode;

/// Errors in reading and writing model files, checkpoints and other outputs. The file is the
/// location of the error.

public enum StoreError implements ErrorCode {
  NOT_A_REGULAR_FILE("is a directory or a device. Give the name of a file."),
  PERMISSION_DENIED("no permission to write in {directory}."),
  NOT_A_DIRECTORY("{path} is a file, not a directory."),
  DIRECTORY_NOT_CREATED("its directory cannot be created: {cause}"),
  WRITE_FAILED("cannot be written: {reason}"),
  RENAME_FAILED(
      "cannot be replaced: {reason}. If another program, such as a spreadsheet, has it "
          + "open, close that program. The file is unchanged, and the new content is in "
          + "{recoveryFile}."),
  DELETE_FAILED("cannot be deleted: {cause}"),
  CORRUPT_CHECKPOINT(
      "this checkpoint is damaged or from another release. Delete it to start again."),
  CHECKPOINT_FROM_OTHER_BUILD(
      "this checkpoint was written by another release or build of CtrlBench or of a "
          + "plug-in. Resume with that build, or delete the checkpoint to start again."),
  MODEL_NOT_FOUND("no such model file.{hint}"),
  NOT_A_MODEL_ARCHIVE("not a model file, or truncated or damaged ({cause})."),
  CORRUPT_MODEL("the model file is damaged ({reason})."),
  MODEL_TOO_LARGE("it unpacks to more than the limit of {limitMegabytes} MB."),
  MISSING_ENTRY("the entry {entry} is missing."),
  INVALID_EXPRESSION("its equations hold {text:short}, which is not a valid operation or operand."),
  UNSUPPORTED_COMPONENT("model files cannot hold a {component} of class {className}."),
  UNKNOWN_COMPONENT_KIND(
      "its {component} is of the unknown kind '{kind:short}'. If a plug-in made it, add "
          + "that plug-in to CTRL_PLUGINS.");

  private final String template;

  StoreError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
