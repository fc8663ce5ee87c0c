package org.ctrlbench.experiments.storage;

import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.experiments.trial.StudyContext;
import org.ctrlbench.experiments.trial.StudyScore;
import org.ctrlbench.experiments.trial.TrialRecord;
import org.ctrlbench.models.run.Model;
import org.ctrlbench.models.run.Run;
import org.ctrlbench.models.run.Trainer;

/// Scores the model of a trial of release 0.1.0 again. Such a record has no successes, and its
/// costs follow other rules than the reference costs that a report computes. The stored file is
/// unchanged.
record LegacyTrialScorer(StudyContext context, TrialRepository repository, int threadCount) {
  /// Summarizes `record`, with a new score if it has a model but no [TrialRecord#score].
  TrialSummary summarizeTrial(TrialSpec spec, TrialRecord record) {
    if (record.score() != null || record.modelHash() == null) {
      return TrialSummary.of(spec, repository, record);
    }
    Trainer trainer = context.getTrainer(spec.task());
    Model model = repository.loadModel(record.key());
    Run run = trainer.evaluateModel(model, spec.getScoredPlant(), threadCount);
    StudyScore score =
        StudyScore.of(context, spec, model.policy(), run.score().orElseThrow(), threadCount);
    return TrialSummary.of(spec, repository, record.withScore(run.record(), score), true);
  }
}
