package org.ctrlbench.models.logged;

import java.nio.ByteBuffer;
import java.nio.DoubleBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.ctrlbench.envs.log.Log;
import org.ctrlbench.numerics.Internal;

/// Identifies a log by its content, independently of its file name and CSV formatting.
@Internal
public final class LogDigest {
  private static final int BLOCK_ROW_COUNT = 8192;

  private LogDigest() {}

  /// Returns the SHA-256, in hexadecimal, of the times, the signals and the episode boundaries.
  public static String computeSha256(Log log) {
    MessageDigest digest;
    try {
      digest = MessageDigest.getInstance("SHA-256");
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("Every Java platform must implement SHA-256.", e);
    }
    digest.update(
        ByteBuffer.allocate(2 * Integer.BYTES)
            .putInt(log.getRowCount())
            .putInt(log.getSignalCount())
            .flip());
    addColumn(digest, log.getTimes(), log.getRowCount());
    for (int signalIndex = 0; signalIndex < log.getSignalCount(); signalIndex++) {
      addColumn(digest, log.getSignal(signalIndex), log.getRowCount());
    }
    // Row 0 starts an episode whether or not it is marked.
    digest.update(log.getEpisodeStarts().get(1, Math.max(1, log.getRowCount())).toByteArray());
    return HexFormat.of().formatHex(digest.digest());
  }

  private static void addColumn(MessageDigest digest, DoubleBuffer column, int rowCount) {
    var block = ByteBuffer.allocate(BLOCK_ROW_COUNT * Double.BYTES);
    for (int firstRow = 0; firstRow < rowCount; firstRow += BLOCK_ROW_COUNT) {
      int length = Math.min(BLOCK_ROW_COUNT, rowCount - firstRow);
      block.asDoubleBuffer().put(column.slice(firstRow, length));
      digest.update(block.array(), 0, length * Double.BYTES);
    }
  }
}
