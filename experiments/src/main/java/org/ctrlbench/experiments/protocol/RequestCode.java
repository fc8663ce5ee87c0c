package org.ctrlbench.experiments.protocol;

/// The requests of a client. A constant's ordinal is its code in a frame.
public enum RequestCode {
  CREATE_ENVIRONMENT,
  RESET,
  STEP,
  GET_COUNTS,
  RELEASE,
  LOAD_POLICY,
  APPLY_POLICY,
  START_TRIAL,
  GET_MODEL,
  EVALUATE_MODEL,
  SUBMIT_POLICY,
  RETURN_ACTIONS,
  END_TRIAL
}
