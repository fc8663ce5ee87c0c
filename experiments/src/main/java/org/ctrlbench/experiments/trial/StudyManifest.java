package org.ctrlbench.experiments.trial;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.ctrlbench.envs.BadInputException;
import org.ctrlbench.envs.ErrorLocation;
import org.ctrlbench.envs.budget.Budget;
import org.ctrlbench.envs.scenario.ScenarioSpec;
import org.ctrlbench.experiments.study.Budgets;
import org.ctrlbench.experiments.study.LogSource;
import org.ctrlbench.experiments.study.MeasurementSpec;
import org.ctrlbench.experiments.study.Study;
import org.ctrlbench.experiments.study.StudyTask;
import org.ctrlbench.experiments.study.TrialSpec;
import org.ctrlbench.models.method.Preset;
import org.ctrlbench.models.run.PlantSpec;
import org.ctrlbench.models.run.PlatformInfo;
import org.ctrlbench.models.run.Trial;
import org.ctrlbench.models.store.CodeFingerprint;
import org.ctrlbench.models.store.Digests;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/// A study with the key of each trial: a digest of all inputs that determine the trial's result,
/// including the code. It is stored as `study.json`.
///
/// @param keys one key for each of the study's trials
/// @param jobs for each [Job], the indices of its trials in the order in which they run
/// @param tuningResults the searches that selected settings of the study's trials
public record StudyManifest(
    int formatVersion,
    Study study,
    List<String> keys,
    List<List<Integer>> jobs,
    @JsonProperty("tuning") List<TuningResult> tuningResults) {
  public static final int FORMAT_VERSION = 2;

  /// A training that leaves the largest budget unused also needs none of a smaller one. The
  /// converse is false, so the largest budget runs first.
  private static final Comparator<Budget> LARGEST_FIRST = Budgets.ORDER.reversed();

  /// Identifies the trials whose settings resolve to the same values.
  private record SettingsKey(
      TrialSpec.TrialGroupKey group, List<String> settings, ScenarioSpec scenario) {}

  /// The inputs that all trials of one label on one task share.
  private record ConfigurationKey(
      String taskName,
      String taskText,
      List<double[]> initialStates,
      String method,
      Preset preset,
      JsonNode settings,
      String codeDigest,
      List<String> modelDigests,
      ScenarioSpec knownScenario,
      @Nullable String gpuBackend,
      List<Object> logInputs) {}

  /// The inputs that all trials of one job share.
  private record TrainingKey(
      String configurationDigest, long seed, double @Nullable [] initialState) {}

  private record TrialKey(
      String trainingDigest,
      PlantSpec plant,
      Budget budget,
      boolean hasLearningCurve,
      MeasurementSpec.@Nullable MonteCarloSpec learningCurveStates) {}

  /// Rejects missing components, so that another kind of JSON file is not read as a manifest.
  /// Version 1 has no `tuning`.
  public StudyManifest {
    Objects.requireNonNull(study, "study");
    Objects.requireNonNull(keys, "keys");
    Objects.requireNonNull(jobs, "jobs");
    tuningResults = List.copyOf(Objects.requireNonNullElse(tuningResults, List.of()));
  }

  /// Resolves the settings of every trial, and computes the keys.
  ///
  /// @throws BadInputException if a setting or a named model is invalid
  public static StudyManifest of(StudyContext context) {
    Study study = context.getStudy();
    var configurationDigests = new HashMap<SettingsKey, String>();
    var trialIndicesByTraining = new LinkedHashMap<String, List<Integer>>();
    var keys = new ArrayList<String>();
    for (TrialSpec spec : study.trials()) {
      String configurationDigest =
          configurationDigests.computeIfAbsent(
              new SettingsKey(spec.getGroupKey(), spec.settings(), spec.scenario()),
              _ -> digestConfiguration(context, spec));
      String trainingDigest =
          Digests.digestJson(
              new TrainingKey(configurationDigest, spec.seed(), spec.initialState()));
      trialIndicesByTraining
          .computeIfAbsent(trainingDigest, _ -> new ArrayList<>())
          .add(keys.size());
      keys.add(computeKey(context, spec, trainingDigest));
    }
    Comparator<Integer> runOrder =
        Comparator.comparing(index -> study.trials().get(index).budget(), LARGEST_FIRST);
    List<List<Integer>> jobs =
        trialIndicesByTraining.values().stream()
            .map(indices -> indices.stream().sorted(runOrder).toList())
            .toList();
    return new StudyManifest(FORMAT_VERSION, study, keys, jobs, List.of());
  }

  public StudyManifest withTuningResults(List<TuningResult> results) {
    return new StudyManifest(formatVersion, study, keys, jobs, results);
  }

  /// Digests the code that runs `trials`.
  public static String digestTrialCode(List<TrialSpec> trials) {
    return CodeFingerprint.digestMethodCode(
        trials.stream()
            .filter(spec -> !spec.isExternal())
            .map(TrialSpec::method)
            .distinct()
            .toList());
  }

  /// Creates the jobs of `shard`. Trials that have equal keys under different labels occur once.
  public List<Job> createJobs(Shard shard) {
    return shard.selectJobs(jobs).stream().map(this::createJob).toList();
  }

  private Job createJob(List<Integer> trialIndices) {
    var trialsByKey = new LinkedHashMap<String, Job.KeyedTrial>();
    var trainingKeys = new HashMap<List<Object>, String>();
    for (int index : trialIndices) {
      TrialSpec spec = study.trials().get(index);
      String key = keys.get(index);
      List<Object> training = List.of(spec.getTrainingPlant(), spec.budget());
      if (spec.test() == null) {
        trainingKeys.put(training, key);
      }
      String trainingKey = spec.test() == null ? null : trainingKeys.get(training);
      trialsByKey.putIfAbsent(key, new Job.KeyedTrial(spec, key, trainingKey));
    }
    return Job.of(List.copyOf(trialsByKey.values()));
  }

  private static String computeKey(StudyContext context, TrialSpec spec, String trainingDigest) {
    if (spec.test() != null) {
      return Digests.digestJson(
          List.of(computeKey(context, spec.withTest(null), trainingDigest), spec.getScoredPlant()));
    }
    boolean hasLearningCurve = context.hasLearningCurve(spec);
    var learningCurveStates =
        hasLearningCurve
            ? context.getStudy().getTask(spec.task()).measurements().monteCarlo()
            : null;
    // An external controller is not trained, so one score serves every budget.
    Budget budget = spec.isExternal() && spec.learner() == null ? Budget.UNLIMITED : spec.budget();
    return Digests.digestJson(
        new TrialKey(
            trainingDigest,
            spec.getTrainingPlant(),
            budget,
            hasLearningCurve,
            learningCurveStates));
  }

  private static String digestConfiguration(StudyContext context, TrialSpec spec) {
    StudyTask task = context.getStudy().getTask(spec.task());
    String codeDigest = digestTrialCode(List.of(spec));
    if (spec.isExternal()) {
      String identity =
          spec.learner() != null
              ? context.getLearner(spec).getIdentity()
              : context.getExternalController(spec).getIdentity();
      return Digests.digestJson(
          List.of(
              task.name(),
              task.text(),
              task.initialStates(),
              task.measurements(),
              spec.getLabel(),
              identity,
              codeDigest));
    }
    boolean scoresNamedModel = context.loadNamedModel(spec).isPresent();
    Trial trial = context.resolveTrial(spec, 1);
    List<String> modelNames =
        scoresNamedModel
            ? Stream.ofNullable(spec.model()).toList()
            : BadInputException.at(
                ErrorLocation.ofContext("'%s' on %s".formatted(spec.getLabel(), spec.task())),
                () -> {
                  trial.validateSettings();
                  return Digests.findReferencedModels(trial.settings()).toList();
                });
    return Digests.digestJson(
        new ConfigurationKey(
            task.name(),
            task.text(),
            task.initialStates(),
            spec.method(),
            spec.preset(),
            trial.settings(),
            codeDigest,
            modelNames.stream().map(Digests::digestModel).toList(),
            trial.getKnownScenario(),
            scoresNamedModel
                ? null
                : trial.findBackendName().filter(PlatformInfo::isGpuBackend).orElse(null),
            listLogInputs(task.logs())));
  }

  /// The content of the logs determines a result, and their paths do not.
  private static List<Object> listLogInputs(@Nullable LogSource logs) {
    return logs == null ? List.of() : List.of(logs.digests(), logs.settings(), logs.scenario());
  }
}
