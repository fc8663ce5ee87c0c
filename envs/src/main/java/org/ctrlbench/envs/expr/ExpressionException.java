package org.ctrlbench.envs.expr;

import java.util.List;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.envs.MessageFormats;

/// Signals an error at one offset in the text of an expression.
public final class ExpressionException extends BadInputException {
  private static final long serialVersionUID = 2L;

  private final int offset;

  ExpressionException(String text, int offset, ErrorDetail detail) {
    super(
        detail,
        List.of(
            ErrorLocation.ofContext(
                "in \"%s\" at character %d"
                    .formatted(MessageFormats.truncateText(text), offset + 1))),
        null);
    this.offset = offset;
  }

  /// Returns the number of characters that precede the error.
  public int getOffset() {
    return offset;
  }
}
