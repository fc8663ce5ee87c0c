package org.ctrlbench.adp.settings;

import org.ctrlbench.envs.ErrorCode;

/// The codes of ADP settings that contradict each other or the task.
public enum AdpSettingError implements ErrorCode {
  PROBE_NOT_SUPPORTED(
      "data.probe must be empty, because IRL is on-policy. RADP and CT-VI accept a probe."),
  CALIBRATION_REQUIRES_RESETS(
      "calibrate resets the plant, which data.source = \"run\" excludes. Set calibrate = false."),
  REPLAY_REQUIRES_RESETS(
      "replay needs many initial states: set data.source to \"restarts\" or \"cloud\"."),
  TUNING_REQUIRES_LONG_EPISODES(
      "with replay = false the weights are tuned along a trajectory: set data.source to \"run\" or"
          + " \"restarts\"."),
  TUNING_REQUIRES_GREEDY_POLICY(
      "with replay = false the actor is initialized from first.critic: set first.policy to"
          + " \"greedy\"."),
  EXPLICIT_FLOW_REQUIRES_LONG_EPISODES(
      "the published flow needs long episodes: set data.source to \"run\" or \"restarts\", or"
          + " implicit to true."),
  EXPLICIT_FLOW_WITH_INPUT_LIMITS(
      "the published flow does not support input limits: set implicit to true."),
  EMPTY_BASIS("{key} needs at least one function, such as \"{example}\"."),
  BASIS_NONZERO_AT_TRIM(
      "{key}: every function must be 0 at the trim, but {term:short} is {value} there."),
  DUPLICATE_BASIS_TERM("{key} contains {term:short} twice."),
  NON_FINITE_FUNCTION(
      "{key}, or the basis to which it is fitted, is not finite everywhere in the state ranges."),
  STATES_NOT_MEASURED(
      "The Bellman equation needs the whole state, but the scenario has no sensor for {names}. Use a"
          + " method that identifies the plant, such as cfvi-id."),
  DERIVATIVES_NOT_MEASURED(
      "The published flow needs measured derivatives, which a sampled plant lacks. Use the default"
          + " preset, or set implicit to true."),
  START_NOT_ALLOWED(
      "The plant can be reset only to its trim and the task's starts. Set data.source to cloud, or to"
          + " run with one of those states as data.start."),
  TASK_TOO_LARGE(
      "with {stateCount:state} and {inputCount:input}, a quadratic critic needs a regression of"
          + " {rowCount} rows and {weightCount} unknowns, which takes {megabytes} MB; the limit is"
          + " {maxMegabytes} MB. Use lqr or cfvi, ipa on [[loops]], or set critic to fewer terms."),
  REGRESSION_TOO_LARGE(
      "the regression would have {rowCount} rows of {columnCount} entries, and the limit is"
          + " {maxEntryCount} entries. Use smaller bases or fewer data.");

  private final String template;

  AdpSettingError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
