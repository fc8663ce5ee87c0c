package org.ctrlbench.experiments.cli;

import java.nio.file.Path;
import java.util.List;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.toml.TomlSource;
import org.ctrlbench.experiments.cli.options.LearnerOptions;
import org.ctrlbench.experiments.cli.options.SettingOptions;
import org.ctrlbench.experiments.remote.ExternalLearner;
import org.ctrlbench.experiments.study.Studies;
import org.ctrlbench.experiments.study.Study;
import org.ctrlbench.experiments.trial.StudyContext;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/// `ctrl run`.
@Command(
    name = "run",
    description = "Run a study file, and write its report.",
    footer = {
      "",
      "A second run executes only the trials that are missing, failed or changed.",
      "Example: ctrl run study.toml --out results/study"
    })
final class RunCommand extends AbstractStudyCommand {
  @Parameters(paramLabel = "STUDY", description = "The path of a study file.")
  Path studyFile = Path.of("");

  @Mixin LearnerOptions learnerOptions = new LearnerOptions();
  @Mixin SettingOptions settingOptions = new SettingOptions();

  @Override
  public Integer call() {
    List<ExternalLearner> learners = learnerOptions.loadLearners();
    List<String> learnerNames = learners.stream().map(ExternalLearner::getName).toList();
    Study study = Studies.read(studyFile, learnerNames);
    for (String name : learnerNames) {
      if (study.trials().stream().noneMatch(trial -> name.equals(trial.learner()))) {
        throw new BadInputException(CommandError.LEARNER_NOT_IN_STUDY, name);
      }
    }
    var context = new StudyContext(study, List.of(), learners);
    return runStudy(
        settingOptions.applyToStudy(conditionOptions.applyToStudy(context)),
        new InputFiles().addFiles(List.of(studyFile)),
        RESULTS_DIRECTORY.resolve(TomlSource.getBaseName(studyFile)));
  }
}
