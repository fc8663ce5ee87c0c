package org.ctrlbench.envs.toml;

import org.ctrlbench.envs.ErrorCode;

/// Errors in the encoding, syntax or structure of a TOML file.
public enum TomlError implements ErrorCode {
  FILE_TOO_LARGE("the file is larger than the limit of 1 MB."),
  NOT_UTF8("the encoding is not UTF-8. Save the file as UTF-8 text."),
  NESTED_TOO_DEEPLY(
      "lists, inline tables and dotted keys may be nested at most {maxDepth} levels deep. Check that every bracket is closed."),
  PARSER_FAILED("the file is not valid TOML."),
  SYNTAX_ERROR("{reason} in `{lineText:short}`.{hint}"),
  DUPLICATE_KEY("'{key}' is given twice, in different letter case."),
  MISSING_SECTION("the section [{key}] is missing. For example: {example}"),
  MISSING_KEY("'{key}' is missing. For example: {example}"),
  WRONG_TYPE("expected {expected}, found {actual}.");

  private final String template;

  TomlError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
