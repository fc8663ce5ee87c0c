package org.ctrlbench.fvi.dl4j;

import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.util.zip.ZipEntry;
import java.util.zip.ZipInputStream;
import org.ctrlbench.envs.BadInputException;

/// Reads the parameter array of a Deeplearning4j network file, and ignores its other entries.
///
/// DL4J's reader deserializes Java objects, instantiates classes named in the file, allocates any
/// length that the file declares, and needs ND4J's native library. This reader does none of these.
public final class Dl4jParameterReader {
  private static final String ENTRY_NAME = "coefficients.bin";
  private static final int MAX_ENTRY_COUNT = 16;
  private static final int MAX_SHAPE_LENGTH = 68;

  private Dl4jParameterReader() {}

  /// Reads exactly `expectedCount` finite parameters from `content`.
  ///
  /// @param fileName the name of the file in error messages
  /// @throws BadInputException if the file is corrupt or has another parameter count
  public static float[] readParameters(String fileName, byte[] content, int expectedCount) {
    try (var zip = new ZipInputStream(new ByteArrayInputStream(content))) {
      for (int entryIndex = 0; entryIndex < MAX_ENTRY_COUNT; entryIndex++) {
        ZipEntry entry = zip.getNextEntry();
        if (entry == null) {
          break;
        }
        if (entry.getName().equals(ENTRY_NAME)) {
          return readArray(
              fileName, new DataInputStream(new BufferedInputStream(zip)), expectedCount);
        }
      }
      throw new IOException("entry %s is missing".formatted(ENTRY_NAME));
    } catch (IOException | IllegalArgumentException e) {
      String reason = e instanceof EOFException ? "the file is truncated" : e.getMessage();
      throw new BadInputException(Dl4jError.CORRUPT_FILE, fileName, reason).withCause(e);
    }
  }

  /// ND4J serializes an array as two buffers: its shape and its data.
  private static float[] readArray(String fileName, DataInputStream input, int expectedCount)
      throws IOException {
    long shapeLength = readBufferLength(input, "LONG");
    if (shapeLength < 0 || shapeLength > MAX_SHAPE_LENGTH) {
      throw new IOException(
          "shape length %s is outside 0 to %s".formatted(shapeLength, MAX_SHAPE_LENGTH));
    }
    input.skipNBytes(shapeLength * Long.BYTES);
    long actualCount = readBufferLength(input, "FLOAT");
    if (actualCount != expectedCount) {
      throw new BadInputException(
          Dl4jError.WRONG_PARAMETER_COUNT, fileName, actualCount, expectedCount);
    }
    float[] parameters = new float[expectedCount];
    for (int i = 0; i < expectedCount; i++) {
      parameters[i] = input.readFloat();
      if (!Float.isFinite(parameters[i])) {
        throw new BadInputException(Dl4jError.NON_FINITE_PARAMETER, i, fileName, parameters[i]);
      }
    }
    // The zip stream verifies its checksum when it reaches the end of the entry.
    if (input.read() >= 0) {
      throw new IOException("unexpected data after the parameters");
    }
    return parameters;
  }

  /// Reads a buffer header: allocation mode, length and element type.
  private static long readBufferLength(DataInputStream input, String expectedType)
      throws IOException {
    input.readUTF();
    long length = input.readLong();
    if (!input.readUTF().equals(expectedType)) {
      throw new IOException("expected a buffer of type " + expectedType);
    }
    return length;
  }
}
