package org.ctrlbench.experiments.protocol;

import java.io.BufferedInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import org.ctrlbench.envs.BadInputException;

/// Reads requests and writes responses. A frame is the marker, a code and the payload's length as
/// little-endian 32-bit integers, and the payload. Not thread-safe.
public final class FrameChannel {
  /// Its first byte occurs nowhere else in it, and in no UTF-8 text. The seventh is the version.
  private static final byte[] MARKER = {(byte) 0xff, 'C', 'T', 'R', 'L', 'B', 1, '\n'};

  private static final int MAX_PAYLOAD_LENGTH = 1 << 28;
  private static final RequestCode[] REQUEST_CODES = RequestCode.values();

  /// One request.
  public record Request(RequestCode code, ByteBuffer payload) {}

  private final InputStream input;
  private final OutputStream output;
  private final OutputStream printedOutput;

  /// @param printedOutput receives the bytes between frames, which the client's process has printed
  public FrameChannel(InputStream input, OutputStream output, OutputStream printedOutput) {
    this.input = new BufferedInputStream(input, 1 << 16);
    this.output = output;
    this.printedOutput = printedOutput;
  }

  /// Blocks until a complete request has arrived.
  ///
  /// @throws EOFException if the client has closed its pipe
  /// @throws BadInputException if the header is invalid
  public Request readRequest() throws IOException {
    skipToPayloadHeader();
    ByteBuffer header = readBytes(2 * Integer.BYTES);
    int code = header.getInt();
    int length = header.getInt();
    if (code < 0 || code >= REQUEST_CODES.length || length < 0 || length > MAX_PAYLOAD_LENGTH) {
      throw new BadInputException(
          ProtocolError.INVALID_FRAME, code, length, REQUEST_CODES.length - 1, MAX_PAYLOAD_LENGTH);
    }
    return new Request(REQUEST_CODES[code], readBytes(length));
  }

  /// Writes the frame with one call, so that the client wakes once.
  @SuppressWarnings("EnumOrdinal") // The ordinal is the documented code.
  public void writeResponse(ResponseCode code, byte[] payload) throws IOException {
    byte[] frame = new byte[MARKER.length + 2 * Integer.BYTES + payload.length];
    Payloads.wrapBytes(frame)
        .put(MARKER)
        .putInt(code.ordinal())
        .putInt(payload.length)
        .put(payload);
    output.write(frame);
    output.flush();
  }

  private void skipToPayloadHeader() throws IOException {
    int matchedCount = 0;
    while (matchedCount < MARKER.length) {
      int value = input.read();
      if (value < 0) {
        throw new EOFException();
      }
      if ((byte) value == MARKER[matchedCount]) {
        matchedCount++;
      } else {
        printedOutput.write(MARKER, 0, matchedCount);
        matchedCount = (byte) value == MARKER[0] ? 1 : 0;
        if (matchedCount == 0) {
          printedOutput.write(value);
        }
      }
    }
  }

  private ByteBuffer readBytes(int length) throws IOException {
    byte[] bytes = input.readNBytes(length);
    if (bytes.length < length) {
      throw new EOFException();
    }
    return Payloads.wrapBytes(bytes);
  }
}
