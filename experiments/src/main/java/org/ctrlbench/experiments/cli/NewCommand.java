package org.ctrlbench.experiments.cli;

import java.nio.file.Files;
import java.nio.file.Path;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.envs.task.Tasks;
import org.ctrlbench.experiments.cli.options.OutputPaths;
import org.ctrlbench.experiments.study.Studies;
import org.ctrlbench.models.store.AtomicFile;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/// `ctrl new`.
@Command(name = "new", description = "Write a commented template of a task file.")
final class NewCommand extends AbstractCommand {
  @Parameters(arity = "0..1", paramLabel = "FILE", description = "Default: my-plant.toml.")
  @Nullable Path positionalFile;

  @Option(names = "--out", paramLabel = "FILE", description = "The same as FILE.")
  @Nullable Path outputFile;

  @Option(
      names = "--like",
      paramLabel = "NAME",
      description = "Copy a built-in task or study instead.")
  @Nullable String templateName;

  record NewOutput(String file) {}

  @Override
  public Integer call() {
    Path file = selectOutputFile();
    if (Files.exists(file)) {
      throw new BadInputException(CommandError.OUTPUT_EXISTS)
          .withLocation(ErrorLocation.ofFile(file));
    }
    AtomicFile.writeFile(file, readTemplate());
    printResult(
        new NewOutput(file.toString()),
        () ->
            "Wrote %1$s. Edit it, then run: ctrl %2$s %1$s"
                .formatted(file, isStudyTemplate() ? "run" : "compare"));
    return ExitCode.SUCCESS;
  }

  /// Appends `.toml` to a name that has no extension.
  private Path selectOutputFile() {
    Path file = positionalFile != null ? positionalFile : outputFile;
    if (file == null) {
      return OutputPaths.findUnusedPath(Path.of(""), "my-plant", ".toml");
    }
    return String.valueOf(file.getFileName()).contains(".") || Files.isDirectory(file)
        ? file
        : Path.of(file + ".toml");
  }

  private String readTemplate() {
    if (templateName == null) {
      return Tasks.getTemplate();
    }
    return isStudyTemplate()
        ? Studies.getBuiltInSource(templateName).text()
        : Tasks.load(templateName).source().text();
  }

  private boolean isStudyTemplate() {
    return templateName != null && Studies.BUILT_IN.contains(templateName);
  }
}
