package org.ctrlbench.experiments.remote;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.experiments.StudyOutputReader;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(120)
class ChildProcessTest {
  private static final Duration LONG_TIMEOUT = Duration.ofMinutes(1);

  @Test
  void exchangesMessageLargerThanPipeBuffers() throws ChildProcessException {
    // cat blocks on its output unless that is read while the request is being written.
    String line = "ä".repeat(1_000_000);
    try (var process = startShell("cat")) {
      assertEquals(line, requestLine(process, line));
      assertEquals("second", requestLine(process, "second"));
    }
  }

  @Test
  void servesMoreProcessesThanCarrierThreads() throws ChildProcessException {
    // Each process occupies one virtual thread with a blocking read of its standard error.
    var processes = new ArrayList<ChildProcess>();
    try {
      while (processes.size() < Math.min(100, Runtime.getRuntime().availableProcessors() + 4)) {
        processes.add(startShell("cat"));
        assertEquals("echo", requestLine(processes.getLast(), "echo"));
      }
    } finally {
      processes.forEach(ChildProcess::close);
    }
  }

  @Test
  void killsDescendantsAtTimeout() throws Exception {
    try (var process = startShell("sleep 600 & echo $!; wait")) {
      ProcessHandle descendant = findProcess(requestLine(process, ""));
      var error =
          assertThrows(
              ChildProcessException.class,
              () ->
                  process.exchangeMessages("", Duration.ofMillis(20), lines -> lines.readLine(9)));
      assertEquals(ErrorDetail.of(RemoteError.TIMEOUT, 0.02), error.getDetail());
      StudyOutputReader.waitUntil(() -> descendant.info().command().isEmpty());
    }
  }

  @Test
  void killsOrphanedDescendantsOnClose() throws Exception {
    ProcessHandle descendant;
    try (var process = startShell("sleep 600 & echo $!; cat")) {
      descendant = findProcess(requestLine(process, ""));
    }
    StudyOutputReader.waitUntil(() -> descendant.info().command().isEmpty());
  }

  @Test
  void reportsExitStatusAndStderrTail() throws ChildProcessException {
    try (var process = startShell("seq 100000 >&2; exit 3")) {
      var error = assertThrows(ChildProcessException.class, () -> requestLine(process, ""));
      assertEquals(ErrorDetail.of(RemoteError.EXITED, 3), error.getDetail());
      String tail =
          process.appendStderrTail(error.getDetail()).message().split("ends with: ", 2)[1];
      assertTrue(tail.endsWith(" 99999 100000") && tail.length() <= 300, tail);
    }
  }

  @Test
  void reportsClosedOutputOfRunningProcess() throws ChildProcessException {
    try (var process = startShell("exec sleep 600 >&-")) {
      var error = assertThrows(ChildProcessException.class, () -> requestLine(process, ""));
      assertEquals(RemoteError.STREAM_CLOSED, error.getDetail().code());
    }
  }

  @Test
  void reportsMissingProgram(@TempDir Path directory) {
    List<String> command = List.of(directory.resolve("missing").toString());
    var error =
        assertThrows(
            ChildProcessException.class,
            () -> ChildProcess.startProcess(command, Map.of(), ChildProcess.StderrMode.CAPTURE));
    assertEquals(RemoteError.START_FAILED, error.getDetail().code());
  }

  @Test
  void killsProcessWhenCallerIsInterrupted() throws ChildProcessException {
    try (var process = startShell("echo $$; exec sleep 600")) {
      ProcessHandle handle = findProcess(requestLine(process, ""));
      Thread.currentThread().interrupt();
      try {
        assertThrows(CancellationException.class, () -> requestLine(process, ""));
      } finally {
        assertTrue(Thread.interrupted());
      }
      assertFalse(handle.isAlive());
    }
  }

  private static ChildProcess startShell(String script) throws ChildProcessException {
    return ChildProcess.startProcess(
        List.of("sh", "-c", script), Map.of(), ChildProcess.StderrMode.CAPTURE);
  }

  private static String requestLine(ChildProcess process, String line)
      throws ChildProcessException {
    return process.exchangeMessages(
        line + "\n", LONG_TIMEOUT, lines -> lines.readLine(Integer.MAX_VALUE));
  }

  private static ProcessHandle findProcess(String pid) {
    return ProcessHandle.of(Long.parseLong(pid)).orElseThrow();
  }
}
