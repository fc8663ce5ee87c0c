package org.ctrlbench.experiments.remote;

import java.io.BufferedReader;
import java.io.EOFException;
import java.io.IOException;
import java.io.Reader;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.ctrlbench.envs.ErrorDetail;
import org.ctrlbench.experiments.protocol.FrameChannel;

/// A child process that responds to requests on its standard input with lines on its standard
/// output, in UTF-8.
///
/// A pipe has no timeout, so all I/O runs on virtual threads and the caller waits for them. After
/// any failure, and when the JVM shuts down, the process and its descendants are killed. One thread
/// at a time may call [#exchangeMessages].
public final class ChildProcess implements AutoCloseable {
  /// If this environment variable is set, `ctrl` exits at the end of its standard input.
  public static final String EXIT_ON_EOF_VARIABLE = "CTRL_EXIT_ON_EOF";

  private static final int STDERR_TAIL_LENGTH = 300;

  /// How long [#close] waits for the process to exit by itself.
  private static final Duration CLOSE_TIMEOUT = Duration.ofMillis(500);

  /// How long to wait for the exit status, or the end of standard error, after a failure.
  private static final Duration DIAGNOSTICS_TIMEOUT = Duration.ofSeconds(2);

  /// The destination of the process's standard error.
  public enum StderrMode {
    /// Retained for [#appendStderrTail].
    CAPTURE,
    /// Retained, and copied to the standard error of this process.
    FORWARD,
    /// Written to the standard error of this process.
    INHERIT
  }

  /// The standard output of the process.
  @FunctionalInterface
  public interface LineSource {
    /// Reads one line without its terminating line feed.
    ///
    /// @throws IOException at the end of the stream
    /// @throws ChildProcessException if the line has more than `maxLength` characters
    String readLine(int maxLength) throws IOException, ChildProcessException;
  }

  /// Reads the response to one request.
  @FunctionalInterface
  public interface ResponseReader<T> {
    T readResponse(LineSource lines) throws IOException, ChildProcessException;
  }

  private final Process process;
  private final Writer stdin;
  private final BufferedReader stdout;
  private volatile String stderrTail = "";
  private final Thread stderrThread;
  private final Thread shutdownHook = new Thread(this::killProcessTree);
  private final ExecutorService ioExecutor = Executors.newVirtualThreadPerTaskExecutor();

  private ChildProcess(Process process, StderrMode stderrMode) {
    this.process = process;
    this.stdin = process.outputWriter(StandardCharsets.UTF_8);
    this.stdout = process.inputReader(StandardCharsets.UTF_8);
    this.stderrThread = Thread.ofVirtual().start(() -> captureStderr(stderrMode));
  }

  /// Starts `command`, which is a program and its arguments.
  ///
  /// @param variables environment variables in addition to those of this process
  /// @throws CancellationException if the JVM is shutting down
  public static ChildProcess startProcess(
      List<String> command, Map<String, String> variables, StderrMode stderrMode)
      throws ChildProcessException {
    var builder = new ProcessBuilder(command);
    builder.environment().putAll(variables);
    // It refers to the standard input of this process; see Ctrl.
    builder.environment().remove(EXIT_ON_EOF_VARIABLE);
    if (stderrMode == StderrMode.INHERIT) {
      builder.redirectError(ProcessBuilder.Redirect.INHERIT);
    }
    ChildProcess child;
    try {
      child = new ChildProcess(builder.start(), stderrMode);
    } catch (IOException e) {
      throw new ChildProcessException(RemoteError.START_FAILED, e);
    }
    try {
      Runtime.getRuntime().addShutdownHook(child.shutdownHook);
    } catch (IllegalStateException _) {
      child.killProcess();
      throw new CancellationException("The JVM is shutting down.");
    }
    return child;
  }

