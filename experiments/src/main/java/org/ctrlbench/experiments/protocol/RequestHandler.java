package org.ctrlbench.experiments.protocol;

import java.io.IOException;
import java.nio.BufferUnderflowException;
import java.nio.charset.StandardCharsets;
import java.nio.file.InvalidPathException;
import java.util.concurrent.CancellationException;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.envs.budget.BudgetExhaustedException;
import org.ctrlbench.envs.sim.EnvironmentArgumentException;
import org.ctrlbench.experiments.protocol.FrameChannel.Request;
import tools.jackson.core.JacksonException;

/// Computes the payload of the response to a request.
@FunctionalInterface
public interface RequestHandler {
  byte[] handleRequest(Request request);

  /// Handles `request`, and writes the result or the error to `channel`.
  default void respondToRequest(Request request, FrameChannel channel) throws IOException {
    ResponseCode code = ResponseCode.BAD_INPUT;
    String message;
    try {
      channel.writeResponse(ResponseCode.OK, handleRequest(request));
      return;
    } catch (CancellationException e) {
      throw e;
    } catch (BudgetExhaustedException e) {
      code = ResponseCode.BUDGET_EXHAUSTED;
      message = e.getMessage();
    } catch (BadInputException | EnvironmentArgumentException e) {
      message = e.getMessage();
    } catch (JacksonException | BufferUnderflowException | InvalidPathException e) {
      message = ErrorDetail.of(ProtocolError.MALFORMED_REQUEST, request.code(), e).message();
    } catch (RuntimeException | OutOfMemoryError e) {
      code = ResponseCode.INTERNAL_ERROR;
      message = "internal error: " + e;
    }
    channel.writeResponse(code, String.valueOf(message).getBytes(StandardCharsets.UTF_8));
  }
}
