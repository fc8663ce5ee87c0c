package org.ctrlbench.envs;

/// Error codes that are shared by all modules.
public enum CommonError implements ErrorCode {
  /// The code of an exception that a plug-in created from a plain message.
  UNSPECIFIED("{message}"),
  /// Created by [NameSuggester#createUnknownNameError].
  UNKNOWN_NAME("unknown {kind} '{name:short}'. {hint}"),
  UNSUPPORTED_FORMAT_VERSION(
      "the file has format version {version}, and this release reads version {latestVersion}."
          + " Upgrade CtrlBench."),
  INVALID_PATH("'{path}' is not a valid path: {reason}"),
  FILE_NOT_FOUND("no such file."),
  FILE_UNREADABLE("cannot be read: {cause}");

  private final String template;

  CommonError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
