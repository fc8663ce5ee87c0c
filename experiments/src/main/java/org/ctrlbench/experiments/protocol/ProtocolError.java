package org.ctrlbench.experiments.protocol;

import org.ctrlbench.envs.ErrorCode;

/// The errors in a client's requests.
public enum ProtocolError implements ErrorCode {
  INVALID_FRAME(
      "A frame has the code {code} and a length of {length} bytes; the codes are 0 to {maxCode},"
          + " and the limit is {maxLength} bytes."),
  MALFORMED_REQUEST("The request {request} is malformed: {cause}"),
  MISSING_VALUE("The request lacks {name}."),
  UNEXPECTED_REQUEST("The request {request} is not valid here."),
  UNKNOWN_OBJECT("There is no open environment or policy with the id {id}."),
  WRONG_VALUE_COUNT("{name} has {actualCount:value} for {rowCount:row} of {columnCount}."),
  NOT_FINITE("{name} must be finite, not {values}."),
  TOO_MANY_ENVIRONMENTS("num_envs must be from 1 to {maxCount}, not {count}."),
  BATCH_SIZE_CHANGED(
      "This controller has state for {expectedCount} trajectories, but got {actualCount:observation}."
          + " Call reset() before new trajectories.");

  private final String template;

  ProtocolError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
