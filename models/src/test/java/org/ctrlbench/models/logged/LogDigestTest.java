package org.ctrlbench.models.logged;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import java.util.List;
import org.ctrlbench.envs.log.Log;
import org.junit.jupiter.api.Test;

class LogDigestTest {
  @Test
  void dependsOnValuesAndEpisodesButNotOnName() {
    String digest = computeDigest("a.csv", 1, false);
    assertEquals(digest, computeDigest("b.csv", 1, false));
    assertNotEquals(digest, computeDigest("a.csv", Math.nextUp(1.0), false));
    assertNotEquals(digest, computeDigest("a.csv", 1, true));
  }

  /// The log spans several blocks, and only its last row varies.
  private static String computeDigest(String name, double lastValue, boolean restartsAtLastRow) {
    var builder = new Log.Builder(name, 2);
    for (int row = 0; row < 20_000; row++) {
      builder.addRow(row, new double[] {row, -row});
    }
    if (restartsAtLastRow) {
      builder.startEpisode();
    }
    builder.addRow(20_000, new double[] {0, lastValue});
    return LogDigest.computeSha256(builder.build(List.of()));
  }
}
