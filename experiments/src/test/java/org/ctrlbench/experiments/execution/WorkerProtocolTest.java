package org.ctrlbench.experiments.execution;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.ctrlbench.experiments.execution.WorkerProtocol.WorkerMessage;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class WorkerProtocolTest {
  static Stream<WorkerMessage> createMessages() {
    return Stream.of(
        new WorkerProtocol.Ready(),
        new WorkerProtocol.Rejected("Größe\n@ctrl@"),
        new WorkerProtocol.Progress(3, 7));
  }

  @ParameterizedTest
  @MethodSource("createMessages")
  void decodesMessageAfterUnterminatedOutput(WorkerMessage message) {
    String output = "a native library's warning" + WorkerProtocol.encodeMessage(message);
    assertTrue(StandardCharsets.US_ASCII.newEncoder().canEncode(output));
    assertEquals(
        List.of(message),
        output.lines().flatMap(line -> WorkerProtocol.decodeMessage(line).stream()).toList());
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "@ctrl@", "@ctrl@@ctrl@", "@ctrl@{\"Ready\":"})
  void ignoresTruncatedMessage(String line) {
    assertEquals(Optional.empty(), WorkerProtocol.decodeMessage(line));
  }
}
