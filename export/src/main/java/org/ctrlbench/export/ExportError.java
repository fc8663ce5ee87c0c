package org.ctrlbench.export;

import org.ctrlbench.envs.ErrorCode;

/// Error codes for models and tasks that cannot be exported.
public enum ExportError implements ErrorCode {
  SINGLE_PRECISION_UNSUPPORTED("--float applies to C only, not to {language}."),
  SCENARIO_WITH_EXPORT(
      "--scenario and --sample-time do not apply to an export. To export a controller that is designed for them, give them to `ctrl train`."),
  UNSUPPORTED_LAW("a control law of the class {className} cannot be exported."),
  UNSUPPORTED_CRITIC("a critic of the class {className} cannot be exported.");

  private final String template;

  ExportError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
