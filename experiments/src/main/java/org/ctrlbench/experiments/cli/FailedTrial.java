package org.ctrlbench.experiments.cli;

import java.util.ArrayList;
import java.util.List;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.experiments.analysis.TrialRow;
import org.ctrlbench.experiments.storage.TrialSummary;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.models.method.Status;

/// A trial with the status `failed`: a crash, a time limit or a missing library. Unlike the other
/// statuses it is not a result of the method, so it makes a study command exit with 1.
record FailedTrial(String label, String conditions, long seed, String message) {
  private static final int MAX_LISTED_COUNT = 10;

  static List<FailedTrial> findInRows(List<TrialRow> rows) {
    return rows.stream()
        .filter(row -> row.status() == Status.FAILED)
        .map(row ->
            new FailedTrial(
                row.trial().label(),
                row.trial().getConditions().formatName(),
                row.trial().seed(),
                row.message()))
        .toList();
  }

  static FailedTrial of(TrialSummary trial) {
    TrialSpec spec = trial.spec();
    return new FailedTrial(
        spec.getLabel(), spec.getConditions().formatName(), spec.seed(), trial.message());
  }

  /// Returns one line for each of the first trials and a total, or no line for an empty list.
  static List<String> formatLines(List<FailedTrial> failedTrials) {
    var lines = new ArrayList<String>();
    failedTrials.stream().limit(MAX_LISTED_COUNT).map(FailedTrial::formatLine).forEach(lines::add);
    if (!failedTrials.isEmpty()) {
      lines.add(
          "%s failed%s. Failed trials are retried when the command runs again with the same --out."
              .formatted(
                  MessageFormats.formatCount(failedTrials.size(), "trial"),
                  failedTrials.size() > MAX_LISTED_COUNT
                      ? "; the first %s are listed".formatted(MAX_LISTED_COUNT)
                      : ""));
    }
    return lines;
  }

  private String formatLine() {
    return "failed: %s on %s, seed %s: %s".formatted(label, conditions, seed, message);
  }
}
