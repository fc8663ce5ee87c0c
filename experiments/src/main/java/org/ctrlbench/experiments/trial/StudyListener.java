package org.ctrlbench.experiments.trial;

import org.ctrlbench.models.method.ProgressListener;

/// Receives the current stage of a study and the progress within it, possibly from several threads.
public interface StudyListener extends ProgressListener {
  /// Ignores all events.
  StudyListener NO_OP =
      new StudyListener() {
        @Override
        public void beginStage(String description) {}

        @Override
        public void reportProgress(int completedCount, int totalCount) {}
      };

  /// Starts the stage to which the following progress reports refer.
  void beginStage(String description);
}
