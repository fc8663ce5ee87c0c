package org.ctrlbench.experiments.cli;

import java.util.Locale;
import org.ctrlbench.experiments.cli.options.OptionValues;
import org.ctrlbench.experiments.study.Studies;
import org.ctrlbench.experiments.study.Study;
import org.ctrlbench.experiments.trial.StudyContext;
import org.ctrlbench.models.method.Preset;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/// `ctrl reproduce`.
@Command(
    name = "reproduce",
    description = "Run a built-in study: published tables, or the robustness of every method.",
    footer = {"", "For an editable copy: ctrl new my-study.toml --like review"})
final class ReproduceCommand extends AbstractStudyCommand {
  @Parameters(paramLabel = "complexity|review|ipa|robustness", description = "See ctrl list.")
  String studyName = "";

  @Option(
      names = "--preset",
      order = 30,
      paramLabel = "default|paper",
      description =
          "With paper, train the networks with the published budget instead of using the pretrained models. That takes many minutes.")
  String presetArgument = Preset.DEFAULT.toString();

  @Override
  public Integer call() {
    Study study = Studies.loadBuiltIn(studyName);
    boolean retrainsModels = OptionValues.parsePreset(presetArgument) == Preset.PAPER;
    String directoryName = studyName.toLowerCase(Locale.ROOT) + (retrainsModels ? "-paper" : "");
    return runStudy(
        conditionOptions.applyToStudy(
            new StudyContext(retrainsModels ? study.withoutModels() : study)),
        new InputFiles(),
        RESULTS_DIRECTORY.resolve(directoryName));
  }
}
