package org.ctrlbench.experiments.remote;

import org.ctrlbench.envs.ErrorCode;

/// The errors of a child process or an external controller.
public enum RemoteError implements ErrorCode {
  START_FAILED("The process cannot be started: {cause}"),
  TIMEOUT("The process did not respond within the timeout of {timeoutSeconds:9} s."),
  EXITED("The process exited with status {exitStatus} before it had responded."),
  STREAM_CLOSED("The process closed its standard input or output before it had responded."),
  LINE_TOO_LONG("The process wrote a line of more than {maxLength} characters."),
  INVALID_RESPONSE(
      "The program responded '{line:short}' to {request}, but a line of"
          + " {expectedCount:finite number} was expected."),
  NOT_DETERMINISTIC(
      "The program returned two different inputs for one state. It must write exactly one line for"
          + " each state, add no noise, and keep no internal state unless it is declared as stateful."),
  LEARNER_RAISED("The learner raised {exception}"),
  POLICY_RAISED("The learner's policy raised {exception}"),
  LEARNER_EXITED("The learner exited with status {exitStatus} before the end of its trial."),
  LEARNER_TIMEOUT(
      "The learner sent no request for {timeoutSeconds:9} s. If it is only slow, increase {option}."),
  LEARNER_TIME_LIMIT("The learner exceeded the time limit of {limitSeconds:9} s."),
  NEVER_CONNECTED(
      "The learner exited without connecting. It must call ctrlbench.connect(), and its command must"
          + " not redirect standard input or output."),
  NOTHING_SUBMITTED("The learner ended without calling submit_policy."),
  BUDGET_SPENT_BEFORE_SUBMISSION(
      "The learner spent its budget of {budget} before it submitted a policy."),
  TOO_MANY_TERMS("there may be at most {maxCount} terms."),
  INVALID_TERM_NAME("a term needs a unique name of letters, digits and _."),
  MISSING_INPUT("the input '{input}' is missing."),
  NESTED_TOO_DEEPLY(
      "with its terms substituted, the expression nests more than {maxDepth} operations.");

  private final String template;

  RemoteError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
