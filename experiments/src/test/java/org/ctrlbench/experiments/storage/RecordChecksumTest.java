package org.ctrlbench.experiments.storage;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.ctrlbench.experiments.CliRunner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/// Release 0.1.0 wrote the fixtures, on Java 17 and on Java 25, with `compare --methods lqr --from
/// 1 --from -0.5 --shard 1/1` on dx/dt = x + u with Q = 1e18 and R = 0.5e18.
class RecordChecksumTest {
  private static final Path FIXTURES =
      Path.of(System.getProperty("ctrlbench.root"), "experiments/src/test/resources/large-numbers");

  @TempDir Path directory;

  @ParameterizedTest
  @ValueSource(strings = {"java-17", "java-25"})
  void reportsRecordsWrittenOnEitherJavaVersion(String fixture) {
    var row =
        CliRunner.runForJson("report --out", directory, FIXTURES.resolve(fixture)).at("/rows/0");
    // 2P − P²/R + Q = 0 gives P = R (1 + √3), and the mean of x₀² is 0.625.
    double expected = 0.5e18 * (1 + Math.sqrt(3)) * 0.625;
    assertEquals(1, row.required("mean_cost").asDouble() / expected, 1e-6);
  }

  @Test
  void ignoresWhitespaceBetweenTokensOnly() throws IOException {
    String json = Files.readString(FIXTURES.resolve("java-17/records/711da5fba80f970fbd37.json"));
    assertTrue(RecordChecksum.hasValidChecksum(json.replace("\n  ", "\r\n\t")));
    assertFalse(RecordChecksum.hasValidChecksum(json.replace("x + u", "x +u")));
    assertFalse(RecordChecksum.hasValidChecksum(json.replace("443853E18", "443854E18")));
    assertFalse(RecordChecksum.hasValidChecksum(json.substring(0, json.length() - 1)));
  }

  @Test
  void endsStringAfterEscapedBackslash() {
    assertEquals(
        RecordChecksum.computeChecksum("{\"a\":\"\\\\\",\"b\":1}"),
        RecordChecksum.computeChecksum("{ \"a\" : \"\\\\\" , \"b\" : 1 }"));
  }
}
