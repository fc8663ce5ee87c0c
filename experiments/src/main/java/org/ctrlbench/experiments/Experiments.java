package org.ctrlbench.experiments;

import java.nio.file.Path;
import org.ctrlbench.experiments.analysis.Results;
import org.ctrlbench.experiments.storage.OutputDirectory;
import org.ctrlbench.experiments.study.Study;
import org.ctrlbench.experiments.trial.StudyContext;
import org.ctrlbench.experiments.trial.StudyListener;
import org.ctrlbench.models.method.Require;

/// Runs studies from Java.
public final class Experiments {
  private Experiments() {}

  /// Runs `study` on all processors; see [#runStudy(Study, Path, int)].
  public static Results runStudy(Study study, Path outputDirectory) {
    return runStudy(study, outputDirectory, Runtime.getRuntime().availableProcessors());
  }

  /// Runs the trials of `study` that `outputDirectory` has no record of, and writes the report
  /// there. A trial that crashes is a row with the status `failed`, and not an exception.
  ///
  /// @throws BadInputException if a setting is invalid, or `outputDirectory` is not writable, is in
  ///   use or contains another study
  public static Results runStudy(Study study, Path outputDirectory, int threadCount) {
    Require.between("threadCount", threadCount, 1, 1024);
    System.Logger logger = System.getLogger(Experiments.class.getName());
    return new StudyRunner(
            threadCount,
            StudyListener.NO_OP,
            notice -> logger.log(System.Logger.Level.INFO, notice))
        .runStudy(new StudyContext(study), new OutputDirectory(outputDirectory), false);
  }
}
