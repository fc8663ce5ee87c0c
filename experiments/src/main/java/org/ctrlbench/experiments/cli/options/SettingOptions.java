package org.ctrlbench.experiments.cli.options;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Optional;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.experiments.study.Study;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.experiments.trial.StudyContext;
import org.ctrlbench.models.logged.LogSettings;
import org.ctrlbench.models.method.Methods;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.run.PlantSpec;
import org.ctrlbench.models.run.Request;
import org.ctrlbench.models.run.SettingsBinder;
import org.ctrlbench.models.run.Trainer;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/// The options that select the methods' settings: `--preset` and `--set`.
public final class SettingOptions {
  private static final String COLUMN_KEY_PREFIX = "log.columns.";

  @Option(
      names = "--preset",
      order = 30,
      paramLabel = "default|paper",
      description = "Settings derived from the task (default), or the published settings.")
  @Nullable String presetArgument;

  @Option(
      names = "--set",
      order = 40,
      paramLabel = "KEY=VALUE",
      description =
          "Override a setting of every method that has it, or with METHOD.KEY of one. Repeatable.")
  List<String> assignments = new ArrayList<>();

  public boolean hasOverrides() {
    return !assignments.isEmpty();
  }

  public Optional<Preset> parsePreset() {
    return Optional.ofNullable(presetArgument).map(OptionValues::parsePreset);
  }

  public Request createRequest(Trainer trainer, String methodName, PlantOptions plantOptions) {
    return createRequests(trainer, List.of(methodName), plantOptions).getFirst();
  }

  /// Creates one request with seed 0 for each method, with the overrides that apply to it.
  ///
  /// @throws BadInputException if an override applies to none of the methods
  public List<Request> createRequests(
      Trainer trainer, List<String> methodNames, PlantOptions plantOptions) {
    return createRequests(
        trainer, methodNames, plantOptions.parsePlant(trainer), plantOptions.getThreadCount());
  }

  /// Creates those requests for `plant`.
  public List<Request> createRequests(
      Trainer trainer, List<String> methodNames, PlantSpec plant, int threadCount) {
    Methods.checkMethodTables(trainer.getTask());
    var router = new SettingOverrideRouter(assignments);
    var requests = new ArrayList<Request>();
    for (String methodName : methodNames) {
      Request request =
          Request.of(Methods.named(methodName).name())
              .withPreset(parsePreset().orElse(Preset.DEFAULT))
              .withPlant(plant)
              .withThreadCount(threadCount);
      requests.add(request.withSettings(router.selectOverrides(trainer, request)));
    }
    router.checkAllMatched();
    return requests;
  }

  /// Returns the context of the study with the preset and the overrides applied to every trial.
  public StudyContext applyToStudy(StudyContext context) {
    if (presetArgument == null && !hasOverrides()) {
      return context;
    }
    Study study = context.getStudy();
    var router = new SettingOverrideRouter(assignments);
    var overridesByGroup = new HashMap<TrialSpec.TrialGroupKey, List<String>>();

    var trials = new ArrayList<TrialSpec>();
    for (TrialSpec trial : study.trials()) {
      if (trial.isExternal()) {
        trials.add(trial);
        continue;
      }
      Trainer trainer = context.getTrainer(trial.task());
      Preset preset = parsePreset().orElse(trial.preset());
      List<String> overrides =
          overridesByGroup.computeIfAbsent(
              trial.getGroupKey(),
              _ -> router.selectOverrides(trainer, trial.createRequest(1).withPreset(preset)));
      trials.add(trial.withRequest(request -> request.withPreset(preset).withSettings(overrides)));
    }
    router.checkAllMatched();
    return context.withStudy(study.withTrials(trials));
  }

  /// Removes the `log.*` overrides from those of the methods, and returns the settings they give.
  /// It must therefore be called before [#createRequests].
  public LogSettings extractLogSettings(boolean hasLogs) {
    List<String> logAssignments =
        assignments.stream()
            .filter(assignment -> assignment.strip().startsWith(LogSettings.KEY_PREFIX))
            .toList();
    if (!logAssignments.isEmpty() && !hasLogs) {
      throw new BadInputException(OptionError.LOG_SETTING_WITHOUT_DATA, logAssignments.getFirst());
    }
    assignments.removeAll(logAssignments);
    return parseLogSettings(logAssignments);
  }

  /// Parses assignments whose keys start with `log.`. A heading is any text, with or without
  /// quotes, and the name in `log.columns.NAME` is case-sensitive.
  public static LogSettings parseLogSettings(List<String> logAssignments) {
    var columns = new HashMap<String, String>();
    String timeColumn = null;
    var overrides = new ArrayList<String>();
    for (String assignment : logAssignments) {
      String key = SettingsBinder.parseKey(assignment);
      int equalsIndex = assignment.indexOf('=');
      String heading =
          assignment.substring(equalsIndex + 1).strip().replaceFirst("^([\"'])(.*)\\1$", "$2");
      if (!key.startsWith(LogSettings.KEY_PREFIX)) {
        throw new BadInputException(OptionError.NOT_A_LOG_SETTING, assignment);
      } else if (key.startsWith(COLUMN_KEY_PREFIX)) {
        columns.put(
            assignment.substring(0, equalsIndex).strip().substring(COLUMN_KEY_PREFIX.length()),
            heading);
      } else if (key.equals("log.columns")) {
        throw new BadInputException(OptionError.COLUMN_NAME_MISSING, assignment);
      } else if (key.equals("log.time")) {
        timeColumn = heading;
      } else {
        overrides.add(assignment.strip().substring(LogSettings.KEY_PREFIX.length()));
      }
    }
    return SettingsBinder.applyOverrides(LogSettings.DEFAULT, LogSettings.class, overrides)
        .withColumns(columns, timeColumn);
  }
}
