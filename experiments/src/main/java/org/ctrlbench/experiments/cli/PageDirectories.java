package org.ctrlbench.experiments.cli;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.experiments.report.ReportWriter;
import org.ctrlbench.models.store.AtomicFile;

/// Protects the files in the output directory of a page that is not a study's.
final class PageDirectories {
  private PageDirectories() {}

  /// Only an earlier page of the same command is replaced without `--overwrite`, and never an input
  /// or a study's report.
  ///
  /// @param resultsFileName the JSON file that the command writes beside its page
  static void checkWritable(
      InputFiles inputFiles, Path directory, String resultsFileName, boolean overwrites) {
    Path resultsFile = directory.resolve(resultsFileName);
    if (Files.exists(directory.resolve("study.json"))) {
      throw new BadInputException(CommandError.OUTPUT_IS_STUDY)
          .withLocation(ErrorLocation.ofFile(directory));
    }
    inputFiles.checkOutputDirectory(directory);
    inputFiles.checkOutputFile(resultsFile);
    boolean isOwnReport =
        Files.exists(resultsFile)
            && Files.exists(directory.resolve(ReportWriter.INVENTORY_FILE_NAME));
    if (!overwrites && !isOwnReport) {
      Stream.of(resultsFileName, ReportWriter.PAGE_FILE_NAME, "tables", "figures")
          .map(directory::resolve)
          .filter(Files::exists)
          .findFirst()
          .ifPresent(file -> {
            throw new BadInputException(CommandError.LOG_EXISTS)
                .withLocation(ErrorLocation.ofFile(file));
          });
    }
    AtomicFile.requireWritable(resultsFile);
  }
}
