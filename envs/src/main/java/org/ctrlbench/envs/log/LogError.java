package org.ctrlbench.envs.log;

import org.ctrlbench.envs.ErrorCode;

/// Error codes for log files.
public enum LogError implements ErrorCode {
  FILE_TOO_LARGE("the file is larger than the limit of {maxGigabytes} GB."),
  TOO_MANY_ROWS("a log of this task may have at most {maxRowCount:row}. Split it."),
  INVALID_CSV("not valid CSV: {reason}"),
  NO_HEADER(
      "no header was found. A log is text whose header names the columns {columns}, separated by"
          + " commas, semicolons, tabs or spaces. If it is not UTF-8, set log.encoding."),
  NO_ROWS("there are no rows below the header."),
  MISSING_COLUMN(
      "no column is named '{name}'. The columns found are: {header}. Select one with --set"
          + " log.columns.{name}=HEADER."),
  MISSING_STATE_COLUMN(
      "no column is named '{name}'. The columns found are: {header}. Select one with --set"
          + " log.columns.{name}=HEADER. If {name} has no sensor, list the states that have one as"
          + " `measured` in the task's [scenario]."),
  MISSING_TIME_COLUMN(
      "no column is named '{name}' or 'time'. The columns found are: {header}. Select one with"
          + " --set log.time=HEADER, or give the spacing of the rows with --set"
          + " log.sample_time=SECONDS."),
  MISSING_SELECTED_COLUMN(
      "{key} selects '{heading:short}', which is not a column. The columns found are: {header}."),
  COLUMN_FOR_UNMEASURED_STATE(
      "log.columns.{name} selects a column, but {name} is not among the scenario's `measured`"
          + " states."),
  COLUMN_SELECTED_TWICE("column {column} is selected for both {firstName} and {secondName}."),
  BLANK_HEADING("{key} must be a heading or a column number, but is empty."),
  CONFLICTING_TIME_SETTINGS(
      "log.time and log.sample_time cannot be combined: log.sample_time replaces the time column."),
  INVALID_SAMPLE_TIME("log.sample_time must be from {min} to {max} seconds, but is {value}."),
  UNKNOWN_ENCODING(
      "log.encoding: unknown encoding '{name:short}'. Examples: UTF-8, windows-1252, UTF-16LE,"
          + " Shift_JIS."),
  AMBIGUOUS_COLUMNS(
      "columns {firstColumn} and {secondColumn} both match '{name}'. Select one by its number, as"
          + " in --set {key}={firstColumn}."),
  AMBIGUOUS_HEADING(
      "'{heading:short}' matches two of the task's names. Write it in the task's letter case."),
  CONFLICTING_UNITS("the unit '{unit:short}' contradicts the heading."),
  TASK_HAS_NO_UNIT(
      "the task gives {name} no unit, so '{unit:short}' cannot be converted. Add a unit in the task"
          + " file, or remove the unit here."),
  UNDECODABLE_TEXT(
      "'{text:short}' has bytes that are not valid in the assumed encoding, by default UTF-8. Name"
          + " the file's encoding, as in --set log.encoding=windows-1252."),
  INCOMPATIBLE_UNIT("the unit '{unit:short}' cannot be converted to {expectedUnit}."),
  TOO_MANY_CELLS("the row has more cells than the header's {expectedCount}."),
  TOO_MANY_COMMAS(
      "the row has more cells than the header's {expectedCount}. With decimal commas, separate"
          + " the cells by semicolons."),
  CELL_COUNT_MISMATCH(
      "the row has {actualCount:cell}, but the header has {expectedCount}. Between spaces no cell"
          + " may be empty, and a cell or heading that contains a space needs double quotes."),
  TOO_FEW_CELLS("the row ends after {actualCount:cell}."),
  TIME_DECREASES(
      "time decreases from {previousTime:15} to {time:15}. Put each episode in its own file, or add"
          + " a column named episode."),
  TIME_REPEATS(
      "time stays at {time:15} while {state} changes. Write the time with more digits, or set log.sample_time."),
  EMPTY_CELL("the cell is empty. Fill it, or remove the row."),
  MIXED_DECIMAL_MARKS(
      "'{cellWithPoint:short}' has a point and '{cellWithComma:short}' a comma. Use one decimal"
          + " mark, and no thousands separator."),
  THOUSANDS_SEPARATOR("'{cell:short}' has a thousands separator. Save the numbers without one."),
  INVALID_TIME(
      "'{cell:short}' is not a time. Expected a number, a duration such as 0.02 s, or a clock time"
          + " such as 10:00:00.020 or 2026-03-01T10:00:00.020."),
  AMBIGUOUS_DATE(
      "the date changes at '{cell:short}', and may have the day or the month first. Write dates as"
          + " 2026-03-01, or put each day in its own file."),
  NOT_FINITE_NUMBER("'{cell:short}' is not a finite number. Correct it, or remove the row."),
  VALUE_TOO_LARGE("{value} exceeds the maximum magnitude of a measurement, {maxMagnitude}.");

  private final String template;

  LogError(String template) {
    this.template = template;
  }

  @Override
  public String getTemplate() {
    return template;
  }
}
