package org.ctrlbench.experiments.protocol;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.models.Json;
import org.ctrlbench.numerics.linalg.Matrices;

/// The two kinds of payload: JSON, and little-endian numbers with matrices in row order.
public final class Payloads {
  private Payloads() {}

  /// Returns a little-endian view of `bytes`.
  public static ByteBuffer wrapBytes(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }

  public static <T extends Record> T readJson(ByteBuffer payload, Class<T> type) {
    T value = Json.MAPPER.readValue(StandardCharsets.UTF_8.decode(payload).toString(), type);
    if (value == null) {
      throw new BadInputException(ProtocolError.MISSING_VALUE, "a JSON object");
    }
    return value;
  }

  public static byte[] writeJson(Object value) {
    return Json.MAPPER.writeValueAsBytes(value);
  }

  /// Returns the JSON object without keys.
  public static byte[] writeEmptyObject() {
    return new byte[] {'{', '}'};
  }

  /// Reads the rest of `payload` as rows of finite doubles.
  ///
  /// @param name the subject of error messages
  public static double[][] readRows(String name, ByteBuffer payload, int columnCount) {
    return readRows(name, payload, payload.remaining() / Double.BYTES / columnCount, columnCount);
  }

  /// Reads the rest of `payload` as exactly `rowCount` rows of finite doubles.
  public static double[][] readRows(
      String name, ByteBuffer payload, int rowCount, int columnCount) {
    if (payload.remaining() != (long) rowCount * columnCount * Double.BYTES) {
      throw new BadInputException(
          ProtocolError.WRONG_VALUE_COUNT,
          name,
          payload.remaining() / Double.BYTES,
          rowCount,
          columnCount);
    }
    double[][] rows = new double[rowCount][columnCount];
    for (double[] row : rows) {
      Arrays.setAll(row, _ -> payload.getDouble());
      if (!Matrices.isFinite(row)) {
        throw new BadInputException(ProtocolError.NOT_FINITE, name, row);
      }
    }
    return rows;
  }

  public static byte[] writeRows(double[][] rows) {
    byte[] payload = new byte[countBytes(rows)];
    putRows(wrapBytes(payload), rows);
    return payload;
  }

  public static int countBytes(double[][] rows) {
    return rows.length == 0 ? 0 : Math.multiplyExact(rows.length, rows[0].length * Double.BYTES);
  }

  public static void putRows(ByteBuffer payload, double[][] rows) {
    for (double[] row : rows) {
      for (double value : row) {
        payload.putDouble(value);
      }
    }
  }
}
