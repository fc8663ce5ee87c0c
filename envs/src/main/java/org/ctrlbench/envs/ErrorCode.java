package org.ctrlbench.envs;

/// Identifies a kind of error independently of its wording. Each package declares its codes as an
/// enum that implements this interface.
///
/// The template names the error's fields in braces. Values are passed in the order in which the
/// placeholders first appear:
///
/// ```java
/// WRONG_SIZE("{matrix} has {actual:row}, expected {expected}.")
///
/// throw new BadInputException(CostError.WRONG_SIZE, "Q", 1, 2); // Q has 1 row, expected 2.
/// ```
///
/// | placeholder | value | text |
/// |---|---|---|
/// | `{x}` | `double` | four significant digits; `{x:6}` gives six |
/// | `{x}` | `double[]` | `(1, 0.5)` |
/// | `{x}` | `Collection` | the elements, separated by commas |
/// | `{x}` | `Throwable` | its message; it also becomes the exception's cause |
/// | `{x:state}` | `int` or `long` | `1 state`, `2 states` |
/// | `{x:short}` | anything else | truncated to 80 characters, for quoting user input |
///
/// Any other brace is literal, as in `{ range = [-1, 1] }`.
public interface ErrorCode {
  /// Returns the code's identifier. Enums inherit this method.
  String name();

  /// Returns the message template.
  String getTemplate();
}
