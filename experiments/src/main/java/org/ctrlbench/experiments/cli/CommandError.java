package org.ctrlbench.experiments.cli;

import org.ctrlbench.envs.ErrorCode;

/// The input errors that the commands detect.

public enum CommandError implements ErrorCode {
  INVALID_USAGE("{reason}. See '{command} --help'."),
  PLUGIN_LOAD_FAILED("a plug-in cannot be loaded: {cause}"),
  SHARD_WITH_EXTERNAL_CONTROLLER("--shard cannot be combined with --controller or --program."),
  MULTIPLE_CONTROLLERS("eval takes one controller, but got {count}. Use ctrl compare for several."),
  STUDY_WITH_OTHER_SOURCES(
      "a study's directory has its own models and plants, so it cannot be combined with another"
          + " MODEL or DIR, --actual or --scenario."),
  STUDY_WITHOUT_MODELS("the study has no stored controller."),
  OUTPUT_IS_STUDY(
      "is a study's output directory, whose report is not replaced. Choose another --out."),
  ACTUAL_WITH_MODEL_EXPORT(
      "--actual applies to an exported task, not to a controller. Pass it to train or eval."),
  OPTION_REQUIRES_METHOD("{option} selects a method's settings, so it requires --method."),
  METHOD_WITH_EPISODE_OPTIONS(
      "--method requires a task, and cannot be combined with --hold, --probe or --seconds: the"
          + " method defines its own episodes."),
  SIMULATION_OPTION_WITH_LOG(
      "{option} cannot be combined with --data: a log determines the plant and its initial state."),
  LEARNER_NOT_IN_STUDY(
      "--learner {name}: the study does not list it. Add \"{name}\" to its methods."),
  OPTION_WITH_LEARNER(
      "{option} applies to a method of CtrlBench, and cannot be combined with --learner."),
  BUDGET_WITH_LOG("--budget cannot be combined with --data: a log is all the plant data there is."),
  EMPTY_LOG("{method} ran no episode on the plant, so there is no log. {reason}"),
  OUTPUT_EXISTS("already exists, so it is not replaced. Choose another path."),
  LOG_EXISTS("already exists. Choose another --out, or add --overwrite."),
  NOT_AN_UNMODIFIED_EXPORT(
      "exists and is not an unmodified export, so it is not replaced. Choose another --out."),
  NOT_A_MODEL(
      "exists and is not a model, so it is not replaced. Choose another --out, or add --overwrite."),
  UNREADABLE_MODEL(
      "is a model that this release cannot read, so it is not replaced. Choose another --out, or"
          + " add --overwrite."),
  DIFFERENT_REQUEST(
      "is a model of a request that differs in {differences}, so it is not replaced. Choose another"
          + " --out, or add --overwrite."),
  OUTPUT_IS_INPUT(
      "this output is the input file {input}, and inputs are never overwritten. Choose another"
          + " --out."),
  OUTPUT_IS_TASK(
      "this output is the file of the input task {task}, and inputs are never overwritten. Choose"
          + " another --out.");

  private final String template;

  CommandError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
