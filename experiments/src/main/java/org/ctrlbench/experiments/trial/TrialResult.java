package org.ctrlbench.experiments.trial;

import java.util.List;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.experiments.study.StudyTask;
import org.ctrlbench.models.method.Knowledge;
import org.ctrlbench.models.method.Status;
import org.ctrlbench.models.run.RunRecord;
import org.ctrlbench.models.run.RunRecordBuilder;
import org.jspecify.annotations.Nullable;

/// A completed trial, as it is passed between processes and stored.
///
/// @param modelBytes the content of the model file, or null if the trial produced no model
public record TrialResult(TrialRecord record, byte @Nullable [] modelBytes) {
  /// Creates the result of a trial that has no controller.
  static TrialResult ofRecord(String key, RunRecord run, StudyTask task) {
    return new TrialResult(
        new TrialRecord(
            TrialRecord.FORMAT_VERSION,
            key,
            run,
            List.of(),
            null,
            List.of(),
            null,
            null,
            task.text()),
        null);
  }

  /// Returns this result as that of the trial `key`, which differs only in a budget that it does
  /// not use.
  TrialResult withBudget(String key, Budget budget) {
    return new TrialResult(
        new TrialRecord(
            record.formatVersion(),
            key,
            new RunRecordBuilder(record.run()).setBudget(budget).build(),
            record.costs(),
            record.score(),
            record.curve(),
            record.measurements(),
            record.modelHash(),
            record.taskText()),
        modelBytes);
  }

  /// Returns false if the trial is `failed`. A crash need not recur, so the next run retries it.
  public boolean isReusable() {
    return record.getStatus() != Status.FAILED;
  }

  /// Returns the model file if it is valid for every actual plant and budget, because its training
  /// neither ran the plant nor read its equations; otherwise null.
  public byte @Nullable [] getPlantIndependentModelBytes() {
    RunRecord run = record.run();
    boolean independent =
        run.counts().plant().episodes() == 0 && run.knowledge() != Knowledge.ACTUAL_PLANT;
    return independent ? modelBytes : null;
  }
}
