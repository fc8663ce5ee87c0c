package org.ctrlbench.experiments.cli.options;

import org.ctrlbench.models.method.Require;
import picocli.CommandLine.Option;

/// The `--threads` option.
public final class ThreadOption {
  @Option(names = "--threads", order = 60, paramLabel = "N", description = "Default: every core.")
  int threadCount = Runtime.getRuntime().availableProcessors();

  public int getThreadCount() {
    Require.between("--threads", threadCount, 1, 1024);
    return threadCount;
  }
}
