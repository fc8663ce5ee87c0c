package org.ctrlbench.experiments.cli.format;

import java.util.List;
import org.ctrlbench.envs.MessageFormats;
import org.ctrlbench.envs.task.Task;
import org.ctrlbench.experiments.table.Cell;

/// The lines on success and constraints that `train` and `eval` both print.
final class ScoreFields {
  private ScoreFields() {}

  /// Adds the success rate, and the violation rate if `task` has constraints.
  static void addRates(
      FieldList fields,
      Task task,
      List<Boolean> successes,
      double lqrSuccessRate,
      double constraintViolationRate) {
    long successCount = successes.stream().filter(Boolean::booleanValue).count();
    fields.addField(
        "success rate",
        "%s, %s of %s (nominal LQR: %s)"
            .formatted(
                Cell.ofPercent(successCount / (double) successes.size()).text(),
                successCount,
                MessageFormats.formatCount(successes.size(), "start"),
                Cell.ofPercent(lqrSuccessRate).text()));
    if (!task.constraints().isEmpty()) {
      fields.addField(
          "constraint violations",
          Cell.ofPercent(constraintViolationRate).text() + " of the starts");
    }
  }
}