  /// Writes `request` and concurrently reads the response, so that neither side blocks on a full
  /// pipe. `responseReader` runs on another thread.
  ///
  /// @throws ChildProcessException if the exchange fails or takes longer than `timeout`
  /// @throws CancellationException if the calling thread is interrupted
  public <T> T exchangeMessages(String request, Duration timeout, ResponseReader<T> responseReader)
      throws ChildProcessException {
    long deadlineNanos = System.nanoTime() + timeout.toNanos();
    Future<?> write =
        ioExecutor.submit(() -> {
          stdin.append(request).flush();
          return null;
        });
    Future<T> read = ioExecutor.submit(() -> responseReader.readResponse(this::readLine));
    boolean succeeded = false;
    try {
      T response = read.get(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
      write.get(deadlineNanos - System.nanoTime(), TimeUnit.NANOSECONDS);
      succeeded = true;
      return response;
    } catch (TimeoutException _) {
      throw new ChildProcessException(RemoteError.TIMEOUT, timeout.toMillis() / 1e3);
    } catch (ExecutionException e) {
      throw switch (e.getCause()) {
        case ChildProcessException protocolError -> protocolError;
        case IOException _ when waitForExit(DIAGNOSTICS_TIMEOUT) ->
            new ChildProcessException(RemoteError.EXITED, process.exitValue());
        case IOException _ -> new ChildProcessException(RemoteError.STREAM_CLOSED);
        case null, default -> throw new IllegalStateException(e.getCause());
      };
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      throw new CancellationException("Interrupted while waiting for a child process.");
    } finally {
      if (!succeeded) {
        killProcess();
      }
    }
  }

  /// Returns the pipes as a channel of binary frames, in place of [#exchangeMessages]. Its calls
  /// block without a timeout, until [#killProcess].
  FrameChannel openFrameChannel() {
    return new FrameChannel(process.getInputStream(), process.getOutputStream(), System.err);
  }

  /// Waits without a timeout until the process has exited, even if this thread is interrupted.
  int awaitExitStatus() {
    return process.onExit().join().exitValue();
  }

  /// Adds the last characters of standard error, if there are any, to the message of `error`. Call
  /// it after [#killProcess] or a failed exchange.
  public ErrorDetail appendStderrTail(ErrorDetail error) {
    try {
      stderrThread.join(DIAGNOSTICS_TIMEOUT);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
    }
    String tail = stderrTail.strip().replaceAll("\\s+", " ");
    String suffix = tail.isEmpty() ? "" : " Its standard error ends with: " + tail;
    return new ErrorDetail(error.code(), error.fields(), error.message() + suffix);
  }

  /// Kills the process and its descendants, and waits until the process has exited.
  public void killProcess() {
    killProcessTree();
    process.onExit().join();
    try {
      Runtime.getRuntime().removeShutdownHook(shutdownHook);
    } catch (IllegalStateException _) {
      // The JVM is shutting down, and the hook is idempotent.
    }
  }

  /// Closes standard input, which asks the process to exit, and then kills whatever remains.
  @Override
  public void close() {
    // Listed first: once the process has exited, its children are no longer its descendants.
    List<ProcessHandle> descendants = process.descendants().toList();
    Thread.ofVirtual().start(this::closeStdin);
    waitForExit(CLOSE_TIMEOUT);
    killProcess();
    descendants.forEach(ProcessHandle::destroyForcibly);
  }

  /// Uses the handle, because [Process#destroyForcibly] closes the pipes and can block on a write.
  private void killProcessTree() {
    List<ProcessHandle> descendants = process.descendants().toList();
    process.toHandle().destroyForcibly();
    descendants.forEach(ProcessHandle::destroyForcibly);
  }

  private boolean waitForExit(Duration timeout) {
    try {
      return process.waitFor(timeout);
    } catch (InterruptedException _) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  private void closeStdin() {
    try {
      stdin.close();
    } catch (IOException _) {
      // The process has already closed its end of the pipe.
    }
  }

  private String readLine(int maxLength) throws IOException, ChildProcessException {
    var line = new StringBuilder();
    for (int character = stdout.read(); character != '\n'; character = stdout.read()) {
      if (character < 0) {
        throw new EOFException();
      }
      if (line.append((char) character).length() > maxLength) {
        throw new ChildProcessException(RemoteError.LINE_TOO_LONG, maxLength);
      }
    }
    return line.toString();
  }

  private void captureStderr(StderrMode mode) {
    char[] buffer = new char[4096];
    try (Reader stderr = process.errorReader(StandardCharsets.UTF_8)) {
      for (int count = stderr.read(buffer); count >= 0; count = stderr.read(buffer)) {
        var chunk = new String(buffer, 0, count);
        if (mode == StderrMode.FORWARD) {
          System.err.print(chunk);
        }
        String text = stderrTail + chunk;
        stderrTail = text.substring(Math.max(0, text.length() - STDERR_TAIL_LENGTH));
      }
    } catch (IOException _) {
      // The stream was closed because the process exited.
    }
  }
}
