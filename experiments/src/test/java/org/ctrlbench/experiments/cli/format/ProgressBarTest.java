package org.ctrlbench.experiments.cli.format;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class ProgressBarTest {
  private static final String CLEAR_LINE = "\r\u001b[K";

  private final StringWriter output = new StringWriter();
  private Duration elapsedTime = Duration.ZERO;

  @Test
  void drawsBarWithRemainingTimeOnTerminal() {
    try (ProgressBar bar = createBar(true)) {
      bar.beginStage("Training");
      elapsedTime = Duration.ofMillis(50);
      bar.reportProgress(1, 100);
      // One quarter in 25 s leaves 75 s.
      elapsedTime = Duration.ofSeconds(25);
      bar.reportProgress(25, 100);
    }
    assertEquals(
        String.join(
            CLEAR_LINE,
            "",
            "Training ...",
            "Training [######                  ] 25/100, 1:15 remaining",
            ""),
        output.toString());
  }

  @Test
  void printsOneLineEveryTenSecondsWhenRedirected() {
    try (ProgressBar bar = createBar(false)) {
      bar.beginStage("Training\u001b");
      for (int seconds = 1; seconds <= 20; seconds++) {
        elapsedTime = Duration.ofSeconds(seconds);
        bar.reportProgress(seconds, 20);
      }
    }
    assertEquals(
        "Training  ...\nTraining : 10/20, 0:10 remaining\nTraining : 20/20, 0:00 remaining\n",
        output.toString());
  }

  private ProgressBar createBar(boolean isTerminal) {
    return new ProgressBar(new PrintWriter(output), isTerminal, () -> elapsedTime.toNanos());
  }
}
