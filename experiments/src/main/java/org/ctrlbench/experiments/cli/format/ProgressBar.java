package org.ctrlbench.experiments.cli.format;

import java.io.PrintWriter;
import java.time.Duration;
import java.util.Locale;
import java.util.function.LongSupplier;
import org.ctrlbench.experiments.table.TextEscaper;
import org.ctrlbench.experiments.trial.StudyListener;

/// Shows progress on standard error: a bar on a terminal, and otherwise one line every 10 s.
public final class ProgressBar implements StudyListener, AutoCloseable {
  private static final int BAR_WIDTH = 24;
  private static final String CLEAR_LINE = "\r\u001b[K";
  private static final Duration TERMINAL_UPDATE_INTERVAL = Duration.ofMillis(100);
  private static final Duration LOG_UPDATE_INTERVAL = Duration.ofSeconds(10);

  private final PrintWriter stderr;
  private final boolean isTerminal;
  private final LongSupplier nanoClock;
  private String label = "";
  private long startNanos;
  private long lastUpdateNanos;

  /// The launcher sets `ctrlbench.terminal` if standard error is a terminal. `Console.isTerminal`
  /// cannot replace it, since that tests standard input and standard output.
  public ProgressBar(PrintWriter stderr) {
    this(stderr, Boolean.getBoolean("ctrlbench.terminal"), System::nanoTime);
  }

  ProgressBar(PrintWriter stderr, boolean isTerminal, LongSupplier nanoClock) {
    this.stderr = stderr;
    this.isTerminal = isTerminal;
    this.nanoClock = nanoClock;
    this.startNanos = nanoClock.getAsLong();
    this.lastUpdateNanos = startNanos;
  }

  @Override
  public synchronized void beginStage(String description) {
    label = TextEscaper.escapeTerminal(description);
    startNanos = nanoClock.getAsLong();
    lastUpdateNanos = startNanos;
    printStatus(label + " ...");
  }

  @Override
  public synchronized void reportProgress(int completedCount, int totalCount) {
    long currentNanos = nanoClock.getAsLong();
    Duration interval = isTerminal ? TERMINAL_UPDATE_INTERVAL : LOG_UPDATE_INTERVAL;
    if (completedCount <= 0
        || totalCount <= 0
        || currentNanos - lastUpdateNanos < interval.toNanos()) {
      return;
    }
    lastUpdateNanos = currentNanos;
    double fraction = Math.min(1, completedCount / (double) totalCount);
    long remainingSeconds =
        Math.round((currentNanos - startNanos) / 1e9 * (1 - fraction) / fraction);
    int filledWidth = (int) (BAR_WIDTH * fraction);
    String bar = " [" + "#".repeat(filledWidth) + " ".repeat(BAR_WIDTH - filledWidth) + "]";
    printStatus(
        String.format(
            Locale.ROOT,
            "%s%s %d/%d, %d:%02d remaining",
            label,
            isTerminal ? bar : ":",
            completedCount,
            totalCount,
            remainingSeconds / 60,
            remainingSeconds % 60));
  }

  /// Prints a line that the next update does not erase.
  public synchronized void printMessage(String message) {
    clearLine();
    stderr.println(TextEscaper.escapeTerminal(message));
  }

  @Override
  public void close() {
    clearLine();
  }

  /// Erases the bar, so that other output starts on an empty line.
  public synchronized void clearLine() {
    if (isTerminal) {
      printStatus("");
    }
  }

  private void printStatus(String line) {
    stderr.print(isTerminal ? CLEAR_LINE + line : line + "\n");
    stderr.flush();
  }
}
